#include "gdal_driver/jobs/tile/update_notes.hpp"

#include <set>

#include "core/base/json.hpp"
#include "core/stores/paths.hpp"

namespace cesium_terrain {
namespace {

/// Calls `visit(name, field)` for each option that an update takes over unless it is given anew.
template <class Request, class Visit>
void visit_options(Request& request, Visit&& visit) {
    visit("maxzoom", request.deepest_level);
    visit("fill", request.fill_m);
    visit("unit", request.unit_m);
    visit("vertical_crs", request.vertical_crs);
    visit("max_error", request.max_error_m);
    visit("precision", request.step_m);
    visit("feather", request.feather_posts);
    visit("name", request.name);
    visit("attribution", request.attribution);
}

std::uint32_t name_of(const Dem& dem) {
    return checksum_of(file_name_of(dem.name));
}

std::uint32_t state_of(const Dem& dem) {
    return checksum_of(concat(dem.reading, ' ', dem.file_stamp, ' ', dem.given_level.value_or(-1)));
}

template <class Read>
auto read_notes(const std::string& notes, Read&& read) {
    try {
        return read(parse_json(notes));
    } catch (const Json::exception&) {
        throw Error("its records are damaged; write it anew with `OVERWRITE`");
    }
}

}  // namespace

std::string write_notes(const MosaicRequest& request, const TileSettings& settings,
                        const std::vector<Dem>& dems, bool has_base) {
    Json notes = {{"format", settings.codec->keyword},
                  {"geographic", settings.tiling.is_geographic()},
                  {"gzip", settings.gzip},
                  {"normals", settings.normals},
                  {"water", request.water.has_value()},
                  {"base", has_base},
                  {"sources", Json::array()}};
    if (settings.codec->is_rgb) {
        notes.update({{"picture", settings.rgb.picture}, {"side", settings.rgb.side}});
    }
    visit_options(request, [&](const char* name, const auto& field) {
        if (field) {
            notes[name] = *field;
        }
    });
    for (const Dem& dem : dems) {
        notes["sources"].push_back({name_of(dem), state_of(dem)});
    }
    return notes.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void inherit_options(const std::string& notes, bool has_base, MosaicRequest& request) {
    read_notes(notes, [&](const Json& old) {
        if (old.at("base") == true && !has_base) {
            throw Error(
                "was built on another tileset, which an update without that would lose; name that "
                "tileset, or this one, as a source too");
        }
        if (old.at("water") == true && !request.water && !has_base) {
            throw Error("has water; give `WATER` again, or write it anew with `OVERWRITE`");
        }
        const auto keep = [](const char* option, auto& field, auto value) {
            if (field.value_or(value) != value) {
                throw Error("was written with another `", option,
                            "`, which an update cannot change; write it anew with `OVERWRITE`");
            }
            field = value;
        };
        for (const Codec* codec : codecs()) {
            if (codec->keyword != nullptr && old.at("format") == codec->keyword) {
                keep("FORMAT", request.codec, codec);
            }
        }
        keep("PROJECTION", request.projection,
             old.at("geographic") == true ? Projection::geographic : Projection::web_mercator);
        if (old.contains("side")) {
            keep("TILE_FORMAT", request.picture,
                 old.at("picture") == PictureType::png ? PictureType::png : PictureType::webp);
            keep("TILE_SIZE", request.tile_size, old.at("side") == 256 ? 256 : 512);
        }
        keep("COMPRESS", request.gzip, old.at("gzip") == true);
        keep("NORMALS", request.normals, old.at("normals") == true);
        visit_options(request, [&]<class Value>(const char* name, std::optional<Value>& field) {
            if (!field && old.contains(name)) {
                field = old.at(name).get<Value>();
            }
        });
    });
}

SourceChanges changes_since(const std::string& notes, const std::vector<Dem>& dems) {
    auto old = read_notes(notes, [](const Json& root) {
        return root.at("sources").get<std::multiset<std::pair<std::uint32_t, std::uint32_t>>>();
    });
    const std::size_t count = old.size();
    std::vector<const Dem*> others;
    for (const Dem& dem : dems) {
        if (old.extract({name_of(dem), state_of(dem)}).empty()) {
            others.push_back(&dem);
        }
    }
    SourceChanges changes;
    for (const Dem* dem : others) {
        const auto namesake = old.lower_bound({name_of(*dem), 0});
        const bool was_there = namesake != old.end() && namesake->first == name_of(*dem);
        (was_there ? changes.changed : changes.added).push_back(dem->name);
        if (was_there) {
            old.erase(namesake);
        }
    }
    changes.removed = old.size();
    if (count > 0 && changes.removed == count) {
        throw Error(
            "was made from none of these sources, and an update removes those that are not named; "
            "name them too, or this tileset itself to build on it, or replace it with `OVERWRITE`");
    }
    return changes;
}

}  // namespace cesium_terrain
