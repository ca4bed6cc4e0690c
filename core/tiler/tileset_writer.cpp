#include "core/tiler/tileset_writer.hpp"

#include <unordered_set>

#include "core/tiler/checkpoint.hpp"

namespace cesium_terrain {
namespace {

/// What layer.json needs to know of the files that were written.
class Inventory {
public:
    void add(const std::vector<StoredFile>& files, bool has_water) {
        for (const StoredKind kind : {StoredKind::tile, StoredKind::coverage}) {
            std::vector<TileKey> keys;
            for (const StoredFile& file : files) {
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

    std::vector<TileRegion> levels_of(StoredKind kind) const {
        return {ranges_[int(kind)].begin(), ranges_[int(kind)].end()};
    }
    bool has_water() const { return has_water_; }

private:
    std::array<std::vector<std::vector<TileRange>>, 2> ranges_;
    bool has_water_ = false;
};

class TilesetWriter {
public:
    TilesetWriter(const TileMaker& maker, const WriteRun& run, Destination& destination,
                  const FileSystem& files, const Context& context)
        : maker_(maker), run_(run), destination_(destination), files_(files), context_(context) {}

    TileResult write() {
        const bool finishes = shard_.kind != Shard::Kind::one_of_many;
        context_.progress.report(0);
        if (keeps_earlier_work_ && finishes && !files_.has(destination_.job_path())) {
            if (const std::optional<Manifest> old = destination_.finished_tileset()) {
                require_same_source(*old);
                context_.progress.allows(1);
                return {.is_finished = true};
            }
        }
        open_work_folder();
        const std::vector<TileKey> to_do = unfinished_parts();
        if (shard_.kind == Shard::Kind::finish && !to_do.empty()) {
            throw Error(to_do.size(), " of ", parts_.size(),
                        " subtrees are missing; run every shard first");
        }
        write_parts(to_do);
        if (finishes) {
            finish();
        } else {
            context_.progress.report(0.99);
        }
        context_.progress.allows(1);
        return {.is_finished = finishes, .was_published = finishes};
    }

private:
    std::string checkpoint_path(const TileKey& part) const {
        return join_path(destination_.work_folder(), concat(part.level, '-', part.y, '/', part.x));
    }

    /// One number for the source and the options, from the checksum of each part.
    std::string checksum_from(const std::map<TileKey, std::uint32_t>& of_parts) const {
        std::string text = run_.signature;
        for (const auto& [part, checksum] : of_parts) {
            text += ' ' + std::to_string(checksum);
        }
        return concat(std::hex, crc32(Bytes(text.begin(), text.end())));
    }

    /// Throws unless the finished tileset was written from this source with these options.
    void require_same_source(const Manifest& finished) const {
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
            const auto earlier = files_.read(path, std::size_t{1} << 20);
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
            files_.write(concat(path, '-', shard_.index), signature_);
            check_earlier();
            files_.move(concat(path, '-', shard_.index), path);
        }
    }

    /// Threads take the parts in order, so that they share the rows that have just been read.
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

    /// This run's parts, without those that an earlier run finished from the same heights.
    std::vector<TileKey> unfinished_parts() const {
        const auto first_of = [this](std::size_t shard) {
            return parts_.begin() + std::ptrdiff_t(parts_.size() * shard / shard_.count);
        };
        std::vector<TileKey> own(first_of(shard_.index), first_of(shard_.index + 1));
        std::unordered_set<TileKey, TileKeyHash> finished;
        std::mutex mutex;
        const auto verify = [&](const TileKey& part) {
            const auto checkpoint = Checkpoint::load(files_, checkpoint_path(part));
            const auto is_there = [this](const StoredFile& file) {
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
        checkpoint.save(files_, checkpoint_path(part));
        return !checkpoint.files.empty();
    }

    void put(EncodedTile tile, CoverageByTile& coverage, std::vector<StoredFile>& files) const {
        files.push_back(destination_.put(tile.key, StoredKind::tile, std::move(tile.file)));
        if (tile.coverage) {
            coverage.emplace(tile.key, std::move(*tile.coverage));
        }
    }

    void put_coverage(const TileKey& key, const CoverageByTile& coverage,
                      std::vector<StoredFile>& files) const {
        if (!coverage.empty()) {
            files.push_back(
                destination_.put(key, StoredKind::coverage, encode_coverage(key, coverage)));
        }
    }

    Checkpoint load(const TileKey& part) const {
        auto checkpoint = Checkpoint::load(files_, checkpoint_path(part));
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
        std::vector<StoredFile> upper;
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
        destination_.publish(manifest, write_manifest(manifest, settings_.fill_m.value_or(0)),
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
    }

    Manifest describe(const Inventory& inventory) const {
        Manifest manifest;
        manifest.format.codec = settings_.codec;
        manifest.tiling = settings_.tiling;
        manifest.url_templates = {"{z}/{x}/{y}.terrain"};
        manifest.available = inventory.levels_of(StoredKind::tile);
        manifest.coverage = inventory.levels_of(StoredKind::coverage);
        manifest.name = run_.name;
        manifest.attribution = run_.attribution;
        const double limit_deg = settings_.tiling.lat_deg(0);
        manifest.bounds = maker_.bounds();
        manifest.bounds->south_deg = std::max(manifest.bounds->south_deg, -limit_deg);
        manifest.bounds->north_deg = std::min(manifest.bounds->north_deg, limit_deg);
        if (settings_.normals) {
            manifest.extensions.emplace_back("octvertexnormals");
        }
        if (settings_.codec->is_mesh && (inventory.has_water() || run_.declares_water)) {
            manifest.extensions.emplace_back("watermask");
        }
        return manifest;
    }

    const TileMaker& maker_;
    const WriteRun& run_;
    Destination& destination_;
    const FileSystem& files_;
    const Context& context_;
    const Shard& shard_ = run_.shard;
    const bool keeps_earlier_work_ = run_.resume || shard_.kind != Shard::Kind::whole;
    const TileSettings& settings_ = maker_.settings();
    const std::vector<TileKey>& parts_ = maker_.parts();
    const Bytes signature_{run_.signature.begin(), run_.signature.end()};
};

}  // namespace

TileResult write_tiles(const TileMaker& maker, const WriteRun& run, Destination& destination,
                       const FileSystem& files, const Context& context) {
    assert(run.shard.index < run.shard.count);
    return TilesetWriter(maker, run, destination, files, context).write();
}

}  // namespace cesium_terrain
