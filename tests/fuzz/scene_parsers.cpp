// The parsers of what goes into a scene: buildings and their tags, weather, times and colours.

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"
#include "core/base/time_text.hpp"
#include "core/city/cityjson.hpp"
#include "core/city/height_text.hpp"
#include "core/city/roofs.hpp"
#include "core/city/triangulate.hpp"
#include "core/light/clock.hpp"
#include "core/light/leaf_season.hpp"
#include "core/light/weather.hpp"
#include "tests/fuzz/parsers.hpp"

using namespace cesium_terrain;

namespace {

void exercise_cityjson(Input input) {
    for (const CityModel::Object& building : parse_cityjson(text_of(input), 2).buildings) {
        forms_solid(building.faces, false);
        Mesh mesh;
        for (const Face& face : building.faces) {
            add_triangles(face, main_axis(face), mesh);
        }
        for (const TriangleIndices& corners : mesh.triangles) {
            require(*std::max_element(corners.begin(), corners.end()) < mesh.vertices.size(),
                    "a triangle names no vertex");
        }
    }
}

void exercise_height_text(Input input) {
    for (const auto& value :
         {parse_length_m(text_of(input)), parse_length_m(text_of(input), metres_per_foot),
          parse_levels(text_of(input))}) {
        require(!value || std::isfinite(*value), "a length is not finite");
    }
}

void exercise_weather(Input input) {
    const Irradiance watts = Weather(text_of(input)).at(0);
    require(watts.direct_normal >= 0 && watts.diffuse_horizontal >= 0, "light is negative");
}

std::vector<Bytes> weather_seeds() {
    return bytes_of(
        {"LOCATION,a,-,b,c,d,43.3,-2.9,1,5\nDATA PERIODS,1\n"
         "2016,1,1,2,0,?,8,5,81,993,0,0,285,118,173.8,84,0\n"});
}

std::vector<Bytes> cityjson_seeds() {
    return bytes_of(
        {R"({"type":"CityJSON","transform":{"scale":[1,1,0.5],"translate":[5,6,7]},"CityObjects":{
        "a":{"type":"Building","attributes":{"h":3},"children":["b"],"geometry":[{"type":"GeometryInstance",
        "template":0,"boundaries":[1],"transformationMatrix":[2,0,0,0,0,2,0,0,0,0,2,0,0,0,0,1]}]},"b":{"type":"BuildingPart","parents":["a"],
        "geometry":[{"type":"Solid","lod":"2.2","boundaries":[[[[0,1,2,3],[4,5,6]],[[0,1,7]]]]}]}},
        "vertices":[[0,0,0],[9,0,0],[9,9,0],[0,9,0],[2,2,0],[4,2,0],[3,4,0],[0,0,8]],"geometry-templates":{
        "templates":[{"type":"MultiSurface","lod":3,"boundaries":[[[0,1,2]]]}],"vertices-templates":[[0,0,0],[1,0,0],[0,1,1]]}})",
         R"({"type":"CityJSON","CityObjects":{},"vertices":[],"metadata":{"referenceSystem":"EPSG:7415"}})"
         "\n"
         R"({"type":"CityJSONFeature","CityObjects":{"a":{"type":"Building","geometry":[{"type":"MultiSurface",)"
         R"("lod":1,"boundaries":[[[0,2,1,3]]]}]}},"vertices":[[0,0,0],[4,0,0],[4,4,1],[0,4,1]]})"});
}

/// The words are a roof's shape, height and direction, and then the corners of its footprint.
void exercise_roof(Input input) {
    const std::vector<std::string_view> words = split(text_of(input), " ");
    if (words.size() < 3 || roof_shape_named(words[0]) == nullptr) {
        throw Error("names no roof");
    }
    Face footprint(1);
    for (std::size_t i = 3; i + 1 < words.size(); i += 2) {
        const Vec2 corner(parse_number(words[i]).value_or(0),
                          parse_number(words[i + 1]).value_or(0));
        footprint[0].emplace_back(glm::clamp(corner, -1e7, 1e7), 0);
    }
    Mesh plan;
    add_triangles(footprint, 2, plan);
    constexpr double most_m = 30;
    const Appearance tags{.roof_shape = roof_shape_named(words[0]),
                          .roof_height_m = parse_length_m(words[1]),
                          .roof_direction_deg = parse_number(words[2])};
    const auto roof =
        plan.triangles.empty() ? std::nullopt : shape_roof(plan, tags, most_m, glm::dmat2(1));
    for (std::size_t t = 0; roof && t < roof->mesh.triangles.size(); ++t) {
        for (const Vec3& corner : roof->mesh.corners(t)) {
            require(std::isfinite(corner.x + corner.y) &&
                        std::abs(corner.z + most_m / 2) < most_m / 2 + 0.01,
                    "a roof leaves its building");
        }
    }
}

std::vector<Bytes> roof_seeds() {
    return bytes_of({"gabled 3m 90 0 0 12 0 12 7 0 7", "dome - - 0 0 9 -1 11 6 4 9 -2 5",
                     "mansard 9' - 0 0 20 0 20 8 8 8 8 15 0 15", "skillion -20 200 0 0 5 0 5 5"});
}

/// The words are a time, and perhaps its zone.
void exercise_time(Input input) {
    const std::vector<std::string_view> words = split(text_of(input), "|");
    const Clock clock = words.size() > 1 ? Clock::named(words[1]) : Clock();
    const double unix_s = clock.unix_s(parse_time(words.empty() ? "" : words[0]), 7.5);
    require(std::isfinite(clock.local_s(unix_s, 7.5)), "a time is not finite");
}

std::vector<Bytes> time_seeds() {
    return bytes_of(
        {"2027-06-21T15:30:10+02:00", "2047-10-20 01:30|europe/zurich", "2027-06-21T09:00|-03:30"});
}

/// What is read must be read the same once it has been written again.
void exercise_look(Input input) {
    if (const auto ramp = parse_ramp(text_of(input))) {
        const auto again = parse_ramp(ramp->text());
        require(again && again->text() == ramp->text(), "a ramp changes");
    }
    if (const auto season = LeafSeason::parse(text_of(input))) {
        const auto again = LeafSeason::parse(season->text());
        require(again && again->text() == season->text(), "a season changes");
    }
}

}  // namespace

std::vector<Parser> scene_parsers() {
    return {
        {"cityjson", cityjson_seeds, exercise_cityjson},
        {"weather", weather_seeds, exercise_weather},
        {"height_text",
         [] {
             return bytes_of({"12,5 m", "11'4\"", "1;6", "1,250 ft", "3-5", "1e3"});
         },
         exercise_height_text},
        {"roof", roof_seeds, exercise_roof},
        {"time", time_seeds, exercise_time},
        {"look",
         [] {
             return bytes_of({"#fa0,navy,#102030", "04-15/10-31"});
         },
         exercise_look},
    };
}
