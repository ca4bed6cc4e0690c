#include "gdal_driver/jobs/tile/dem_sources.hpp"

#include <bit>

#include "core/tiler/checkpoint.hpp"
#include "core/tiler/foreign_fill.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"

namespace cesium_terrain {
namespace {

/// Pixels that differ by less than a few per cent are equally fine.
int fineness_of(const Dem& dem) {
    return int(std::lround(-16 * std::log2(dem.extent.pixel_m)));
}

Box box_in_degrees(const Dem& dem) {
    const LonLatBox& b = dem.extent.bounds;
    const bool crosses = b.west_deg > b.east_deg;
    return {{crosses ? -180 : b.west_deg, b.south_deg, 0},
            {crosses ? 180 : b.east_deg, b.north_deg, 0}};
}

/// Sheets of one survey overlap by a few pixels at most.
bool covers(const Dem& later, const Dem& earlier) {
    constexpr int widest_border = 16;
    if (later.lattice.empty() || later.lattice != earlier.lattice) {
        return true;
    }
    const Sheet& a = later.sheet;
    const Sheet& b = earlier.sheet;
    const glm::ivec2 shared =
        glm::min(a.first + a.size, b.first + b.size) - glm::max(a.first, b.first);
    return glm::all(
        glm::greaterThan(shared, glm::min(glm::min(a.size, b.size) / 2, widest_border)));
}

/// For each DEM, how many earlier ones that are as fine lie under it, one upon another.
std::vector<int> strata_of(const std::vector<Dem>& dems, const Workers& workers) {
    std::vector<Box> boxes(dems.size());
    std::ranges::transform(dems, boxes.begin(), box_in_degrees);
    const BoxTree tree(boxes, workers);
    std::vector<int> strata(dems.size());
    for (std::size_t i = 0; i < dems.size(); ++i) {
        tree.search([&](const Box& box) { return box.overlaps_in_plan(boxes[i]); },
                    [&](std::uint32_t other, const Box&) {
                        if (other < i && fineness_of(dems[other]) == fineness_of(dems[i]) &&
                            covers(dems[i], dems[other])) {
                            strata[i] = std::max(strata[i], strata[other] + 1);
                        }
                    });
    }
    return strata;
}

}  // namespace

/// What it takes to read a source. It is made when it is needed, and may hold a file open.
struct DemSources::Fields {
    std::unique_ptr<VrtSources> vrt_sources;
    std::unique_ptr<HeightField> field;
    std::unique_ptr<SharedMapping> to_posts;

    static std::size_t memory_bytes() { return 1 << 20; }  ///< It only counts them.
};

class DemSources::Source final : public MosaicSource {
public:
    explicit Source(const DemSources& owner) : owner_(owner) {}

    bool may_have_data(const SampleWindow& area) const override {
        return fields()->field->post_spacing_in(area).has_value();
    }

    PostGrid heights_m(const SampleWindow& posts) const override {
        SampleWindow window = posts;
        window.origin += owner_.is_for_rgb_ ? 0.5 : 0.0;
        // Brought to sea level, a Cesium tileset's fill would be a trench or a plateau.
        const int margin = owner_.is_for_rgb_ && first().may_have_fill ? fill_margin : 0;
        auto found_m = PostGrid::unfilled(window.width + 2 * margin, window.height + 2 * margin);
        fields()->field->heights_on(
            window.part(-margin, -margin, found_m.width(), found_m.height()), found_m.view());
        if (margin > 0) {
            found_m = without_fill(found_m);
        }
        if (!owner_.is_for_rgb_) {
            shift_posts(first().heights.datum.get(), owner_.tiling_, level, window, found_m.view());
        } else if (first().heights.is_above_ellipsoid()) {
            shift_posts(owner_.geoid_.get(), owner_.tiling_, level, window, found_m.view(), -1);
        }
        if (const auto offset_m = float(first().offset_m); offset_m != 0) {
            std::ranges::for_each(found_m, [offset_m](float& height_m) { height_m += offset_m; });
        }
        return found_m;
    }

    std::vector<SourcePixel> pixels_on(const TileKey& key) const override {
        const auto open = fields();
        const Vec2 corner = Vec2(key.x, key.y) * double(tile_cells);
        const SourceWindow window =
            open->field->source_window({corner, Vec2(1), tile_cells, tile_cells});
        if (!window.first_post || window.node_spacing == 1 || window.bands.empty()) {
            return {};
        }
        // Pixels are placed between nodes whose numbers do not depend on the tile.
        const double pixel_deg = first().extent.pixel_m / earth_radius_m / radians_per_degree;
        const int bits = std::bit_width(unsigned(
                             std::clamp(VerticalDatum::coarse_step_deg / pixel_deg, 1.0, 16.0))) -
                         1;
        const Grid<float>& heights_m = window.bands.front();
        const glm::ivec2 first_node = *window.first_post >> bits;
        const glm::ivec2 last =
            *window.first_post + glm::ivec2(heights_m.width(), heights_m.height()) - 1;
        const glm::ivec2 count = (last >> bits) + 2 - first_node;
        const Grid<Vec3> nodes = place_nodes(
            *open, {Vec2(first_node << bits) + 0.5, Vec2(1 << bits), count.x, count.y}, corner);
        const glm::ivec2 skipped = *window.first_post - (first_node << bits);
        const double step = 1.0 / (1 << bits);

        std::vector<SourcePixel> pixels(heights_m.size());
        std::size_t kept = 0;
        std::vector<Vec3> row(count.x);
        for (int y = 0; y < heights_m.height(); ++y) {
            const Vec3* const above = nodes.row((skipped.y + y) >> bits);
            const double down = ((skipped.y + y) & ((1 << bits) - 1)) * step;
            std::transform(above, above + count.x, above + count.x, row.begin(),
                           [down](const Vec3& a, const Vec3& b) { return a + (b - a) * down; });
            for (int x = 0; x < heights_m.width(); ++x) {
                const Vec3* const left = &row[(skipped.x + x) >> bits];
                const Vec3 place =
                    left[0] + (left[1] - left[0]) * (((skipped.x + x) & ((1 << bits) - 1)) * step);
                // Beside this number, a float rounds a place alike on both sides of a border.
                constexpr double shift = 160;
                const SourcePixel pixel(float(place.x + shift) - float(shift),
                                        float(place.y + shift) - float(shift),
                                        heights_m.at(x, y) + float(place.z));
                pixels[kept] = pixel;
                kept += int(std::min(pixel.x, pixel.y) >= -border_reach) &
                        int(std::max(pixel.x, pixel.y) <= tile_cells + border_reach) &
                        int(!std::isnan(pixel.z + pixel.y));
            }
        }
        pixels.resize(kept);
        return pixels;
    }

    std::vector<const Dem*> dems;
    std::vector<cesium_terrain::Sheet> files;

private:
    const Dem& first() const { return *dems.front(); }

    /// Each node's place in cells from the tile's corner, and the metres to add to heights there.
    Grid<Vec3> place_nodes(const Fields& open, const SampleWindow& nodes, Vec2 corner) const {
        const Tiling& tiling = owner_.tiling_;
        const double posts_per_root = tiles_per_root(level) * tile_cells;
        Grid<Vec2> places = nodes.places();
        open.to_posts->apply(std::span(places.data(), places.size()));
        std::vector<double> lons;
        std::vector<double> lats;
        for (Vec2& place : places) {
            place.x = turned_towards(place.x, corner.x, posts_per_root * tiling.east_edge());
            lons.push_back(std::remainder(tiling.lon_deg(place.x / posts_per_root), 360));
            lats.push_back(std::clamp(tiling.lat_deg(place.y / posts_per_root), -90.0, 90.0));
        }
        const auto& datum = first().heights.datum;
        const std::vector<double> datum_m =
            datum ? datum->offsets_m(lons, lats) : std::vector<double>(lons.size());
        auto placed = Grid<Vec3>::unfilled(nodes.width, nodes.height);
        std::ranges::transform(places, datum_m, placed.begin(), [&](Vec2 place, double above_m) {
            return Vec3(place - corner, above_m + first().offset_m);
        });
        return placed;
    }

    std::shared_ptr<const Fields> fields() const {
        return owner_.fields_.get(this, [this] {
            auto made = std::make_shared<Fields>();
            const MapGrid posts = level_grid(owner_.tiling_, level, tile_cells);
            if (first().lattice.empty()) {
                const std::shared_ptr<GDALDataset> dataset = files.front().open();
                made->vrt_sources = std::make_unique<VrtSources>(*dataset);
                made->field = std::make_unique<RasterField>(
                    dataset, posts,
                    RasterReading{.unit = files.front().unit_m,
                                  .shrinking = GRIORA_Average,
                                  .sources = made->vrt_sources.get()});
                made->to_posts = std::make_unique<SharedMapping>(MapGrid::of(*dataset), posts);
                return made;
            }
            const auto open = owner_.files_.get(files.front());
            const std::lock_guard lock(open->mutex);
            const MapGrid lattice = LatticePlace::of(MapGrid::of(*open->dataset)).value().lattice;
            made->field = std::make_unique<SheetField>(lattice, posts, files, owner_.files_);
            made->to_posts = std::make_unique<SharedMapping>(lattice, posts);
            return made;
        });
    }

    const DemSources& owner_;
};

DemSources::DemSources(std::vector<Dem> dems, const TileSettings& settings,
                       std::optional<int> deepest_level, const Workers& workers)
    : dems_(std::move(dems)),
      tiling_(settings.tiling),
      is_for_rgb_(settings.codec->is_rgb),
      fields_(64 * Fields::memory_bytes(), CacheBound::own) {
    const int extra = settings.extra_levels();
    if (is_for_rgb_ && std::ranges::any_of(dems_, [](const Dem& dem) {
            return dem.heights.is_above_ellipsoid();
        })) {
        geoid_ = std::make_shared<VerticalDatum>("EGM96");
    }
    const std::vector<int> strata = strata_of(dems_, workers);
    // The key puts finer sources on top, and then those that cover others.
    std::map<std::tuple<int, int, int, std::string>, std::unique_ptr<Source>> by_key;
    int finest = 0;
    for (std::size_t i = 0; i < dems_.size(); ++i) {
        const Dem& dem = dems_[i];
        auto& source = by_key[{fineness_of(dem), strata[i], dem.given_level.value_or(-1),
                               concat(dem.lattice.empty() ? dem.reading + dem.name : dem.lattice,
                                      is_for_rgb_ && dem.heights.is_above_ellipsoid() ? "+" : "")}];
        source = source ? std::move(source) : std::make_unique<Source>(*this);
        source->dems.push_back(&dem);
        source->files.push_back(dem.sheet);
        const int own = dem.given_level ? *dem.given_level + extra : dem.extent.level;
        source->level = std::max({source->level, std::min(own, deepest_written_level), extra});
        finest = std::max(finest, source->level);
    }
    for (auto& [key, source] : by_key) {
        const int deepest =
            deepest_level ? std::min(*deepest_level + extra, deepest_written_level) : finest;
        source->level = std::min(source->level + std::max(0, deepest - finest), deepest);
        for (const Dem* dem : source->dems) {
            const std::string stamp = concat(dem->reading, ' ', dem->file_stamp, ' ', source->level,
                                             ' ', std::get<1>(key));
            source->sheets.push_back({dem->extent.bounds, checksum_of(stamp)});
        }
        sources_.push_back(std::move(source));
    }
    std::ranges::stable_sort(sources_, {}, [](const auto& source) { return source->level; });
    std::ranges::transform(sources_, std::back_inserter(in_order_), &std::unique_ptr<Source>::get);
}

DemSources::~DemSources() = default;

const std::vector<const Dem*>& DemSources::dems_of(std::size_t source) const {
    return sources_[source]->dems;
}

}  // namespace cesium_terrain
