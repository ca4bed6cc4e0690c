#include "gdal_driver/jobs/scene/scene_beams.hpp"

#include "core/base/error.hpp"
#include "core/geo/tiling.hpp"
#include "core/light/sky.hpp"
#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

/// The weather of another place would put its daylight at the wrong hours, too.
void check_distance(const Weather& weather, const std::string& path, const Vec3& up,
                    const Context& context) {
    const Vec2 place = weather.lon_lat_deg();
    const Vec3 there = SkyAngles{90 - place.x, place.y}.direction();
    const long km =
        std::lround(std::acos(std::min(1.0, glm::dot(up, there))) * earth_radius_m / 1000);
    const std::string cause = concat("is the weather at longitude ", place.x, ", latitude ",
                                     place.y, ", which is ", km, " km from the map");
    if (km > 500) {
        throw Error(cause, "; use a file from within 500 km");
    }
    if (km > 100) {
        context.warn(path, ' ', cause);
    }
}

std::vector<Beam> beams_of_weather(const std::string& path, const Period& period,
                                   const glm::dmat3& axes, int sky_count, const Context& context) {
    const std::optional<Bytes> file = read_file(path, std::size_t{1} << 27);
    return about(path, [&] {
        if (!file) {
            throw Error("no such file");
        }
        const Weather weather(std::string(file->begin(), file->end()));
        check_distance(weather, path, axes[2], context);
        return energy_beams(
            period, axes, [&](double unix_s, double) { return weather.at(unix_s); }, sky_count);
    });
}

double median_ground_m(const LoadedScene& loaded) {
    std::vector<float> heights_m;
    std::ranges::copy_if(loaded.ground_m(loaded.spread(16)), std::back_inserter(heights_m),
                         [](float height_m) { return !std::isnan(height_m); });
    std::ranges::sort(heights_m);
    return heights_m.empty() ? 0 : std::max(0.0F, heights_m[heights_m.size() / 2]);
}

}  // namespace

std::vector<Beam> energy_beams_for(const SceneRequest& request, const LoadedScene& loaded,
                                   int sky_count, const Context& context) {
    const glm::dmat3 axes = loaded.centre().axes;
    const Period period = request.sun.period(loaded.lon_lat_deg());
    if (request.weather) {
        return beams_of_weather(*request.weather, period, axes, sky_count, context);
    }
    return energy_beams(
        period, axes,
        [turbidity = request.turbidity.value_or(3), ground_m = median_ground_m(loaded)](
            double unix_s, double altitude_deg) {
            return clear_sky(unix_s, altitude_deg, ground_m, turbidity);
        },
        sky_count);
}

std::vector<Beam> beams_for(const SceneRequest& request, const LoadedScene& loaded,
                            const Context& context) {
    constexpr int sky_count = 128;
    switch (request.product->sunlight) {
        case MapProduct::Sunlight::whole_sky:
            return even_sky(1, request.sun.in_leaf(loaded.lon_lat_deg()), sky_count);
        case MapProduct::Sunlight::over_a_period:
            return sun_path(request.sun.period(loaded.lon_lat_deg()), loaded.centre().axes);
        case MapProduct::Sunlight::energy:
            return energy_beams_for(request, loaded, sky_count, context);
        default:
            return {};
    }
}

}  // namespace cesium_terrain
