// The place that a write goes to, held against other writers for as long as this lives.
#pragma once

#include "core/stores/work_lock.hpp"
#include "core/tiler/tileset_writer.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"

namespace cesium_terrain {

/// Whether any of a source's files belongs to the tileset at `path`.
bool has_file_of(const std::vector<std::string>& files, const std::string& path);

class LockedDestination {
public:
    /// It finishes a swap that an earlier run has left half done.
    LockedDestination(const std::string& path, const Shard& shard);

    const Destination& operator*() const { return *destination_; }

    /// Throws if a whole tileset is there.
    void require_empty(const char* way_out) const;

    TileResult write(const TileMaker& maker, const WriteRun& run, const Context& context) const {
        return write_tiles(maker, run, *destination_, *host_.files, context);
    }

private:
    std::string path_;
    StoreHost host_ = gdal_store_host();
    std::unique_ptr<Destination> destination_;
    WorkLock lock_;
};

}  // namespace cesium_terrain
