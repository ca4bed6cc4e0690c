#include "core/stores/destination.hpp"

#include "core/stores/paths.hpp"
#include "core/stores/work_lock.hpp"

namespace cesium_terrain {

std::string Destination::job_path() const {
    return join_path(work_folder(), "job");
}

void Destination::clear_work_folder() const {
    // Without the job's file, nothing that is left can be taken for work to resume.
    files_->remove(job_path());
    for (const std::string& name : files_->list(work_folder())) {
        if (const std::string path = join_path(work_folder(), name); files_->is_folder(path)) {
            files_->remove_tree(path);
        } else if (name != WorkLock::file_name) {
            files_->remove(path);
        }
    }
}

}  // namespace cesium_terrain
