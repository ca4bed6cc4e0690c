#include "gdal_driver/jobs/tile/write_tileset.hpp"

#include <filesystem>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/host/url.hpp"
#include "gdal_driver/jobs/tile/destination.hpp"
#include "gdal_driver/jobs/tile/tile_maker.hpp"
#include "gdal_driver/jobs/tile/work_lock.hpp"

namespace cesium_terrain {
namespace {

/// Whether any of a dataset's files belongs to the tileset at `path`.
bool has_file_of(const std::vector<std::string>& files, const std::string& path) {
    const std::string target = without_manifest_name(path);
    return std::any_of(files.begin(), files.end(), [&](const std::string& file) {
        std::error_code absent;
        return without_manifest_name(file) == target ||
               std::filesystem::equivalent(without_manifest_name(file), target, absent) ||
               (file.ends_with(".terrain") &&
                std::filesystem::equivalent(folder_of(file) + "/../..", target, absent));
    });
}

/// What layer.json needs to know of the files that were written.
class Inventory {
public:
    void add(const std::vector<WrittenFile>& files, bool has_water) {
        for (const WrittenKind kind : {WrittenKind::tile, WrittenKind::coverage}) {
            std::vector<TileKey> keys;
            for (const WrittenFile& file : files) {
                keys.insert(keys.end(), file.kind == kind ? 1 : 0, file.key);
            }
            const std::vector<TileRegion> regions = regions_of(keys);
            auto& levels = ranges_[int(kind)];
            levels.resize(std::max(levels.size(), regions.size()));
            for (std::size_t level = 0; level < regions.size(); ++level) {
                std::ranges::copy(regions[level].ranges(), std::back_inserter(levels[level]));
            }
        }
        has_water_ = has_water_ || has_water;
    }

    std::vector<TileRegion> levels_of(WrittenKind kind) const {
        return {ranges_[int(kind)].begin(), ranges_[int(kind)].end()};
    }
    bool has_water() const { return has_water_; }

private:
    std::array<std::vector<std::vector<TileRange>>, 2> ranges_;
    bool has_water_ = false;
};

class Job {
public:
    Job(GDALDataset& dem, const TileRequest& request, const TileMaker& maker,
        Destination& destination, const Context& context)
        : dem_(dem),
          request_(request),
          maker_(maker),
          destination_(destination),
          context_(context) {}

    /// Returns whether the tileset is finished.
    bool run() {
        context_.progress.report(0);
        if (keeps_earlier_work_ && shard_.kind != Shard::Kind::one_of_many &&
            !exists(destination_.job_path())) {
            if (const std::optional<Manifest> old = destination_.finished_tileset()) {
                confirm_is_own(*old);
                context_.progress.allows(1);
                return true;
            }
        }
        open_work_folder();
        const std::vector<TileKey> to_do = unfinished_parts();
        if (shard_.kind == Shard::Kind::finish && !to_do.empty()) {
            throw Error(to_do.size(), " of ", parts_.size(),
                        " subtrees are missing; run every shard first");
        }
        write_parts(to_do);
        if (shard_.kind != Shard::Kind::one_of_many) {
            finish();
        } else {
            context_.progress.report(0.99);
        }
        context_.progress.allows(1);
        return shard_.kind != Shard::Kind::one_of_many;
    }

private:
    std::string checkpoint_path(const TileKey& part) const {
        return join_path(destination_.work_folder(), concat(part.level, '-', part.y, '/', part.x));
    }

    /// Everything that the bytes depend on, as far as that is cheap to know.
    Bytes sign() const {
        constexpr int writer_version = 2;
        const MapGrid grid = MapGrid::of(dem_);
        std::string text =
            concat("version ", writer_version, '\n', grid.width, ' ', grid.height, ' ',
                   parts_.size(), ' ', settings_.deepest_level, ' ', settings_.tiling.epsg_code(),
                   ' ', std::ranges::find(codecs(), settings_.codec) - codecs().begin(), ' ',
                   settings_.gzip, ' ', settings_.normals, ' ', settings_.max_error_m.value_or(-1),
                   ' ', request_.fill_m ? concat(settings_.fill_m) : "-", ' ',
                   maker_.heights().unit_m, ' ', maker_.heights().vertical_crs);
        for (const double term : grid.transform) {
            text += concat(' ', std::hexfloat, term);
        }
        text += concat('\n', request_.water_mask.has_value());
        text += concat('\n', request_.name.value_or(""), '\n', request_.attribution.value_or(""));
        text += concat('\n', maker_.fingerprint());
        return {text.begin(), text.end()};
    }

    /// One number for the source and the options, from the checksum of each part.
    std::string checksum_from(const std::map<TileKey, std::uint32_t>& of_parts) const {
        std::string text(signature_.begin(), signature_.end());
        for (const auto& [part, checksum] : of_parts) {
            text += ' ' + std::to_string(checksum);
        }
        return concat(std::hex, crc32(Bytes(text.begin(), text.end())));
    }

    /// There is nothing to resume. That is no failure if the tileset is this very job's.
    void confirm_is_own(const Manifest& finished) const {
        std::map<TileKey, std::uint32_t> of_parts;
        std::mutex mutex;
        const auto measure = [&](const TileKey& part) {
            const std::uint32_t checksum = maker_.source_checksum(part);
            const std::lock_guard lock(mutex);
            of_parts[part] = checksum;
        };
        in_turn(finished.checksum.empty() ? std::vector<TileKey>() : parts_, measure, true);
        if (finished.checksum != checksum_from(of_parts)) {
            throw Error(
                "there is no write to resume, but a finished tileset from another source "
                "or other options; to replace it, write without RESUME");
        }
    }

    [[noreturn]] void refuse_to_mix(const char* what) const {
        throw Error("the unfinished run in ", destination_.work_folder(), " had ", what,
                    "; repeat it as it was, or start again without RESUME and SHARD");
    }

    void open_work_folder() {
        const std::string path = destination_.job_path();
        const auto check_earlier = [&] {
            const auto earlier = read_file(path, std::size_t{1} << 20);
            if (earlier && *earlier != signature_) {
                refuse_to_mix("another source, other options or another release");
            }
            return earlier.has_value();
        };
        const bool has_earlier = keeps_earlier_work_ && check_earlier();
        if (!has_earlier && shard_.kind == Shard::Kind::finish) {
            throw Error("no shard has been written there");
        }
        if (!has_earlier && shard_.kind == Shard::Kind::whole) {
            destination_.discard();
        }
        destination_.begin();
        if (!has_earlier) {
            // Shards may start at the same moment, so each has a draft of its own.
            write_file(concat(path, '-', shard_.index), signature_);
            check_earlier();
            move_file(concat(path, '-', shard_.index), path);
        }
    }

    /// Threads take the parts in order, so that they share the rows that GDAL has just read.
    void in_turn(const std::vector<TileKey>& parts, const std::function<void(const TileKey&)>& work,
                 bool reports) const {
        const std::thread::id caller = std::this_thread::get_id();
        context_.workers().for_each_in_turn(parts.size(), [&](std::size_t i) {
            work(parts[i]);
            if (std::this_thread::get_id() == caller) {
                context_.progress.report(reports ? 0.99 * double(i + 1) / double(parts.size()) : 0);
            }
        });
    }

    /// This run's parts, less those that an earlier one finished from the same heights.
    std::vector<TileKey> unfinished_parts() const {
        const auto first_of = [this](std::size_t shard) {
            return parts_.begin() + std::ptrdiff_t(parts_.size() * shard / shard_.count);
        };
        std::vector<TileKey> own(first_of(shard_.index), first_of(shard_.index + 1));
        std::unordered_set<TileKey, TileKeyHash> finished;
        std::mutex mutex;
        const auto verify = [&](const TileKey& part) {
            const auto checkpoint = Checkpoint::load(checkpoint_path(part));
            const auto is_there = [this](const WrittenFile& file) {
                return destination_.still_has(file);
            };
            if (!checkpoint || !std::ranges::all_of(checkpoint->files, is_there)) {
                return;
            }
            // The last step of many shards must not have to read the whole source again.
            if (shard_.kind != Shard::Kind::finish &&
                checkpoint->source_checksum != maker_.source_checksum(part)) {
                refuse_to_mix("a source with other heights or water");
            }
            const std::lock_guard lock(mutex);
            finished.insert(part);
        };
        if (keeps_earlier_work_) {
            in_turn(own, verify, false);
        }
        std::erase_if(own, [&](const TileKey& part) { return finished.contains(part); });
        return own;
    }

    void write_parts(const std::vector<TileKey>& parts) const {
        std::atomic<bool> has_finished_work = keeps_earlier_work_;
        try {
            const auto write = [&](const TileKey& part) {
                if (write_part(part)) {
                    has_finished_work = true;
                }
            };
            in_turn(parts, write, true);
        } catch (const HeightOutOfRange& error) {
            if (!has_finished_work) {
                destination_.discard();
                throw;
            }
            throw Error(error.what(), ". What is finished is kept for RESUME=YES");
        }
    }

    /// Returns whether the part has any tile.
    bool write_part(const TileKey& part) const {
        Checkpoint checkpoint;
        CoverageByTile coverage;
        TileMaker::Summary summary = maker_.make_part(part, [&](EncodedTile tile) {
            checkpoint.has_water = checkpoint.has_water || tile.has_water;
            put(std::move(tile), coverage, checkpoint.files);
        });
        put_coverage(part, coverage, checkpoint.files);
        checkpoint.source_checksum = summary.source_checksum;
        checkpoint.top = std::move(summary.top);
        checkpoint.save(checkpoint_path(part));
        return !checkpoint.files.empty();
    }

    void put(EncodedTile tile, CoverageByTile& coverage, std::vector<WrittenFile>& files) const {
        files.push_back(destination_.put(tile.key, WrittenKind::tile, std::move(tile.file)));
        if (tile.coverage) {
            coverage.emplace(tile.key, std::move(*tile.coverage));
        }
    }

    void put_coverage(const TileKey& key, const CoverageByTile& coverage,
                      std::vector<WrittenFile>& files) const {
        if (!coverage.empty()) {
            files.push_back(
                destination_.put(key, WrittenKind::coverage, encode_coverage(key, coverage)));
        }
    }

    Checkpoint load(const TileKey& part) const {
        auto checkpoint = Checkpoint::load(checkpoint_path(part));
        if (!checkpoint) {
            throw Error(checkpoint_path(part), ": has gone missing; run again with RESUME=YES");
        }
        return std::move(*checkpoint);
    }

    void finish() const {
        Inventory inventory;
        std::map<TileKey, std::uint32_t> checksums;
        const auto top_of = [&](const TileKey& part) {
            Checkpoint checkpoint = load(part);
            if (checksums.emplace(part, checkpoint.source_checksum).second) {
                inventory.add(checkpoint.files, checkpoint.has_water);
            }
            return std::move(checkpoint.top);
        };
        std::vector<WrittenFile> upper;
        maker_.make_top(top_of, [&](EncodedTile tile) {
            const TileKey key = tile.key;
            CoverageByTile coverage;
            put(std::move(tile), coverage, upper);
            put_coverage(key, coverage, upper);
        });
        inventory.add(upper, false);
        Manifest manifest = describe(inventory);
        manifest.checksum = checksum_from(checksums);
        if (settings_.deepest_level > 0 && manifest.available.size() == 1) {
            destination_.discard();
            throw Error("has no height on any post of level ", settings_.deepest_level,
                        ": it is all nodata, off the tiling, or too small for that MAXZOOM");
        }
        context_.progress.report(
            0.99);  // The last chance to cancel before an old tileset is replaced.
        destination_.publish(manifest, write_manifest(manifest, settings_.fill_m),
                             [&](const Destination::VisitFile& visit) {
                                 std::ranges::for_each(upper, visit);
                                 for (const TileKey& part : parts_) {
                                     std::ranges::for_each(load(part).files, visit);
                                 }
                             });
        if (settings_.gzip && destination_.is_folder()) {
            context_.warn(
                "The tiles are gzipped: Cesium can read them only if the server sends "
                "\"Content-Encoding: gzip\" with each .terrain file");
        }
        if (const std::string advice = maker_.heights().advice(maker_.bounds()); !advice.empty()) {
            context_.warn(advice);
        }
    }

    Manifest describe(const Inventory& inventory) const {
        Manifest manifest;
        manifest.format.codec = settings_.codec;
        manifest.tiling = settings_.tiling;
        manifest.url_templates = {"{z}/{x}/{y}.terrain"};
        manifest.available = inventory.levels_of(WrittenKind::tile);
        manifest.coverage = inventory.levels_of(WrittenKind::coverage);
        manifest.name = request_.name.value_or("terrain");
        const char* credit = dem_.GetMetadataItem("ATTRIBUTION");
        manifest.attribution = request_.attribution.value_or(credit != nullptr ? credit : "");
        const double limit_deg = settings_.tiling.lat_deg(0);
        manifest.bounds = maker_.bounds();
        manifest.bounds->south_deg = std::max(manifest.bounds->south_deg, -limit_deg);
        manifest.bounds->north_deg = std::min(manifest.bounds->north_deg, limit_deg);
        if (settings_.normals) {
            manifest.extensions.emplace_back("octvertexnormals");
        }
        if (settings_.codec->is_mesh && (inventory.has_water() || request_.water_mask)) {
            manifest.extensions.emplace_back("watermask");
        }
        return manifest;
    }

    GDALDataset& dem_;
    const TileRequest& request_;
    const TileMaker& maker_;
    Destination& destination_;
    const Context& context_;
    const Shard& shard_ = request_.shard;
    const bool keeps_earlier_work_ = request_.resume || shard_.kind != Shard::Kind::whole;
    const TileSettings& settings_ = maker_.settings();
    const std::vector<TileKey>& parts_ = maker_.parts();
    const Bytes signature_ = sign();
};

}  // namespace

TileResult write_tileset(GDALDataset& dem, const std::string& path, const TileRequest& request,
                         const Context& context) {
    const std::string name = without_secrets(dem.GetDescription());
    if (has_file_of(files_of(dem), path)) {
        throw Error(path, ": is the source too; choose another place for the new tileset");
    }
    const std::unique_ptr<Destination> destination = Destination::at(path);
    return about(concat("writing ", name.empty() ? "the source" : name, " to ", path), [&] {
        if (dem.GetRasterCount() == 0) {
            throw Error("has 0 bands; name one of its subdatasets");
        }
        const WorkLock lock(destination->work_folder(), request.shard.index, request.shard.count);
        if (destination->has_unfinished_swap()) {
            lock.claim_all();
            destination->finish_swap();
        }
        // Takes back GDAL's notice of a whole copy: only what has data is read, within our own
        // limit.
        dem.AdviseRead(0, 0, 1, 1, 1, 1, GDT_Float32, 1, nullptr, nullptr);
        const Sheets sheets(dem);
        const bool gzip = !destination->is_folder();
        auto maker = copy_tileset(dem, sheets, request, gzip);
        maker = maker ? std::move(maker) : tile_dem(dem, sheets, request, gzip, context);
        return TileResult{Job(dem, request, *maker, *destination, context).run()};
    });
}

}  // namespace cesium_terrain
