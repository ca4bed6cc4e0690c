#include "gdal_driver/jobs/tile/tile_report.hpp"

#include <iomanip>

#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

std::string counted(std::int64_t count, const char* noun) {
    return concat(count, ' ', noun, count == 1 ? "" : "s");
}

std::string size_text(std::int64_t bytes) {
    const int unit = int(std::clamp(std::log10(double(bytes + 1)) / 3, 1.0, 4.0));
    return concat(std::fixed, std::setprecision(1), double(bytes) / std::pow(1000, unit), ' ',
                  "kMGT"[unit - 1], 'B');
}

}  // namespace

std::string TileReport::text() const {
    std::string text;
    if (is_estimate) {
        for (const Source& source : sources) {
            text += concat(
                source.name, source.sheets > 1 ? concat(" and ", source.sheets - 1, " more") : "",
                ": levels 0 to ", source.deepest_level,
                source.pixel_m > 0
                    ? concat(", pixels of ", std::round(source.pixel_m * 100) / 100, " m")
                    : "",
                '\n');
        }
    }
    if (changes) {
        text += concat(counted(std::ssize(changes->added), "source"), " added, ",
                       changes->changed.size(), " changed, ", changes->removed, " removed\n");
    }
    if (is_estimate) {
        return concat(text, destination, ": would have about ", counted(result.tiles, "tile"), ", ",
                      size_text(result.bytes_written), '\n');
    }
    if (!result.was_published) {
        return concat(
            text, destination,
            result.is_finished ? ": was finished already\n" : ": this shard is written\n");
    }
    text += concat(destination, ": ", counted(result.tiles, "tile"), " on levels 0 to ",
                   result.deepest_level, ", ");
    text += changes
                ? concat(result.tiles_written, " written and ", result.tiles_removed, " removed")
                : size_text(result.bytes_written);
    if (result.errors.count > 0) {
        text +=
            concat(std::fixed, std::setprecision(2), "; error against the sources' pixels: worst ",
                   result.errors.worst_m, " m, rms ", result.errors.rms_m(), " m",
                   sources.size() > 1 ? ", but for where sources meet and fade" : "");
    }
    return text + '\n';
}

std::string TileReport::json() const {
    const auto if_measured = [this](double value) {
        return result.errors.count > 0 ? Json(value) : Json();
    };
    Json root = {{"summary", std::string(trim(text()))},
                 {"finished", result.is_finished},
                 {"deepest_level", result.deepest_level},
                 {"tiles", result.tiles},
                 {"tiles_written", result.tiles_written},
                 {"tiles_removed", result.tiles_removed},
                 {"bytes_written", result.bytes_written},
                 {"worst_error_m", if_measured(result.errors.worst_m)},
                 {"rms_error_m", if_measured(result.errors.rms_m())},
                 {"sources", Json::array()}};
    for (const Source& source : sources) {
        root["sources"].push_back({{"name", source.name},
                                   {"sheets", source.sheets},
                                   {"pixel_m", source.pixel_m},
                                   {"deepest_level", source.deepest_level}});
    }
    if (changes) {
        root["changes"] = {{"added", changes->added},
                           {"changed", changes->changed},
                           {"removed", changes->removed}};
    }
    return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cesium_terrain
