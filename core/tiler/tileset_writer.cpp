#include "core/tiler/tileset_writer.hpp"

#include <set>
#include <unordered_set>

#include "core/base/cache.hpp"
#include "core/stores/coverage.hpp"
#include "core/tiler/inventory.hpp"

namespace cesium_terrain {
namespace {

/// The files on the levels `old` that are not on the levels `kept`.
void add_missing(const std::vector<TileRegion>& old, std::vector<TileRegion> kept, StoredKind kind,
                 std::vector<StoredFile>& missing) {
    kept.resize(old.size());
    for (int level = 0; level < std::ssize(old); ++level) {
        const TileRegion gone(old[level].ranges(), kept[level].ranges());
        for (const TileKey& key : gone.keys(level, gone.tile_count())) {
            missing.push_back({key, kind});
        }
    }
}

class TilesetWriter {
public:
    TilesetWriter(const TileMaker& maker, const WriteRun& run, Destination& destination,
                  const FileSystem& files, const Context& context)
        : maker_(maker), run_(run), destination_(destination), files_(files), context_(context) {}

    TileResult write() {
        const bool finishes = shard_.kind != Shard::Kind::one_of_many;
        context_.progress.report(0);
        destination_.expect(settings_.format());
        if (keeps_earlier_work_ && finishes && !files_.has(destination_.job_path())) {
            if (const std::optional<Manifest> old = destination_.finished_tileset()) {
                require_same_source(*old);
                context_.progress.allows(1);
                return {.is_finished = true};
            }
        }
        open_work_folder();
        if (run_.old_index) {
            write_changed_parts();
        } else {
            const std::vector<TileKey> to_do = unfinished_parts();
            if (shard_.kind == Shard::Kind::finish && !to_do.empty()) {
                throw Error(to_do.size(), " of ", parts_.size(),
                            " subtrees are missing; run every shard first");
            }
            write_parts(to_do);
        }
        if (!finishes) {
            context_.progress.report(0.99);
        }
        const TileResult result = finishes ? finish() : TileResult();
        context_.progress.allows(1);
        return result;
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
            const auto checkpoint = saved_checkpoint(part);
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

    std::optional<Checkpoint> saved_checkpoint(const TileKey& part) const {
        return Checkpoint::decode(files_.read(checkpoint_path(part), Destination::limit_bytes));
    }

    std::optional<Checkpoint> old_record(const TileKey& part) const {
        const std::optional<Bytes> file = destination_.old_file(part, StoredKind::record);
        std::optional<Checkpoint> record = Checkpoint::decode(file);
        if (record) {
            record->files.push_back({.key = part, .kind = StoredKind::record, .is_kept = true});
        }
        return record;
    }

    /// Writes the parts whose sources have changed, and notes the others as unchanged.
    void write_changed_parts() {
        const UpdateIndex& old = *run_.old_index;
        std::vector<TileKey> changed;
        std::vector<TileKey> with_voids;
        std::mutex mutex;
        const auto sort_out = [&](const TileKey& part) {
            const auto stamp = old.stamps.find(part);
            const bool is_same = old.settings == run_.index->settings &&
                                 stamp != old.stamps.end() && stamp->second != 0 &&
                                 stamp->second == maker_.stamp_of(part);
            const std::shared_ptr<const Checkpoint> record = cached_record(part);
            const std::lock_guard lock(mutex);
            if (is_same && record) {
                unchanged_.insert(part);
            } else {
                changed.push_back(part);
            }
            if (!record || record->has_voids) {
                with_voids.push_back(part);
            }
        };
        in_turn(parts_, sort_out, false);
        const auto in_order = [this](const std::function<bool(const TileKey&)>& is_wanted) {
            std::vector<TileKey> wanted;
            std::ranges::copy_if(parts_, std::back_inserter(wanted), is_wanted);
            return wanted;
        };
        write_parts(in_order([this](const TileKey& part) { return !unchanged_.contains(part); }));

        // A change beside a void may open or close it, and with that change all that it runs
        // through.
        const std::size_t count = std::erase_if(
            with_voids, [this](const TileKey& part) { return !unchanged_.contains(part); });
        if (count == 0 && parts_.size() == old.stamps.size() &&
            std::ranges::none_of(changed,
                                 [this](const TileKey& part) { return load(part)->has_voids; })) {
            return;
        }
        in_turn(
            with_voids,
            [&](const TileKey& part) {
                if (cached_record(part)->source_checksum != maker_.source_checksum(part)) {
                    write_part(part);
                    const std::lock_guard lock(mutex);
                    unchanged_.erase(part);
                }
            },
            false);
    }

    std::shared_ptr<const Checkpoint> cached_record(const TileKey& part) const {
        return records_.get(part, [&] {
            std::optional<Checkpoint> record = old_record(part);
            return record ? std::make_shared<Checkpoint>(std::move(*record)) : nullptr;
        });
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
            if (!has_finished_work || run_.old_index) {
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
        static_cast<TileMaker::Summary&>(checkpoint) =
            maker_.make_part(part, [&](EncodedTile tile) {
                checkpoint.has_water = checkpoint.has_water || tile.has_water;
                checkpoint.errors.add(tile.errors);
                put_tile(std::move(tile), coverage, checkpoint.files);
            });
        put_coverage(part, coverage, checkpoint.files);
        const bool has_tile = !checkpoint.files.empty();
        if (run_.index) {
            checkpoint.files.push_back(put(part, StoredKind::record, checkpoint.encode(true)));
        }
        files_.write(checkpoint_path(part), checkpoint.encode(false));
        return has_tile;
    }

    StoredFile put(const TileKey& key, StoredKind kind, Bytes bytes) const {
        const std::uint32_t checksum = crc32(bytes);
        StoredFile file = patches_ && destination_.old_file(key, kind) == bytes
                              ? StoredFile{.key = key, .kind = kind, .is_kept = true}
                              : destination_.put(key, kind, std::move(bytes));
        file.checksum = checksum;
        return file;
    }

    void put_tile(EncodedTile tile, CoverageByTile& coverage,
                  std::vector<StoredFile>& files) const {
        files.push_back(put(tile.key, StoredKind::tile, std::move(tile.file)));
        if (tile.coverage) {
            coverage.emplace(tile.key, std::move(*tile.coverage));
        }
    }

    void put_coverage(const TileKey& key, const CoverageByTile& coverage,
                      std::vector<StoredFile>& files) const {
        if (!coverage.empty()) {
            files.push_back(put(key, StoredKind::coverage, encode_coverage(key, coverage)));
        }
    }

    std::shared_ptr<const Checkpoint> load(const TileKey& part) const {
        const auto load_saved = [&] {
            std::optional<Checkpoint> saved = saved_checkpoint(part);
            return saved ? std::make_shared<const Checkpoint>(std::move(*saved)) : nullptr;
        };
        auto checkpoint =
            unchanged_.contains(part) ? cached_record(part) : saved_.get(part, load_saved);
        if (!checkpoint) {
            throw Error(checkpoint_path(part), ": has gone missing; run again with `RESUME=YES`");
        }
        return checkpoint;
    }

    /// Makes the tiles above the parts. Returns their files, and takes note of everything.
    std::vector<StoredFile> write_top(Inventory& inventory, UpdateIndex& index,
                                      std::map<TileKey, std::uint32_t>& checksums) const {
        TileMaker::TopWork work;
        work.top_of = [&](const TileKey& part) {
            const std::shared_ptr<const Checkpoint> checkpoint = load(part);
            if (checksums.emplace(part, checkpoint->source_checksum).second) {
                inventory.add(checkpoint->files);
                inventory.has_water = inventory.has_water || checkpoint->has_water;
                inventory.result.errors.add(checkpoint->errors);
                index.stamps[part] = run_.index ? maker_.stamp_of(part) : 0;
            }
            return checkpoint->top;
        };
        work.is_unchanged = [&](const TileKey& key, std::uint32_t checksum) {
            const bool is_same = run_.old_index && run_.old_index->settings == index.settings &&
                                 run_.old_index->top.contains(key) &&
                                 run_.old_index->top.at(key).checksum == checksum;
            index.top[key] = is_same ? run_.old_index->top.at(key) : UpdateIndex::TopTile{checksum};
            return is_same;
        };
        work.emit = [&](EncodedTile tile) {
            const TileKey key = tile.key;
            inventory.result.errors.add(tile.errors);
            CoverageByTile coverage;
            put_tile(std::move(tile), coverage, index.top[key].files);
            put_coverage(key, coverage, index.top[key].files);
        };
        maker_.make_top(work);
        std::optional<Bytes> record = run_.index ? std::optional(index.encode()) : std::nullopt;
        std::vector<StoredFile> upper;
        for (auto& [key, tile] : index.top) {
            std::ranges::move(tile.files, std::back_inserter(upper));
        }
        if (record) {
            upper.push_back(put(UpdateIndex::key, StoredKind::record, std::move(*record)));
        }
        inventory.add(upper);
        return upper;
    }

    TileResult finish() const {
        Inventory inventory;
        UpdateIndex index = run_.index.value_or(UpdateIndex());
        std::map<TileKey, std::uint32_t> checksums;
        const std::vector<StoredFile> upper = write_top(inventory, index, checksums);
        Manifest manifest = inventory.describe(maker_, run_.manifest);
        manifest.checksum = checksum_from(checksums);
        inventory.result.deepest_level = int(manifest.available.size()) - 1;
        if (settings_.deepest_level > 0 && manifest.available.size() == 1) {
            destination_.discard();
            throw Error("has no height on any post of level ", settings_.deepest_level,
                        ": it is all nodata, off the tiling, or too small for that `MAXZOOM`");
        }
        std::vector<StoredFile> removed;
        if (run_.old_index) {
            const Manifest old = destination_.finished_tileset().value_or(Manifest());
            add_missing(old.available, manifest.available, StoredKind::tile, removed);
            inventory.result.tiles_removed = std::ssize(removed);
            add_missing(old.coverage, manifest.coverage, StoredKind::coverage, removed);
            for (const auto& [part, stamp] : run_.old_index->stamps) {
                removed.insert(removed.end(), index.stamps.contains(part) ? 0 : 1,
                               {part, StoredKind::record});
            }
        }
        const auto for_each_file = [&](const Destination::VisitFile& visit) {
            const auto visit_new = [&](const StoredFile& file) {
                if (!file.is_kept) {
                    visit(file);
                } else if (!patches_) {
                    visit(destination_.put(file.key, file.kind,
                                           destination_.old_file(file.key, file.kind).value()));
                }
            };
            std::ranges::for_each(upper, visit_new);
            for (const TileKey& part : parts_) {
                if (!patches_ || !unchanged_.contains(part)) {
                    std::ranges::for_each(load(part)->files, visit_new);
                }
            }
        };
        // This is the last chance to cancel before an old tileset is changed.
        context_.progress.report(0.99);
        const std::string layer_json = write_manifest(manifest, settings_.fill_m.value_or(0));
        patches_ ? destination_.patch(manifest, layer_json, for_each_file, removed)
                 : destination_.publish(manifest, layer_json, for_each_file);
        if (settings_.gzip && !destination_.expects_gzip()) {
            context_.warn(
                "The tiles are gzipped: Cesium can read them only if the server sends "
                "\"Content-Encoding: gzip\" with each .terrain file");
        }
        return inventory.result;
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
    const bool patches_ = run_.old_index && destination_.can_patch();
    std::set<TileKey> unchanged_;  ///< The parts that an update leaves as they are.
    mutable Cache<TileKey, Checkpoint, TileKeyHash> records_{context_.memory_share(1.0 / 16)};
    mutable Cache<TileKey, Checkpoint, TileKeyHash> saved_{context_.memory_share(1.0 / 16)};
};

}  // namespace

TileResult write_tiles(const TileMaker& maker, const WriteRun& run, Destination& destination,
                       const FileSystem& files, const Context& context) {
    assert(run.shard.index < run.shard.count);
    return TilesetWriter(maker, run, destination, files, context).write();
}

}  // namespace cesium_terrain
