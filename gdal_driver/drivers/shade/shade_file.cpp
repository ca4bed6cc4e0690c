#include "gdal_driver/drivers/shade/shade_file.hpp"

#include "gdal_driver/drivers/shade/shade_dataset.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/jobs/picture/write_pictures.hpp"
#include "gdal_driver/jobs/scene/loaded_scene.hpp"

namespace cesium_terrain {
namespace {

/// Unless its pixels were chosen, an animation is no larger than a screen.
MapGrid grid_for_animation(const MapGrid& grid, const GridRequest& wanted) {
    constexpr double longest_px = 1400;
    const double scale = longest_px / std::max(grid.width, grid.height);
    return scale >= 1 || wanted.resolution || wanted.like || wanted.is_full_size
               ? grid
               : grid.resized(glm::ceil(Vec2(grid.width, grid.height) * scale));
}

/// The sun goes through the request's span of time, or else once around the sky.
Picture frame_of(ShadedMap map, const ShadeRequest& request, int frame, int count) {
    const Scene& scene = map.renderer->scene();
    const Vec2 place = lon_lat_of(scene.axes);
    Look look = scene.look;
    if (request.sun.time) {
        const double unix_s = request.sun.sweep(place, count)[frame];
        look.sun = request.sun.position_at(unix_s, place);
        map.caption.time = map.metadata["SUN_TIME"] = request.sun.reading_at(unix_s, place.x);
    } else {
        SkyAngles turned = SkyAngles::of(look.sun.direction());
        turned.azimuth_deg += 360.0 * frame / count;
        look.sun = Sun(turned).with_leaves(look.sun.in_leaf());
    }
    const SkyAngles angles = SkyAngles::of(look.sun.seen_from(scene.axes));
    look.lighting = request.lighting(angles, map.grid.circles_globe());
    record_sun(angles, map.metadata);
    map.renderer = std::make_shared<MapRenderer>(*map.renderer, std::move(look));
    return {ShadeDataset::of(map), {}, request.sun.time.has_value()};
}

}  // namespace

ShadeRequest shade_file_defaults() {
    ShadeRequest request;
    request.grid.is_full_size = false;
    return request;
}

std::string shade_to_file(const std::string& terrain, const std::string& path, CSLConstList options,
                          const std::function<Progress()>& start_progress) {
    ShadeRequest request = shade_file_defaults();
    request.buildings.stops_at_unknown_fields = true;
    request = parse_request(options, request);
    request.terrain = without_prefix(terrain, ShadeDataset::driver_name).value_or(terrain);
    auto output = parse_request(options, PictureOutput{{path}});
    const bool has_one_sun = request.product->sunlight == MapProduct::Sunlight::one_position;
    output.count_frames(has_one_sun && request.sun.is_span(), false);
    request.is_animated = output.frame_count.has_value();
    if (request.is_animated && (!has_one_sun || (request.sun.time && !request.sun.is_span()))) {
        throw Error(
            "the frames of a map move its sun, so they need a layer that has one, and a `TIME` "
            "that is a day or BEGIN/END, or none");
    }
    check_output(output, {request.terrain});

    ShadedMap map = shade_map(request, gdal_context());
    if (request.is_animated && output.motion() != Motion::none) {
        map.grid = grid_for_animation(map.grid, request.grid);
    }
    const auto draw = [&](int frame) {
        Picture picture = request.is_animated ? frame_of(map, request, frame, *output.frame_count)
                                              : Picture{ShadeDataset::of(map)};
        picture.caption = output.figure.is_wanted || request.is_animated
                              ? map_caption(*picture.raster)
                              : Caption();
        return picture;
    };
    write_pictures(draw, output, map.files, start_progress());
    return contents_summary([&](const char* name) { return map.metadata[name]; });
}

}  // namespace cesium_terrain
