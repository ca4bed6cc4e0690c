#include "gdal_driver/jobs/scene/look_options.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/time_text.hpp"

namespace cesium_terrain {
namespace {

constexpr double brightest = 100;
constexpr double longest_period_days = 367;

Light parse_light(const std::string& text) {
    std::vector<double> numbers;
    Light light;
    bool understood = true;
    for (const std::string_view word : split(text, ", ")) {
        if (const auto number = parse_number(word)) {
            numbers.push_back(*number);
        } else if (const auto colour = parse_colour(word)) {
            light.colour = *colour;
        } else {
            light.on_terrain = lower_case(word) != "buildings";
            light.on_buildings = lower_case(word) != "terrain";
            understood = understood &&
                         (!light.on_terrain || !light.on_buildings || lower_case(word) == "both");
        }
    }
    if (!understood || numbers.size() < 2 || numbers.size() > 3 || std::abs(numbers[1]) > 90 ||
        (numbers.size() == 3 && (numbers[2] < 0 || numbers[2] > brightest))) {
        throw Error("LIGHT is \"", text,
                    "\", but must be azimuth,altitude and then perhaps an intensity, a ",
                    "colour, and terrain or buildings, as in 135,30,0.4,#ffd9b0,buildings");
    }
    light.direction = SkyAngles{numbers[0], numbers[1]}.direction();
    light.colour *= numbers.size() == 3 ? float(numbers[2]) : 0.5F;
    return light;
}

float parse_gloss(const Options& options, const char* name) {
    return options.choice<bool>(name).value_or(false) ? glossy : matte;
}

void refuse_two_suns(const Options& options) {
    if (options.text("AZIMUTH") || options.text("ALTITUDE")) {
        throw Error("TIME places the sun, so AZIMUTH and ALTITUDE cannot be given with it");
    }
}

}  // namespace

Lighting parse_lighting(const Options& options, bool in_colour, const SkyAngles& sun_angles) {
    Lighting lighting;
    Light sun{.from = Light::From::sun};
    if (in_colour) {
        // A warm sun under a cool sky. A low sun is made stronger, as an eye would adapt to it.
        const auto height = float(std::max(0.12, sun_angles.direction().z));
        sun.colour = Colour(1.0F, 0.92F, 0.76F) * (0.70F / std::sqrt(height));
        lighting.ambient = {0.15F, 0.17F, 0.23F};
    }
    if (const auto intensity = options.number("INTENSITY", 0, brightest)) {
        sun.colour *= float(*intensity) / sun.colour.x;
    }
    if (const auto ambient = options.number("AMBIENT", 0, brightest)) {
        lighting.ambient = Colour(float(*ambient));
    } else if (in_colour) {
        // The sky is brightest on the sun's side, which keeps some relief inside shadows.
        lighting.lights.push_back({.direction = SkyAngles{sun_angles.azimuth_deg, 60}.direction(),
                                   .colour = {0.22F, 0.26F, 0.33F}});
    }
    if (options.flag("MULTIDIRECTIONAL").value_or(false)) {
        // gdaldem's four azimuths around its default of 315°, with the sun's own as the strongest.
        for (const double turn_deg : {-90.0, -45.0, 45.0}) {
            const SkyAngles angles{sun_angles.azimuth_deg + turn_deg, sun_angles.altitude_deg};
            lighting.lights.push_back(
                {.direction = angles.direction(), .colour = sun.colour * 0.2F});
        }
        sun.colour *= 0.4F;
    }
    lighting.lights.push_back(sun);
    if (const auto intensity = options.number("HEADLIGHT", 0, brightest)) {
        lighting.lights.push_back({.from = Light::From::eye, .colour = Colour(float(*intensity))});
    }
    for (const std::string& text : options.list("LIGHT")) {
        for (const std::string_view light : split(text, "|")) {  // Unlike a path, it has no bar.
            lighting.lights.push_back(parse_light(std::string(light)));
        }
    }
    return lighting;
}

std::optional<Ramp> parse_ramp(const Options& options, const char* name) {
    const auto text = options.text(name);
    if (!text) {
        return std::nullopt;
    }
    const std::vector<std::string_view> words = split(*text, ", ");
    std::vector<Colour> stops;
    for (const std::string_view word : words) {
        if (const auto colour = parse_colour(word)) {
            stops.push_back(*colour);
        }
    }
    if (stops.empty() || stops.size() != words.size()) {
        options.reject(name, "one or more colours, such as #9b7,#e8c890,white");
    }
    return Ramp(stops);
}

Sun parse_sun(const Options& options, SkyAngles usual) {
    const auto text = options.text("TIME");
    if (!text) {
        return Sun(SkyAngles{options.number("AZIMUTH", -360, 720).value_or(usual.azimuth_deg),
                             options.number("ALTITUDE", 0, 90).value_or(usual.altitude_deg)});
    }
    refuse_two_suns(options);
    const WrittenTime time = about("TIME", [&] { return parse_time(*text); });
    if (!time.clock_s) {
        options.reject("TIME",
                       concat("a time of day with an offset, such as ", *text, "T15:30+02:00"));
    }
    return Sun::at_time(time.unix_s());
}

std::vector<SunSpell> parse_sun_path(const Options& options, double lon_deg) {
    const std::string text = options.text("TIME").value_or("");
    const std::vector<std::string_view> ends = split(text, "/");
    if (ends.empty() || ends.size() > 2) {
        options.reject(
            "TIME", "a day or a period for sun-hours, such as 2027-06-21 or 2027-03-01/2027-03-31");
    }
    refuse_two_suns(options);
    const WrittenTime first = about("TIME", [&] { return parse_time(ends.front()); });
    const WrittenTime last = about("TIME", [&] { return parse_time(ends.back()); });
    const auto day_begins = [lon_deg](const WrittenTime& time) {
        return time.midnight_s - (time.clock_s ? time.offset_s : lon_deg / 360 * seconds_per_day);
    };
    const bool whole_day = ends.size() == 1;
    const double begin_s = first.clock_s && !whole_day ? first.unix_s() : day_begins(first);
    const double end_s =
        last.clock_s && !whole_day ? last.unix_s() : day_begins(last) + seconds_per_day;
    if (end_s <= begin_s || end_s - begin_s > longest_period_days * seconds_per_day) {
        options.reject("TIME", "a period that ends after it begins, and within a year");
    }
    return sun_path(begin_s, end_s, options.number("STEP", 1, 240).value_or(10) * 60);
}

bool wants_shadows(const Options& options, Layer layer) {
    const bool is_optional = layer == Layer::picture || layer == Layer::hillshade;
    return options.flag("SHADOWS").value_or(layer != Layer::hillshade) || !is_optional;
}

Look parse_look(const Options& options, Layer layer, const glm::dmat3& axes) {
    const Sun sun = layer == Layer::sun_hours ? Sun() : parse_sun(options);
    const Ramp lowland_to_peak(
        {rgb(0xD6DBB8), rgb(0xB4C797), rgb(0xA2B887), rgb(0xC2BE92), rgb(0xCDB595), rgb(0xE9E2D8)});
    return {.sun = sun,
            .lighting = parse_lighting(options, layer == Layer::picture,
                                       SkyAngles::of(sun.seen_from(axes))),
            .shadows = wants_shadows(options, layer),
            .normals = options.flag("FACETS").value_or(false) ? Normals::facets : Normals::smooth,
            .terrain_gloss = parse_gloss(options, "TERRAIN_MATERIAL"),
            .building_gloss = parse_gloss(options, "MATERIAL"),
            .outlines = options.flag("OUTLINES").value_or(true),
            .tint = parse_ramp(options, "TINT").value_or(lowland_to_peak)};
}

}  // namespace cesium_terrain
