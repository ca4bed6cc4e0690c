// SHIM: the whole file.
#pragma once

#include "core/stores/layout.hpp"
#include "core/stores/store_table.hpp"
#include "core/stores/work_lock.hpp"
#include "gdal_driver/host/stores/gdal_store_host.hpp"
#include "gdal_driver/jobs/tile/checkpoint.hpp"

namespace cesium_terrain {

struct OldDestination {
    using VisitFile = std::function<void(const WrittenFile&)>;
    std::unique_ptr<Destination> own;

    static auto at(const std::string& path) {
        return std::make_unique<OldDestination>(
            OldDestination{destination_at(path, gdal_store_host())});
    }
    static StoredFile stored(const WrittenFile& f) {
        return {f.key, StoredKind(f.kind), f.size, f.bytes};
    }
    bool is_folder() const { return own->is_folder(); }
    std::string work_folder() const { return own->work_folder(); }
    std::string job_path() const { return own->job_path(); }
    auto finished_tileset() const { return own->finished_tileset(); }
    bool has_unfinished_swap() const { return own->has_unfinished_swap(); }
    void finish_swap() const { own->finish_swap(); }
    void begin() { own->begin(); }
    void discard() const { own->discard(); }
    bool still_has(const WrittenFile& file) const { return own->still_has(stored(file)); }
    WrittenFile put(const TileKey& key, WrittenKind kind, Bytes bytes) const {
        StoredFile file = own->put(key, StoredKind(kind), std::move(bytes));
        return {key, kind, file.size, std::move(file.bytes)};
    }
    void publish(const Manifest& manifest, const std::string& json,
                 const std::function<void(const VisitFile&)>& each) const {
        own->publish(manifest, json, [&](const Destination::VisitFile& visit) {
            each([&](const WrittenFile& file) { visit(stored(file)); });
        });
    }
};

struct OldWorkLock : WorkLock {
    OldWorkLock(const std::string& folder, std::size_t index, std::size_t count)
        : WorkLock(gdal_store_host().files, folder, index, count) {}
};

#define Destination OldDestination
#define WorkLock OldWorkLock

}  // namespace cesium_terrain
