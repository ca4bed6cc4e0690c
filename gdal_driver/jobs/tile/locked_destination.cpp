#include "gdal_driver/jobs/tile/locked_destination.hpp"

#include "core/stores/layout.hpp"
#include "core/stores/store_table.hpp"

namespace cesium_terrain {

bool has_file_of(const std::vector<std::string>& files, const std::string& path) {
    const std::string target = without_manifest_name(path);
    return std::ranges::any_of(files, [&](const std::string& file) {
        std::error_code absent;
        return without_manifest_name(file) == target ||
               std::filesystem::equivalent(without_manifest_name(file), target, absent) ||
               (file.ends_with(".terrain") &&
                std::filesystem::equivalent(folder_of(file) + "/../..", target, absent));
    });
}

LockedDestination::LockedDestination(const std::string& path, const Shard& shard)
    : path_(path),
      destination_(destination_at(path, host_)),
      lock_(host_.files, destination_->work_folder(), shard.index, shard.count) {
    if (destination_->has_unfinished_swap()) {
        lock_.claim_all();
        destination_->finish_swap();
    }
}

void LockedDestination::require_empty(const char* way_out) const {
    if (destination_->finished_tileset()) {
        throw Error(path_, ": is a tileset already; give ", way_out);
    }
}

}  // namespace cesium_terrain
