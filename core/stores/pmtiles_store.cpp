// The store of a PMTiles archive, which holds only RGB terrain. It is written anew each time.

#include <fstream>

#include "core/base/json.hpp"
#include "core/base/native_path.hpp"
#include "core/formats/pmtiles_writer.hpp"
#include "core/stores/pmtiles_archive.hpp"
#include "core/stores/rgb_layer.hpp"
#include "core/stores/url.hpp"

namespace cesium_terrain {
namespace {

std::shared_ptr<PmtilesArchive> open_archive(const StoreName& name) {
    const std::string whole =
        is_url(name.path) ? "/vsicurl/" + name.path : absolute_path(name.path);
    return std::make_shared<PmtilesArchive>(
        without_secrets(name.path),
        [files = name.host.files, whole] { return files->open(whole); });
}

Manifest manifest_of(const PmtilesArchive& archive) {
    const std::string text = archive.metadata();
    Manifest manifest = picture_layout("");
    if (is_picture_manifest(text)) {
        manifest = parse_manifest(text);
    } else if (!text.empty()) {
        const Json root = parse_json(as_utf8(text));
        manifest.name = optional_text_of(root, "name");
        manifest.attribution = optional_text_of(root, "attribution");
    }
    const PmtilesHeader& header = archive.header();
    manifest.row_order = RowOrder::from_north;
    manifest.min_zoom = header.min_zoom;
    manifest.max_zoom = header.max_zoom;
    manifest.has_max_zoom = true;
    if (manifest.checksum.empty() && header.bounds.south_deg < header.bounds.north_deg) {
        manifest.bounds = header.bounds;
    }
    return manifest;
}

IsTerrain identify_pmtiles(const StoreName& name) {
    if (name.type == PathType::absent) {
        const FileSystem& files = *name.host.files;
        return files.has(name.path + work_folder_name) && !files.has(name.path) ? IsTerrain::maybe
                                                                                : IsTerrain::no;
    }
    if (name.type == PathType::remote) {
        return IsTerrain::maybe;
    }
    return is_terrain_manifest(open_archive(name)->metadata()) ? IsTerrain::yes : IsTerrain::no;
}

std::vector<TileLayer> open_pmtiles(const StoreName& name, const StoreOptions& /*options*/,
                                    const Context& /*context*/) {
    const auto archive = open_archive(name);
    const std::string shown = without_secrets(name.path);
    const PmtilesHeader& header = archive->header();
    if (header.tile_type != PmtilesHeader::png && header.tile_type != PmtilesHeader::webp) {
        throw NotTerrain(shown, ": is not terrain, since its tiles are neither PNG nor WebP");
    }
    TileLayer layer{&pmtiles_store, shown, about(shown, [&] { return manifest_of(*archive); }),
                    archive};
    // The directories of a planet are too large to read at every opening.
    const bool is_remote = is_url(name.path) || name.host.files->is_remote(name.path);
    const std::uint64_t most_listed = is_remote ? 50'000 : 2'000'000;
    if (layer.manifest.available.empty() &&
        (header.addressed_tiles > most_listed || header.leaves.size > 4 * most_listed)) {
        layer.manifest.available = tiles_in_bounds(layer.manifest);
    }
    return {layer};
}

class PmtilesDestination final : public Destination {
public:
    explicit PmtilesDestination(const StoreName& name)
        : Destination(name.host, name.path + work_folder_name),
          file_{name.host, name.path, PathType::file} {
        if (is_virtual(file_.path) || is_url(file_.path) || files_->is_folder(file_.path)) {
            throw Error(without_secrets(file_.path),
                        ": a PMTiles archive must be written as an ordinary file");
        }
        if (files_->size_of(file_.path) > 0U) {
            if (identify_pmtiles(file_) != IsTerrain::yes) {
                throw Error(file_.path,
                            ": holds something other than terrain; choose another name");
            }
            old_ = open_archive(file_);
        }
    }

    const Codec* usual_codec() const override { return &mapbox_codec; }

    void expect(const TileFormat& format) override {
        if (!format.codec->is_rgb) {
            throw Error(
                "PMTiles has no place for Cesium's tiles; write `FORMAT=MAPBOX` or "
                "`FORMAT=TERRARIUM`, or an .mbtiles file");
        }
    }

    std::optional<Manifest> finished_tileset() const override {
        return old_ ? std::optional(manifest_of(*old_)) : std::nullopt;
    }

    bool keeps_records() const override { return false; }

    std::optional<Bytes> old_file(const TileKey& key, StoredKind kind) const override {
        return old_ && kind == StoredKind::tile ? old_->read(key, limit_bytes) : std::nullopt;
    }

    void publish(const Manifest& manifest, const std::string& layer_json,
                 const std::function<void(const VisitFile&)>& for_each_file) const override {
        const std::string draft = join_path(work_folder(), "draft.pmtiles");
        std::fstream scratch(native_path(join_path(work_folder(), "tiles.bin")),
                             std::ios::binary | std::ios::in | std::ios::out | std::ios::trunc);
        PmtilesWriter writer(scratch);
        for_each_file([&](const StoredFile& file) {
            if (file.kind == StoredKind::tile) {
                writer.add(file.key, file.bytes);
            }
        });
        PmtilesHeader header;
        header.tile_type = manifest.format.rgb.picture == PictureType::png ? PmtilesHeader::png
                                                                           : PmtilesHeader::webp;
        header.min_zoom = manifest.min_zoom;
        header.max_zoom = int(manifest.available.size()) - 1;
        header.bounds = manifest.bounds.value();
        if (header.bounds.west_deg > header.bounds.east_deg) {
            header.bounds.west_deg = -180;  // Clients take bounds across 180 degrees for a fault.
            header.bounds.east_deg = 180;
        }
        // A client makes its own addresses, and would take these for them.
        Json metadata = parse_json(layer_json);
        metadata.erase("tiles");
        std::ofstream out(native_path(draft), std::ios::binary);
        writer.finish(header, metadata.dump(), out);
        scratch.close();
        if (out.close(); !out || !scratch) {
            throw Error(file_.path,
                        ": cannot be written: ", std::generic_category().message(errno));
        }
        files_->move(draft, file_.path);
        clear_work_folder();
    }

private:
    StoreName file_;
    std::shared_ptr<const PmtilesArchive> old_;
};

}  // namespace

const StoreKind pmtiles_store = {
    .extension = ".pmtiles",
    .recognises =
        [](const StoreName& name) {
            return (name.type != PathType::folder && has_extension(name.path, ".pmtiles")) ||
                   name.first_bytes.starts_with("PMTiles");
        },
    .identify = identify_pmtiles,
    .open = open_pmtiles,
    .create = make_destination<PmtilesDestination>,
    .description = "a .pmtiles file",
    .manifest_place = "the archive's metadata"};

}  // namespace cesium_terrain
