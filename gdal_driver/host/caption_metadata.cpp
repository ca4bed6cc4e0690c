#include "gdal_driver/host/caption_metadata.hpp"

#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {
namespace {

constexpr const char* figure_domain = "FIGURE";

}  // namespace

void store_caption(const Caption& caption, GDALDataset& map) {
    const auto set = [&](const char* name, const std::string& value) {
        map.SetMetadataItem(name, value.empty() ? nullptr : value.c_str(), figure_domain);
    };
    set("TITLE", caption.title);
    set("TIME", caption.time);
    set("CREDIT", caption.credit);
    if (const auto& legend = caption.legend) {
        set("LEGEND", legend->title);
        set("RANGE", concat(legend->low, ',', legend->high));
        set("COLORS", legend->ramp.text());
    }
    std::string keys;
    for (const auto& [name, colour] : caption.keys) {
        keys += concat(keys.empty() ? "" : "|", name, '=', Ramp({colour}).text());
    }
    set("KEYS", keys);
}

Caption stored_caption(GDALDataset& map) {
    const auto item = [&](const char* name) {
        const char* value = map.GetMetadataItem(name, figure_domain);
        return std::string_view(value != nullptr ? value : "");
    };
    Caption caption{std::string(item("TITLE")), std::string(item("TIME")),
                    std::string(item("CREDIT"))};
    const auto range = parse_numbers(item("RANGE"), 2);
    if (const auto ramp = parse_ramp(item("COLORS"));
        range && ramp && range->at(0) < range->at(1)) {
        caption.legend = {std::string(item("LEGEND")), range->at(0), range->at(1), *ramp};
    }
    for (const std::string_view key : split(item("KEYS"), "|")) {
        if (const auto colour = parse_colour(key.substr(key.find('=') + 1))) {
            caption.keys.emplace_back(key.substr(0, key.find('=')), *colour);
        }
    }
    return caption;
}

}  // namespace cesium_terrain
