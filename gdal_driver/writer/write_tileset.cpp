#include "gdal_driver/writer/write_tileset.hpp"

#include <filesystem>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "core/workers.hpp"
#include "core/writer/manifest_writer.hpp"
#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/files.hpp"
#include "gdal_driver/stores/url.hpp"
#include "gdal_driver/writer/destination.hpp"
#include "gdal_driver/writer/post_source.hpp"
#include "gdal_driver/writer/recipe.hpp"
#include "gdal_driver/writer/writer_options.hpp"

namespace cesium_terrain {
namespace {

/// Whether any of a dataset's files belongs to the tileset at `path`.
bool has_file_of(const std::vector<std::string>& files, const std::string& path) {
    const auto tileset_of = [](const std::string& file) {
        return file.ends_with("layer.json") ? folder_of(file) : file;
    };
    return std::any_of(
        files.begin(), files.end(), [&, target = tileset_of(path)](const std::string& file) {
            std::error_code absent;
            return tileset_of(file) == target ||
                   std::filesystem::equivalent(tileset_of(file), target, absent) ||
                   (file.ends_with(".terrain") &&
                    std::filesystem::equivalent(folder_of(file) + "/../..", target, absent));
        });
}

class Job {
public:
    Job(GDALDataset& dem, const Options& options, Destination& destination, Progress progress)
        : dem_(dem),
          options_(options),
          destination_(destination),
          progress_(progress),
          share_(Share::parse(options)),
          recipe_(parse_recipe(dem, options, destination.is_folder())),
          source_(dem, recipe_.tiling, recipe_.deepest_level, vertical_crs_of(dem, options)),
          roots_(source_.roots(subtree_level(recipe_.deepest_level))) {}

    bool run() {
        progress_.report(0);
        open_work_folder();
        std::vector<TileKey> to_do = unfinished_roots();
        if (share_.kind == Share::Kind::finish && !to_do.empty()) {
            throw Error(to_do.size(), " of ", roots_.size(),
                        " subtrees are missing; run every shard first");
        }
        try {
            in_turn(
                to_do, [this](const TileKey& root) { write_subtree(root); }, true);
        } catch (const HeightOutOfRange&) {
            destination_.discard();
            throw;
        }
        progress_.report(0.99);  // The last chance to cancel before an old tileset is replaced.
        if (share_.kind != Share::Kind::shard) {
            finish();
        }
        progress_.allows(1);
        return share_.kind != Share::Kind::shard;
    }

private:
    std::string checkpoint_path(const TileKey& root) const {
        return join_path(destination_.work_folder(), concat(root.y, '/', root.x));
    }

    std::uint32_t checksum_under(const TileKey& root, const PostGrid& posts) const {
        return checksum_of(posts) ^ (recipe_.water_mask ? crc32(recipe_.water_mask(root)) : 0);
    }

    /// Everything that the bytes depend on, as far as that is cheap to know.
    Bytes signature() const {
        const MapGrid grid = MapGrid::of(dem_);
        std::string text =
            concat(grid.width, ' ', grid.height, ' ', roots_.size(), ' ', recipe_.deepest_level,
                   ' ', recipe_.tiling.epsg_code(), ' ', int(recipe_.encoding), ' ', recipe_.fill_m,
                   ' ', recipe_.gzip, ' ', recipe_.normals, ' ', recipe_.max_error_m.value_or(-1),
                   ' ', vertical_crs_of(dem_, options_));
        for (const double term : grid.transform) {
            text += concat(' ', std::hexfloat, term);
        }
        for (const char* name : {"WATER_MASK", "NAME", "ATTRIBUTION"}) {
            text += '\n' + without_secrets(options_.text(name).value_or(""));
        }
        text += concat(
            '\n', roots_.empty() ? 0 : checksum_of(source_.posts_under(roots_[roots_.size() / 2])));
        return {text.begin(), text.end()};
    }

    [[noreturn]] void refuse_to_mix(const char* what) const {
        throw Error("the unfinished run in ", destination_.work_folder(), " had ", what,
                    "; repeat it as it was, or start again without RESUME and SHARD");
    }

    void open_work_folder() {
        const Bytes own = signature();
        const std::string path = join_path(destination_.work_folder(), "job");
        const auto earlier =
            share_.keeps_earlier_work ? read_file(path, std::size_t{1} << 20) : std::nullopt;
        if (earlier && *earlier != own) {
            refuse_to_mix("another source or other options");
        }
        if (!earlier && share_.kind == Share::Kind::finish) {
            throw Error("no shard has been written there");
        }
        if (!earlier && share_.kind == Share::Kind::whole) {
            destination_.discard();
        }
        destination_.begin();
        if (!earlier) {
            // Shards may start at the same moment, so each has a draft of its own.
            write_file(concat(path, '-', share_.index), own);
            move_file(concat(path, '-', share_.index), path);
        }
    }

    /// Threads take the subtrees in order, so that they share the rows that GDAL has just read.
    void in_turn(const std::vector<TileKey>& roots, const std::function<void(const TileKey&)>& work,
                 bool reports) const {
        const std::thread::id caller = std::this_thread::get_id();
        workers_.for_each_in_turn(roots.size(), [&](std::size_t i) {
            work(roots[i]);
            if (std::this_thread::get_id() == caller) {
                progress_.report(reports ? 0.99 * double(i + 1) / double(roots.size()) : 0);
            }
        });
    }

    /// This run's subtrees, less those that an earlier one finished from the same heights.
    std::vector<TileKey> unfinished_roots() const {
        const auto first_of = [this](std::size_t shard) {
            return roots_.begin() + std::ptrdiff_t(roots_.size() * shard / share_.count);
        };
        std::vector<TileKey> own(first_of(share_.index), first_of(share_.index + 1));
        std::unordered_set<TileKey, TileKeyHash> finished;
        std::mutex mutex;
        const auto verify = [&](const TileKey& root) {
            const auto checkpoint = Checkpoint::load(checkpoint_path(root));
            const auto is_there = [this](const WrittenTile& tile) {
                return destination_.still_has(tile);
            };
            if (!checkpoint ||
                !std::all_of(checkpoint->tiles.begin(), checkpoint->tiles.end(), is_there)) {
                return;
            }
            // The last step of many shards must not have to read the whole source again.
            if (share_.kind != Share::Kind::finish &&
                checkpoint->source_checksum != checksum_under(root, source_.posts_under(root))) {
                refuse_to_mix("a source with other heights or water");
            }
            const std::lock_guard lock(mutex);
            finished.insert(root);
        };
        if (share_.keeps_earlier_work) {
            in_turn(own, verify, false);
        }
        std::erase_if(own, [&](const TileKey& root) { return finished.contains(root); });
        return own;
    }

    void write_subtree(const TileKey& root) const {
        PostGrid posts = source_.posts_under(root);
        Checkpoint checkpoint;
        checkpoint.source_checksum = checksum_under(root, posts);
        checkpoint.top =
            build_subtree(recipe_, root, std::move(posts), [&](const TileKey& key, Bytes file) {
                checkpoint.tiles.push_back(destination_.put(key, std::move(file)));
            });
        checkpoint.save(checkpoint_path(root));
    }

    Checkpoint load(const TileKey& root) const {
        auto checkpoint = Checkpoint::load(checkpoint_path(root));
        if (!checkpoint) {
            throw Error(checkpoint_path(root), ": has gone missing; run again with RESUME=YES");
        }
        return std::move(*checkpoint);
    }

    void finish() const {
        std::vector<std::vector<TileRange>> ranges(recipe_.deepest_level + 1);
        const auto top_of = [&](const TileKey& root) {
            Checkpoint checkpoint = load(root);
            std::vector<TileKey> keys(checkpoint.tiles.size());
            std::transform(checkpoint.tiles.begin(), checkpoint.tiles.end(), keys.begin(),
                           [](const WrittenTile& t) { return t.key; });
            for (int level = 0; const TileRegion& region : regions_of(keys)) {
                ranges[level].insert(ranges[level].end(), region.ranges().begin(),
                                     region.ranges().end());
                ++level;
            }
            return std::move(checkpoint.top);
        };
        std::vector<WrittenTile> upper;
        build_top(recipe_, roots_, top_of, [&](const TileKey& key, Bytes file) {
            upper.push_back(destination_.put(key, std::move(file)));
            ranges[key.level].push_back(range_of(key));
        });
        if (ranges.back().empty()) {
            destination_.discard();
            throw Error("has no height on any post of level ", recipe_.deepest_level,
                        ": it is all nodata, off the tiling, or too small for that MAXZOOM");
        }
        Manifest manifest = describe();
        manifest.available = {ranges.begin(), ranges.end()};
        destination_.publish(manifest, write_manifest(manifest, recipe_.fill_m),
                             [&](const Destination::VisitTile& visit) {
                                 std::for_each(upper.begin(), upper.end(), visit);
                                 for (const TileKey& root : roots_) {
                                     const Checkpoint checkpoint = load(root);
                                     std::for_each(checkpoint.tiles.begin(), checkpoint.tiles.end(),
                                                   visit);
                                 }
                             });
        if (recipe_.gzip && destination_.is_folder()) {
            CPLError(CE_Warning, CPLE_AppDefined,
                     "The tiles are gzipped: Cesium can read them only if the server sends "
                     "\"Content-Encoding: gzip\" with each .terrain file");
        }
    }

    Manifest describe() const {
        Manifest manifest;
        manifest.format.encoding = recipe_.encoding;
        manifest.tiling = recipe_.tiling;
        manifest.url_templates = {"{z}/{x}/{y}.terrain"};
        manifest.name = options_.text("NAME").value_or("terrain");
        const char* credit = dem_.GetMetadataItem("ATTRIBUTION");
        manifest.attribution =
            options_.text("ATTRIBUTION").value_or(credit != nullptr ? credit : "");
        const double limit_deg = recipe_.tiling.lat_deg(0);
        manifest.bounds = source_.bounds();
        manifest.bounds->south_deg = std::max(manifest.bounds->south_deg, -limit_deg);
        manifest.bounds->north_deg = std::min(manifest.bounds->north_deg, limit_deg);
        if (recipe_.normals) {
            manifest.extensions.emplace_back("octvertexnormals");
        }
        if (recipe_.water_mask && recipe_.encoding == Encoding::mesh) {
            manifest.extensions.emplace_back("watermask");
        }
        return manifest;
    }

    GDALDataset& dem_;
    const Options& options_;
    Destination& destination_;
    Progress progress_;
    Share share_;
    TileRecipe recipe_;
    PostSource source_;
    std::vector<TileKey> roots_;
    Workers workers_{configured_threads()};
};

}  // namespace

bool write_tileset(GDALDataset& dem, const std::string& path, CSLConstList creation_options,
                   Progress progress) {
    const std::string name = without_secrets(dem.GetDescription());
    if (has_file_of(files_of(dem), path)) {
        throw Error(path, ": is the source too; choose another place for the new tileset");
    }
    const Options options(writer_option_table(), creation_options);
    const std::unique_ptr<Destination> destination = Destination::at(path);
    return about(concat("writing ", name.empty() ? "the source" : name, " to ", path), [&] {
        check_is_dem(dem);
        // Takes back GDAL's notice of a whole copy: only what has data is read, within our own
        // limit.
        dem.AdviseRead(0, 0, 1, 1, 1, 1, GDT_Float32, 1, nullptr, nullptr);
        return Job(dem, options, *destination, progress).run();
    });
}

}  // namespace cesium_terrain
