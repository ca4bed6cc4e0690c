#include "gdal_driver/jobs/tile/locked_destination.hpp"

#include "core/base/native_path.hpp"
#include "core/stores/layout.hpp"
#include "core/stores/store_table.hpp"

namespace cesium_terrain {

bool has_file_of(const std::vector<std::string>& files, const std::string& path) {
    const std::string target = without_manifest_name(path);
    const auto is_target = [&](const std::string& folder) {
        std::error_code absent;
        return std::filesystem::equivalent(native_path(folder), native_path(target), absent);
    };
    return std::ranges::any_of(files, [&](const std::string& file) {
        return without_manifest_name(file) == target || is_target(without_manifest_name(file)) ||
               (file.ends_with(".terrain") && is_target(folder_of(file) + "/../.."));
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
