#include "gdal_driver/jobs/scene/grid_choice.hpp"

#include "core/base/error.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"

namespace cesium_terrain {
namespace {

/// Brings places on both sides of the antimeridian together, if that halves their span.
void gather_on_one_turn(std::vector<Vec2>& places, double turn) {
    const Box box = turn > 0 ? box_of(places) : Box();
    if (box.empty() || box.size().x <= turn / 2) {
        return;
    }
    std::vector<Vec2> turned = places;
    for (Vec2& place : turned) {
        place.x = turned_towards(place.x, box.high.x, turn);
    }
    if (box_of(turned).size().x < box.size().x / 2) {
        places = std::move(turned);
    }
}

Box box_in(const MapGrid& target, const MapGrid& grid) {
    std::vector<Vec2> points = grid.spread();
    GridMapping(grid, target).apply(points);
    if (grid.pixels_per_turn() == 0) {
        gather_on_one_turn(points, target.pixels_per_turn());
    }
    return box_of(points);
}

std::string describe(const Box& box, const OGRSpatialReference& crs) {
    return concat(box.low.x, ", ", box.low.y, " to ", box.high.x, ", ", box.high.y, " in ",
                  crs.IsEmpty() ? "no CRS" : crs.GetName());
}

/// Two opposite corners of each building that is on the terrain, in its layer's coordinates.
LargeVector<Vec2> corners_on_terrain(const BuildingLayer& layer,
                                     const std::optional<MapGrid>& terrain,
                                     const Workers& workers) {
    const bool has_crs = !layer.coordinates.crs.IsEmpty();
    if (!has_crs && (!terrain || !terrain->crs.IsEmpty())) {
        const char* code = terrain ? terrain->crs.GetAuthorityCode(nullptr) : nullptr;
        throw Error("has no CRS; name it with `BUILDINGS_CRS`, such as EPSG:",
                    code != nullptr ? concat(code, ", which is the terrain's") : "7415");
    }
    if (has_crs && terrain && terrain->crs.IsEmpty()) {
        throw Error(
            "has a CRS, but the terrain has none; assign it one with gdal_translate -a_srs");
    }
    std::vector<std::size_t> starts = {0};
    starts.reserve(layer.batches.size() + 1);
    for (const BuildingBatch& batch : layer.batches) {
        starts.push_back(starts.back() + 2 * batch.buildings().size());
    }
    LargeVector<Vec2> corners(starts.back());
    workers.for_each(layer.batches.size(), [&](std::size_t batch) {
        for (std::size_t i = 0; i < layer.batches[batch].buildings().size(); ++i) {
            const Box box = layer.batches[batch].box_of(i);
            corners[starts[batch] + 2 * i] = box.low;
            corners[starts[batch] + 2 * i + 1] = box.high;
        }
    });
    if (!terrain && layer.coordinates.crs.IsGeographic() != 0) {
        if (const Box own = box_of(corners);
            !own.empty() && std::min(std::abs(own.low.y), std::abs(own.high.y)) > 100) {
            throw Error("spans ", describe(own, layer.coordinates.crs), ", which are no degrees; ",
                        "name its CRS with `BUILDINGS_CRS`");
        }
    }
    if (!terrain || corners.empty()) {
        return corners;
    }
    LargeVector<Vec2> pixels = corners;
    SharedMapping(layer.coordinates, *terrain).apply(pixels, workers);
    std::size_t kept = 0;
    const double turn = terrain->pixels_per_turn();
    for (std::size_t i = 0; i < corners.size(); i += 2) {
        pixels[i].x = turned_towards(pixels[i].x, terrain->centre_pixel().x, turn);
        pixels[i + 1].x = turned_towards(pixels[i + 1].x, pixels[i].x, turn);
        if (box_of({&pixels[i], 2})
                .overlaps_in_plan({Vec3(0), Vec3(terrain->width, terrain->height, 0)})) {
            corners[kept++] = corners[i];
            corners[kept++] = corners[i + 1];
        }
    }
    corners.resize(kept);
    return corners;
}

std::string describe_miss(const BuildingLayer& layer, const MapGrid& terrain) {
    Box own;
    for (const BuildingBatch& batch : layer.batches) {
        for (std::size_t i = 0; i < batch.buildings().size(); ++i) {
            own.add(batch.box_of(i));
        }
    }
    return own.empty()
               ? ""
               : concat(layer.path, ": misses the terrain: it spans ",
                        describe(own, layer.coordinates.crs), ", and the terrain ",
                        describe(terrain),
                        ". Its x and y may be swapped; if its CRS is wrong, give `BUILDINGS_CRS`");
}

/// `preferred` if its pixels are square on the ground at `place`, which is in it; else UTM.
OGRSpatialReference unsquashed_crs(const OGRSpatialReference& preferred, Vec2 place) {
    if (preferred.IsEmpty() || preferred.IsLocal() != 0) {
        return preferred;
    }
    if (preferred.IsProjected() != 0) {
        const glm::dmat2 m = CrsGeometry(coordinates_of(preferred), North::true_north)
                                 .frame_at(place)
                                 .metres_per_pixel;
        const double x = glm::length(m[0]);
        const double y = glm::length(m[1]);
        if (std::abs(x / y - 1) < 0.02 && std::abs(glm::dot(m[0], m[1])) < 0.02 * x * y) {
            return preferred;
        }
    }
    GridMapping(coordinates_of(preferred), coordinates_of(crs_from_epsg(4326))).apply({&place, 1});
    constexpr int polar_zone = 61;
    const int zone =
        std::abs(place.y) > 84
            ? polar_zone
            : std::clamp(int(std::floor(std::remainder(place.x, 360) / 6)) + 31, 1, 60);
    return crs_from_epsg((place.y >= 0 ? 32600 : 32700) + zone);
}

/// The nearest of 1, 2, 2.5, 4, 5 and 10 times a power of ten.
double round_number(double value) {
    const double power = std::pow(10, std::floor(std::log10(value)));
    constexpr std::array steps = {1.0, 2.0, 2.5, 4.0, 5.0, 10.0};
    const auto off = [&](double step) { return std::abs(std::log(step * power / value)); };
    return power *
           *std::ranges::min_element(steps, [&](double a, double b) { return off(a) < off(b); });
}

/// A pixel's side at which the usual building is legible, in a picture of a handy size.
double legible_resolution(const Box& extent, const std::vector<Vec2>& corners) {
    std::vector<double> sizes;
    for (std::size_t i = 0; i < corners.size(); i += 2) {
        const double size = glm::distance(corners[i], corners[i + 1]);
        sizes.push_back(std::isfinite(size) ? size : 0);
    }
    const auto median = sizes.begin() + std::ssize(sizes) / 2;
    std::nth_element(sizes.begin(), median, sizes.end());
    const double longest = std::max(extent.size().x, extent.size().y);
    return round_number(std::clamp(*median / 32, longest / 5000, longest / 1600));
}

MapGrid north_up(const OGRSpatialReference& crs, const Box& extent, Vec2 resolution) {
    const Vec2 size = glm::ceil(Vec2(extent.size()) / resolution - 1e-6);
    if (!(size.x >= 1 && size.y >= 1)) {
        throw Error("the map has no extent in its CRS");
    }
    if (size.x > 0x1p30 || size.y > 0x1p30 ||
        (size.x == 1 && size.y == 1 && resolution.x > 2 * extent.size().x)) {
        throw Error("a `RESOLUTION` of ", resolution.x, " makes the map ", size.x, " by ", size.y,
                    " pixels; it and `EXTENT` are in the units of ",
                    crs.IsEmpty() ? "the terrain" : crs.GetName(),
                    crs.IsGeographic() != 0 ? ", which are degrees" : "",
                    ", and `CRS` can name another, such as ",
                    crs.IsGeographic() != 0 ? "a UTM zone" : "EPSG:4326");
    }
    return {crs,
            {extent.low.x, resolution.x, 0, extent.high.y, 0, -resolution.y},
            int(size.x),
            int(size.y)};
}

/// Widened to whole pixels from the CRS's origin, so that maps of one resolution line up.
Box on_whole_pixels(const Box& extent, Vec2 pixel) {
    return {Vec3(glm::floor(Vec2(extent.low) / pixel) * pixel, 0),
            Vec3(glm::ceil(Vec2(extent.high) / pixel) * pixel, 0)};
}

/// Room around the buildings, for their setting.
Box frame_around(const std::vector<Vec2>& corners, const OGRSpatialReference& crs) {
    const Box box = box_of(corners);
    const double metre =
        crs.IsGeographic() != 0 ? 1e-5 : 1 / (crs.IsEmpty() ? 1 : crs.GetLinearUnits());
    const double margin = std::max(60 * metre, 0.1 * std::max(box.size().x, box.size().y));
    return {box.low - margin, box.high + margin};
}

/// A grid of so many pixels a side over `extent`.
MapGrid grid_over(const Box& extent, const OGRSpatialReference& crs, int side) {
    const Vec3 pixel = extent.size() / double(side);
    return {crs, {extent.low.x, pixel.x, 0, extent.high.y, 0, -pixel.y}, side, side};
}

/// The coordinates of a layer, and the corners of its buildings in them.
using LayerCorners = std::pair<const MapGrid*, LargeVector<Vec2>>;

/// Without a terrain to miss, a misplaced file shows only in how far it is from the others.
void warn_if_far_apart(const std::vector<LayerCorners>& placed, const Context& context) {
    const MapGrid degrees = coordinates_of(crs_from_epsg(4326));
    std::vector<Vec2> places;
    for (const auto& [coordinates, corners] : placed) {
        if (coordinates->crs.IsEmpty() || coordinates->crs.IsLocal() != 0) {
            return;
        }
        GridMapping(*coordinates, degrees).apply({&places.emplace_back(corners.front()), 1});
    }
    gather_on_one_turn(places, 360);
    if (const Box box = box_of(places); glm::length(Vec2(box.size())) > 3) {
        context.warn("The files of buildings lie far apart, over ", describe(box, degrees.crs),
                     ". One may have the wrong CRS, or a latitude where the longitude belongs, as "
                     "in `MODEL_POSITION=LON,LAT`");
    }
}

MapGrid requested_grid(const GridRequest& request, const std::optional<MapGrid>& terrain,
                       const std::vector<BuildingLayer>& layers, const Context& context) {
    std::vector<LayerCorners> placed;
    std::vector<std::string> misses;
    for (const BuildingLayer& layer : layers) {
        if (auto found = about(
                layer.path, [&] { return corners_on_terrain(layer, terrain, context.workers()); });
            !found.empty()) {
            placed.emplace_back(&layer.coordinates, std::move(found));
        } else if (terrain && layer.has_buildings() &&
                   layer.batches.front().buildings().front().is_proposed) {
            throw Error("the proposal ", describe_miss(layer, *terrain));
        } else if (terrain) {
            misses.push_back(describe_miss(layer, *terrain));
        }
    }
    std::erase(misses, "");
    if (!misses.empty() && placed.empty()) {
        throw Error(misses.front());
    }
    // Some sheets of a country's buildings lie beside any one DEM.
    if (!misses.empty()) {
        context.warn(misses.front(),
                     misses.size() > 1 ? concat(". So do ", misses.size() - 1, " more") : "");
    }
    const auto corners_in = [&](const OGRSpatialReference& crs) {
        std::vector<Vec2> all;
        for (auto [coordinates, corners] : placed) {
            SharedMapping(*coordinates, coordinates_of(crs)).apply(corners, context.workers());
            all.insert(all.end(), corners.begin(), corners.end());
        }
        gather_on_one_turn(all, coordinates_of(crs).pixels_per_turn());
        return all;
    };

    const auto& like = request.like;
    const auto& crs_name = request.crs;
    const auto& resolution = request.resolution;
    const std::optional<MapGrid> base =
        like ? MapGrid::of(*open_dataset(*like, GDAL_OF_RASTER)) : terrain;
    const bool frames_buildings = !like && !placed.empty();
    if (!base && !frames_buildings && !(crs_name && resolution && request.extent)) {
        throw Error(
            "flat ground has no grid of its own; give BUILDINGS, LIKE, or CRS, EXTENT and "
            "RESOLUTION");
    }
    OGRSpatialReference crs = crs_name ? horizontal_part(crs_from_user(*crs_name))
                              : base   ? base->crs
                                       : placed.front().first->crs;
    const std::optional<MapGrid> given_extent =
        request.extent ? std::optional(grid_over(*request.extent, crs, 1)) : std::nullopt;
    if (!frames_buildings && !crs_name && !given_extent && !resolution) {
        return *base;
    }

    if (!terrain && frames_buildings && !given_extent && placed.size() > 1) {
        warn_if_far_apart(placed, context);
    }
    if (frames_buildings && !crs_name) {
        crs = unsquashed_crs(crs, given_extent ? given_extent->to_crs(Vec2(0.5))
                                               : Vec2(box_of(corners_in(crs)).centre()));
    }
    const std::vector<Vec2> corners = frames_buildings ? corners_in(crs) : std::vector<Vec2>();
    Box extent = given_extent       ? box_in(coordinates_of(crs), *given_extent)
                 : frames_buildings ? frame_around(corners, crs)
                                    : box_in(coordinates_of(crs), *base);
    Vec2 pixel(resolution.value_or(0));
    if (!resolution && frames_buildings) {
        pixel = Vec2(legible_resolution(extent, corners));
    } else if (!resolution) {
        // As fine as the base grid is at its middle.
        std::array steps = {base->centre_pixel(), base->centre_pixel() + Vec2(1, 0),
                            base->centre_pixel() + Vec2(0, 1)};
        GridMapping(*base, coordinates_of(crs)).apply(steps);
        pixel = {glm::distance(steps[0], steps[1]), glm::distance(steps[0], steps[2])};
        pixel = crs_name ? Vec2(std::sqrt(pixel.x * pixel.y)) : pixel;
    }
    if (frames_buildings && !given_extent) {
        extent = on_whole_pixels(extent, pixel);
    }
    return north_up(crs, extent, pixel);
}

bool reaches(const MapGrid& a, const MapGrid& b) {
    const Box box = box_in(b, a);
    return !box.empty() &&
           b.on_own_turn(box).overlaps_in_plan({Vec3(0), Vec3(b.width, b.height, 0)});
}

}  // namespace

bool meet(const MapGrid& a, const MapGrid& b) {
    return reaches(a, b) || reaches(b, a);
}

std::string describe(const MapGrid& grid) {
    return describe(box_in(coordinates_of(grid.crs), grid), grid.crs);
}

std::optional<MapReach> reach_of(const SceneRequest& request,
                                 const std::optional<MapGrid>& terrain) {
    const GridRequest& grid = request.grid;
    if (request.buildings.files.empty() || !grid.has_place()) {
        return std::nullopt;
    }
    MapGrid map = grid.like ? MapGrid::of(*open_dataset(*grid.like, GDAL_OF_RASTER))
                            : terrain.value_or(MapGrid());
    if (grid.extent) {
        // In small pixels, since a ground frame is measured across one.
        map = grid_over(*grid.extent,
                        grid.crs ? horizontal_part(crs_from_user(*grid.crs)) : map.crs, 1000);
    }
    const MapProduct& product = *request.product;
    // Grid north and solar time depend on a place that may not be chosen yet.
    const bool has_one_sun = request.has_shadows() && !request.is_animated &&
                             product.sunlight == MapProduct::Sunlight::one_position &&
                             grid.north != North::grid &&
                             !(request.sun.zone && request.sun.zone->is_solar());
    return MapReach{
        .map = map,
        .follows_buildings = !grid.like && !grid.crs && !terrain,
        .may_turn = grid.extent ? !grid.like && !grid.crs : grid.crs.has_value(),
        .has_given_resolution = grid.like || grid.resolution,
        .shows_order =
            product.pixel == MapProduct::Pixel::building_id && !request.buildings.id_field,
        .has_shadows = request.has_shadows(),
        .sun = has_one_sun ? std::optional(request.sun.position(Vec2(0))) : std::nullopt};
}

MapGrid widened_grid(const MapGrid& grid, const Box& pixels, const Solids& buildings,
                     const GridRequest& request) {
    const std::array sides = {grid.to_crs(pixels.low), grid.to_crs(pixels.high)};
    const Box extent = box_of(sides);
    std::vector<Vec2> corners;
    for (const Solid& solid : buildings.buildings()) {
        corners.push_back(grid.to_crs(buildings.box_of(solid).low));
        corners.push_back(grid.to_crs(buildings.box_of(solid).high));
    }
    const Vec2 pixel(request.resolution ? grid.transform[1] : legible_resolution(extent, corners));
    MapGrid wide = north_up(grid.crs, on_whole_pixels(extent, pixel), pixel);
    // A VRT may know nothing of its source's grid but the size, so that must tell the two apart.
    wide.width += wide.width == grid.width && wide.height == grid.height ? 1 : 0;
    return wide;
}

GridRequest measuring_grid(const MapGrid& coordinates, const Box& box,
                           std::optional<double> resolution_m) {
    const OGRSpatialReference crs =
        unsquashed_crs(coordinates.crs, coordinates.to_crs(box.centre()));
    const std::array corners = {coordinates.to_crs(box.low), coordinates.to_crs(box.high)};
    const Box extent = box_in(coordinates_of(crs), grid_over(box_of(corners), coordinates.crs, 1));
    const CrsGeometry geometry(coordinates_of(crs), North::true_north);
    if (!geometry.is_on_globe()) {
        throw Error("the sun needs to know where on Earth the scene is, but its CRS does not say");
    }
    // A CRS whose unit is about a metre keeps round numbers for its pixels.
    const double unit_m = geometry.frame_at(extent.centre()).pixel_size_m();
    const double side_m = std::sqrt(extent.size().x * extent.size().y) * unit_m;
    const double pixel_m = resolution_m.value_or(std::max(0.5, round_number(side_m / 4000)));
    const Vec2 pixel(std::abs(unit_m - 1) < 0.005 ? pixel_m : pixel_m / unit_m);
    return {.crs = to_wkt(crs), .extent = on_whole_pixels(extent, pixel), .resolution = pixel.x};
}

MapGrid grid_of(const GridRequest& whole) {
    return north_up(crs_from_user(*whole.crs), *whole.extent, Vec2(*whole.resolution));
}

MapGrid handy_grid(MapGrid grid) {
    constexpr double most_pixels = 6000.0 * 6000;
    while (double(grid.width) * grid.height > most_pixels) {
        grid.width = (grid.width + 1) / 2;
        grid.height = (grid.height + 1) / 2;
        for (const int i : {1, 2, 4, 5}) {
            grid.transform[i] *= 2;
        }
    }
    return grid;
}

MapGrid choose_grid(const GridRequest& request, const std::optional<MapGrid>& terrain,
                    const std::vector<BuildingLayer>& layers, const Context& context) {
    MapGrid grid = requested_grid(request, terrain, layers, context);
    if (terrain && !meet(grid, *terrain)) {
        throw Error("the map misses the terrain, which spans ", describe(*terrain));
    }
    return grid;
}

}  // namespace cesium_terrain
