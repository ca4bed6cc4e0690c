#include "gdal_driver/inputs/rasters/sheet_field.hpp"

#include <iomanip>

#include "core/base/error.hpp"
#include "gdal_driver/inputs/rasters/band_posts.hpp"

namespace cesium_terrain {
namespace {

constexpr int lattice_side = 1 << 30;

/// Files write the same pixel size with different last digits.
double rounded(double value) {
    return parse_number(concat(std::setprecision(12), value)).value_or(value);
}

}  // namespace

std::optional<LatticePlace> LatticePlace::of(const MapGrid& grid) {
    constexpr double phases = 4096;
    const Vec2 step(rounded(grid.transform[1]), rounded(grid.transform[5]));
    const Vec2 corner = glm::round(grid.origin() / step * phases) / phases;
    const Vec2 whole = glm::floor(corner);
    const Vec2 reach = glm::max(glm::abs(whole), glm::abs(whole + Vec2(grid.width, grid.height)));
    const double turn = grid.pixels_per_turn();
    const double width_m =
        std::max(grid.width * step.x, -grid.height * step.y) * grid.crs.GetLinearUnits();
    const bool is_local =
        turn > 0 ? reach.x < turn / 2 + 1.5 && grid.width < turn / 4 : width_m < earth_radius_m / 2;
    if (grid.transform[2] != 0 || grid.transform[4] != 0 || step.x <= 0 || step.y >= 0 ||
        !is_local || !(std::max(reach.x, reach.y) < lattice_side / 4.0)) {
        return std::nullopt;
    }
    const Vec2 origin = (corner - whole - lattice_side / 2.0) * step;
    return LatticePlace{
        {grid.crs, {origin.x, step.x, 0, origin.y, 0, step.y}, lattice_side, lattice_side},
        glm::ivec2(whole) + lattice_side / 2};
}

SheetField::SheetField(const MapGrid& lattice, const MapGrid& scene, std::span<const Sheet> sheets,
                       const OpenSheets& files)
    : GriddedField(lattice, scene), sheets_(sheets), files_(files) {
    std::vector<Box> boxes;
    for (const Sheet& sheet : sheets) {
        boxes.push_back({Vec3(sheet.first, 0), Vec3(sheet.first + sheet.size, 0)});
    }
    boxes_ = BoxTree(boxes, Workers(1));
}

std::vector<std::uint32_t> SheetField::sheets_in(const Box& pixels) const {
    std::vector<std::uint32_t> found;
    boxes_.search([&](const Box& box) { return box.overlaps_in_plan(pixels); },
                  [&](std::uint32_t sheet, const Box&) { found.push_back(sheet); });
    std::ranges::sort(found);
    return found;
}

std::optional<double> SheetField::pixels_per_post_in(const Box& pixels) const {
    const auto may_have_data = [&](std::uint32_t index) {
        // Only a large sheet is worth opening to learn of its gaps.
        const Sheet& sheet = sheets_[index];
        if (double(sheet.size.x) * sheet.size.y < 1 << 22) {
            return true;
        }
        const auto open = files_.get(sheet);
        const std::lock_guard lock(open->mutex);
        return open->sources.may_have_data(
            {pixels.low - Vec3(sheet.first, 0), pixels.high - Vec3(sheet.first, 0)});
    };
    return std::ranges::any_of(sheets_in(pixels), may_have_data) ? std::optional(1.0)
                                                                 : std::nullopt;
}

void SheetField::read_inside(int /*band*/, glm::ivec2 shrunk_size, glm::ivec2 first,
                             GridView<float> posts) const {
    const Vec2 step = Vec2(size()) / Vec2(shrunk_size);
    const glm::ivec2 end = first + glm::ivec2(posts.width, posts.height);
    const bool is_shrunk = shrunk_size != size();
    Grid<Vec2> totals(is_shrunk ? posts.width : 0, posts.height, Vec2(0));
    posts.fill(no_value);
    bool is_first = true;
    for (const std::uint32_t index :
         sheets_in({Vec3(Vec2(first) * step + 0.5, 0), Vec3(Vec2(end) * step - 0.5, 0)})) {
        const Sheet& sheet = sheets_[index];
        const auto open = files_.get(sheet);
        std::unique_lock lock(open->mutex);
        GDALRasterBand& band = *open->dataset->GetRasterBand(1);
        if (is_shrunk) {
            add_averages(band, {Vec2(first) * step - Vec2(sheet.first), step}, sheet.unit_m,
                         &open->sources, totals.view());
            continue;
        }
        const glm::ivec2 low = glm::max(first, sheet.first);
        const glm::ivec2 count = glm::min(end, sheet.first + sheet.size) - low;
        const GridView<float> shared =
            posts.part(low.x - first.x, low.y - first.y, count.x, count.y);
        auto later = Grid<float>::unfilled(is_first ? 0 : count.x, count.y);
        const GridView<float> own = std::exchange(is_first, false) ? shared : later.view();
        const BandUnits units = read_posts(
            band, {sheet.size, low - sheet.first, GRIORA_NearestNeighbour, &open->sources},
            sheet.unit_m, own);
        lock.unlock();
        units.apply(own);
        for (int y = 0; y < count.y && later.size() > 0; ++y) {
            std::transform(own.row(y), own.row(y) + count.x, shared.row(y), shared.row(y),
                           [](float over, float under) { return std::isnan(over) ? under : over; });
        }
    }
    if (is_shrunk) {
        finish_averages(totals, posts);
    }
}

}  // namespace cesium_terrain
