#include "core/tiler/check/check_layers.hpp"

#include <set>

#include "core/formats/mesh_codec.hpp"
#include "core/stores/indexed_source.hpp"
#include "core/tiler/check/inspection.hpp"

namespace cesium_terrain {
namespace {

constexpr std::int64_t most_tiles_on_a_server = 1'000'000;
constexpr std::int64_t most_listed_tiles = 50'000'000;

using enum Border::Side;

std::string name_in(const Manifest& manifest, const TileKey& key) {
    const TileNumbers numbers = TileNumbers::of(key, manifest.row_order);
    return concat(*numbers.z, '/', *numbers.x, '/', *numbers.y);
}

bool lists_tiles(const TileLayer& layer) {
    // Only our own writer lists RGB tiles. For others, the list is a guess from their bounds.
    return layer.has_manifest &&
           (!layer.manifest.format.codec->is_rgb || !layer.manifest.checksum.empty()) &&
           (!layer.manifest.available.empty() || layer.manifest.metadata_interval > 0);
}

/// The deepest level that Cesium asks for: the largest "maxzoom" of a stack. There is no limit if a
/// layer has none, or if nothing lists the tiles.
int deepest_requested_level(const std::vector<TileLayer>& layers) {
    int deepest = 0;
    for (const TileLayer& layer : layers) {
        const Manifest& manifest = layer.manifest;
        const bool has_limit =
            manifest.has_max_zoom && manifest.format.codec->manifest_format != nullptr;
        deepest = std::max(deepest, has_limit ? manifest.max_zoom : max_level);
    }
    return lists_tiles(layers.front()) ? deepest : max_level;
}

void advise(Report& report, const LayerFacts& facts) {
    report.advise([&](Problem problem) { return advice_on(problem, facts); });
}

class LayerCheck {
public:
    LayerCheck(const CheckedTileset& tileset, const TileLayer& layer, Report& report,
               const Context& context)
        : layer_(layer),
          report_(report),
          context_(context),
          facts_{tileset, layer},
          workers_(layer.store->can_list() ? context.threads
                                           : std::make_shared<Workers>(tileset.options.connections,
                                                                       Workers::Load::waiting)) {}

    /// Returns the tiles that are there.
    std::set<TileKey> check_tiles(const std::function<void(double)>& report_progress) {
        const std::vector<TileKey> keys = expected_tiles();
        constexpr std::size_t batch_size = 512;
        for (std::size_t first = 0; first < keys.size(); first += batch_size) {
            report_progress(double(first) / double(keys.size()));
            std::vector<Inspection> batch(std::min(batch_size, keys.size() - first));
            workers_->for_each(batch.size(),
                               [&](std::size_t i) { batch[i] = inspect(layer_, keys[first + i]); });
            for (std::size_t i = 0; i < batch.size(); ++i) {
                record(keys[first + i], std::move(batch[i]));
            }
        }
        check_child_masks();
        advise(report_, facts_);
        return present_;
    }

private:
    std::string name(const TileKey& key) const { return name_in(manifest_, key); }
    bool has_list() const { return lists_tiles(layer_); }

    bool is_listed(const TileKey& key) const {
        return key.level < std::ssize(listed_) && listed_[key.level].contains(key.x, key.y);
    }

    /// Those that are listed or on disk, and the roots: by level, column and row.
    std::vector<TileKey> expected_tiles() {
        listed_ = layer_.has_manifest || manifest_.format.codec->is_rgb ? manifest_.available
                                                                        : std::vector<TileRegion>();
        const bool can_list = layer_.store->can_list();
        const std::int64_t most = can_list ? most_listed_tiles : most_tiles_on_a_server;
        if (listed_.empty() && (manifest_.metadata_interval > 0 || !can_list)) {
            try {
                listed_ = IndexedSource(layer_.store, manifest_, context_).discover(most).levels;
            } catch (const Error& error) {
                report_.add(Problem::damaged, {"the way down from the roots", error.what()});
            }
        }
        if (manifest_.format.codec->is_mesh && !has_list()) {
            report_.add(Problem::no_availability, {layer_.name, ""});
        }
        std::vector<TileKey> keys = layer_.store->all_tiles();
        std::int64_t count = 0;
        for (int level = 0; level < std::ssize(listed_); ++level) {
            count += listed_[level].tile_count();
            if (count > most) {
                throw Error(layer_.name, ": lists more than the ", most,
                            " tiles that can be checked there");
            }
            const std::vector<TileKey> more = listed_[level].keys(level, most);
            keys.insert(keys.end(), more.begin(), more.end());
        }
        for (std::int64_t x = 0; x < manifest_.tiling.columns(0); ++x) {
            keys.push_back({0, x, 0});
        }
        std::ranges::sort(keys);
        keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
        return keys;
    }

    void record(const TileKey& key, Inspection found) {
        if (!found.is_present) {
            if (has_list() && is_listed(key) && key.level > 0) {
                report_.add(Problem::listed_but_absent, {name(key), ""});
            }
            return;
        }
        report_.count_tile();
        present_.insert(key);
        if (has_list() && !is_listed(key) && key.level > 0) {
            report_.add(Problem::present_but_unlisted, {name(key), ""});
        }
        if (!found.other_format.empty()) {
            facts_.other_format = found.other_format;
            report_.add(Problem::wrong_format, {name(key), found.other_format});
            return;
        }
        if (!found.damage.empty()) {
            report_.add(Problem::damaged, {name(key), found.damage});
            return;
        }
        ++facts_.sound_tiles;
        if (found.is_gzipped && !layer_.kind->expects_gzip) {
            ++facts_.gzipped_tiles;
            report_.add(
                layer_.store->can_list() ? Problem::gzip_needs_header : Problem::undeclared_gzip,
                {name(key), ""});
        }
        if (!found.culling.sphere.empty()) {
            facts_.true_grid = found.true_grid;
            report_.add(Problem::wrong_sphere, {name(key), found.culling.sphere});
        }
        if (!found.culling.horizon_point.empty()) {
            report_.add(Problem::wrong_horizon_point, {name(key), found.culling.horizon_point});
        }
        if (found.fill_m && manifest_.coverage.empty()) {
            report_.add(Problem::suspected_fill, {name(key), concat("at ", *found.fill_m, " m")});
        }
        if (found.child_mask) {
            child_masks_.emplace_back(key, *found.child_mask);
        }
        recent_.erase(recent_.begin(), recent_.lower_bound({key.level, key.x - 1, key.y}));
        check_seam(key, found, west, {key.level, key.x - 1, key.y});
        check_seam(key, found, north, {key.level, key.x, key.y - 1});
        recent_.emplace(key, std::move(found));
    }

    void check_seam(const TileKey& key, const Inspection& own, Border::Side side,
                    const TileKey& neighbour) {
        const auto other = recent_.find(neighbour);
        if (other == recent_.end()) {
            return;
        }
        const std::vector<float>& ours = own.edges[side];
        const std::vector<float>& theirs = other->second.edges[Border::opposite(side)];
        double gap_m = 0;
        double along = 0;
        for (std::size_t i = 0; i < ours.size(); ++i) {
            if (std::abs(ours[i] - theirs[i]) > gap_m) {
                gap_m = std::abs(ours[i] - theirs[i]);
                along = double(i) / double(ours.size() - 1);
            }
        }
        // Two tiles may round a height to neighbouring steps.
        const Codec& codec = *manifest_.format.codec;
        const double rounding_m = 0.01 + codec.step_m(2.0 * (own.range_m + other->second.range_m));
        if (gap_m <= rounding_m) {
            return;
        }
        const Tiling& tiling = manifest_.tiling;
        const double tiles = tiles_per_root(key.level);
        const auto rounded = [](double value, double scale) {
            return std::round(value * scale) / scale;
        };
        const std::string detail = concat(
            rounded(gap_m, 100), " m against ", name(neighbour), " at longitude ",
            rounded(tiling.lon_deg((double(key.x) + (side == north ? along : 0)) / tiles), 1e6),
            ", latitude ",
            rounded(tiling.lat_deg((double(key.y) + (side == west ? along : 0)) / tiles), 1e6));
        const bool is_small = codec.is_mesh && gap_m < cesium_error_m(tiling, key.level);
        report_.add(is_small ? Problem::small_crack : Problem::crack, {name(key), detail, gap_m});
    }

    void check_child_masks() {
        for (const auto& [key, mask] : child_masks_) {
            for (int bit = 0; bit < 4; ++bit) {
                const bool is_named = (mask >> bit & 1) != 0;
                if (is_named != present_.contains(key.child(bit))) {
                    report_.add(has_list() ? Problem::unused_child_mask : Problem::wrong_child_mask,
                                {name(key), concat(is_named ? "names the absent " : "leaves out ",
                                                   name(key.child(bit)))});
                }
            }
        }
    }

    const TileLayer& layer_;
    const Manifest& manifest_ = layer_.manifest;
    Report& report_;
    const Context& context_;
    LayerFacts facts_;
    std::shared_ptr<const Workers> workers_;
    std::vector<TileRegion> listed_;
    std::set<TileKey> present_;
    std::vector<std::pair<TileKey, std::uint8_t>> child_masks_;
    std::map<TileKey, Inspection> recent_;  ///< The tiles that later ones may border on.
};

}  // namespace

Report check_layers(const CheckedTileset& tileset, const Context& context) {
    Report report;
    const std::vector<TileLayer> layers = tileset.open(tileset.options);
    std::set<TileKey> present;
    for (const TileLayer& layer : layers) {
        present.merge(LayerCheck(tileset, layer, report, context).check_tiles([&](double done) {
            context.progress.report((double(&layer - layers.data()) + done) /
                                    double(layers.size()));
        }));
    }
    const bool is_for_cesium = !layers.front().manifest.format.codec->is_rgb;
    const auto name_of = [&](const TileKey& key) { return name_in(layers.front().manifest, key); };
    for (std::int64_t x = 0; x < layers.front().manifest.tiling.columns(0); ++x) {
        if (!present.contains({0, x, 0}) && is_for_cesium) {
            report.add(Problem::missing_root, {name_of({0, x, 0}), ""});
        }
    }
    if (is_for_cesium && !layers.front().manifest.tiling.is_geographic() &&
        layers.front().store->can_list()) {
        StoreOptions wider = tileset.options;
        wider.projection = Projection::geographic;
        for (const TileKey& key : tileset.open(wider).front().store->all_tiles()) {
            if (key.level > 0 && key.x >= layers.front().manifest.tiling.columns(key.level)) {
                report.add(Problem::outside_grid, {name_of(key), ""});
            }
        }
    }
    const int deepest_requested = deepest_requested_level(layers);
    LayerFacts facts{tileset, layers.front()};
    for (const TileKey& key : present) {
        facts.deepest_level = std::max(facts.deepest_level, key.level);
        if (key.level > deepest_requested) {
            report.add(Problem::past_max_zoom, {name_of(key), ""});
        }
        if (is_for_cesium && key.level > 1 && !present.contains(key.parent())) {
            report.add(Problem::missing_parent, {name_of(key), "lacks " + name_of(key.parent())});
        }
    }
    advise(report, facts);
    context.progress.allows(1);
    return report;
}

}  // namespace cesium_terrain
