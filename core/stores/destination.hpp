// The writing side of a store. A write keeps its state in a work folder, so that it can be resumed
// or shared between processes, and what is there already stays whole until publish().
#pragma once

#include "core/base/error.hpp"
#include "core/formats/manifest.hpp"
#include "core/formats/path_template.hpp"
#include "core/stores/paths.hpp"
#include "core/stores/work_lock.hpp"

namespace cesium_terrain {

/// A work folder has this name in the tileset's folder, or the archive's name and then this.
inline constexpr const char* work_folder_name = ".unfinished";

inline Error unfinished_write(const std::string& tileset) {
    return Error(tileset,
                 ": the write of this tileset is unfinished; if it is not still running, "
                 "run it again with RESUME=YES to finish it");
}

/// Cesium asks only for tiles. Coverage says where the data ends, and records serve updates.
enum class StoredKind { tile, coverage, record };

/// Where each StoredKind lies in a folder. Tiles of RGB terrain have their own tile_template().
inline constexpr std::array stored_templates = {"{z}/{x}/{y}.terrain", "coverage/{z}-{x}-{y}.bin",
                                                "updates/{z}-{x}-{y}.bin"};

/// The receipt for a file that was put. The writer keeps it in its checkpoints.
struct StoredFile {
    TileKey key;
    StoredKind kind = StoredKind::tile;
    std::size_t size = 0;
    Bytes bytes;  ///< Empty if it is in its place already.
    std::uint32_t checksum = 0;
    bool is_kept = false;  ///< It was not put, since the tileset that is there has it.
};

/// The defaults are those of an archive, whose files wait in their receipts until publish().
class Destination {
public:
    Destination(const StoreHost& host, std::string work_folder)
        : files_(host.files), work_folder_(std::move(work_folder)) {}
    virtual ~Destination() = default;

    static constexpr std::size_t limit_bytes = std::size_t{1} << 30;  ///< For any one file.

    virtual bool is_folder() const { return false; }

    virtual bool keeps_records() const { return true; }

    /// Whether the servers for such a store declare gzip by themselves.
    virtual bool expects_gzip() const { return false; }

    /// What is written there unless the user or the source says otherwise; null if anything may be.
    virtual const Codec* usual_codec() const { return nullptr; }

    /// Says what is about to be written. Throws if the store cannot take that.
    virtual void expect(const TileFormat& format) {
        templates_[0] = PathTemplate(tile_template(format));
        tile_rows_ = format.codec->is_rgb ? RowOrder::from_north : RowOrder::from_south;
    }

    /// For the checkpoints. It exists for as long as the tileset is unfinished.
    const std::string& work_folder() const { return work_folder_; }

    /// The file that describes an unfinished write. It is there before any of its tiles.
    std::string job_path() const { return join_path(work_folder_, "job"); }

    /// The manifest of the whole tileset that is there, or an empty one if it has none.
    virtual std::optional<Manifest> finished_tileset() const = 0;

    /// Whether a run was stopped in the middle of publish() or patch(), which finish_swap()
    /// completes.
    virtual bool has_unfinished_swap() const { return false; }
    virtual void finish_swap() const {}

    /// Makes the work folder if need be.
    virtual void begin() { files_->make_folders(work_folder_); }

    /// Removes the work and the tiles of an unfinished run.
    virtual void discard() const { clear_work_folder(); }

    /// For any thread.
    virtual StoredFile put(const TileKey& key, StoredKind kind, Bytes bytes) const {
        return {key, kind, bytes.size(), std::move(bytes)};
    }
    virtual bool still_has(const StoredFile& file) const { return file.bytes.size() == file.size; }

    using VisitFile = std::function<void(const StoredFile&)>;

    /// Replaces the old tileset. `for_each_file` visits everything that was put.
    virtual void publish(const Manifest& manifest, const std::string& layer_json,
                         const std::function<void(const VisitFile&)>& for_each_file) const = 0;

    /// A file of the tileset that is there, if it lies where put() would have it. For any thread.
    virtual std::optional<Bytes> old_file(const TileKey& key, StoredKind kind) const = 0;

    /// Whether patch() can change the tileset that is there.
    virtual bool can_patch() const { return false; }

    /// Adds what was put to that tileset and deletes `removed`. It loads at every moment of that.
    virtual void patch(const Manifest& /*manifest*/, const std::string& /*layer_json*/,
                       const std::function<void(const VisitFile&)>& /*for_each_file*/,
                       const std::vector<StoredFile>& /*removed*/) const {}

protected:
    RowOrder tile_rows() const { return tile_rows_; }

    /// A file's path in a folder.
    std::string name_of(const TileKey& key, StoredKind kind) const {
        return templates_[int(kind)].expand(
            TileNumbers::of(key, kind == StoredKind::tile ? tile_rows_ : RowOrder::from_south));
    }

    /// Leaves only the lock.
    void clear_work_folder() const {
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

    std::shared_ptr<const FileSystem> files_;

private:
    std::string work_folder_;
    std::vector<PathTemplate> templates_{stored_templates.begin(), stored_templates.end()};
    RowOrder tile_rows_ = RowOrder::from_south;
};

}  // namespace cesium_terrain
