// Where a tileset is written: a folder or an MBTiles file, and the work folder that goes with it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "core/formats/manifest.hpp"
#include "gdal_driver/jobs/tile/checkpoint.hpp"

namespace cesium_terrain {

/// What is there already stays whole until publish().
class Destination {
public:
    /// A folder, or MBTiles if the name ends so. Throws for a name that is meant for something
    /// else, or that something else has.
    static std::unique_ptr<Destination> at(const std::string& path);
    virtual ~Destination() = default;

    virtual bool is_folder() const = 0;

    /// For the checkpoints. It exists for as long as the tileset is unfinished.
    virtual std::string work_folder() const = 0;

    /// The file that describes an unfinished write. It is there before any of its tiles.
    std::string job_path() const;

    /// The manifest of the whole tileset that is there, or an empty one if it has none.
    virtual std::optional<Manifest> finished_tileset() const = 0;

    /// Whether a run was stopped in the middle of publish(), which finish_swap() completes.
    virtual bool has_unfinished_swap() const { return false; }
    virtual void finish_swap() const {}

    /// Makes the work folder if need be.
    virtual void begin() = 0;

    /// Removes the work and the tiles of an unfinished run.
    virtual void discard() const { clear_work_folder(); }

    /// For any thread.
    virtual WrittenFile put(const TileKey& key, WrittenKind kind, Bytes bytes) const = 0;
    virtual bool still_has(const WrittenFile& file) const = 0;

    using VisitFile = std::function<void(const WrittenFile&)>;

    /// Replaces the old tileset. `for_each_file` visits everything that was put.
    virtual void publish(const Manifest& manifest, const std::string& layer_json,
                         const std::function<void(const VisitFile&)>& for_each_file) const = 0;

protected:
    /// Leaves only the lock.
    void clear_work_folder() const;
};

std::unique_ptr<Destination> folder_destination(std::string folder);
std::unique_ptr<Destination> mbtiles_destination(std::string path);

/// The folder of a path whose file is called layer.json; otherwise the path.
std::string without_manifest_name(const std::string& path);

}  // namespace cesium_terrain
