#include "gdal_driver/jobs/scene/scene_caption.hpp"

#include "gdal_driver/host/datasets.hpp"

namespace cesium_terrain {
namespace {

/// A tileset's attribution is HTML.
std::string without_markup(std::string_view html) {
    std::string text;
    for (bool is_in_tag = false; const char c : html) {
        is_in_tag = is_in_tag || c == '<';
        text += is_in_tag ? "" : std::string(1, c);
        is_in_tag = is_in_tag && c != '>';
    }
    for (const auto& [name, meaning] : {std::pair("&copy;", "©"), std::pair("&nbsp;", " ")}) {
        text = CPLString(text).replaceAll(name, meaning);
    }
    // GDAL gives up at an ampersand that stands for itself.
    text = CPLString(text).replaceAll("& ", "&amp; ");
    const std::unique_ptr<char, decltype(&VSIFree)> plain(
        CPLUnescapeString(text.c_str(), nullptr, CPLES_XML), &VSIFree);
    return std::string(trim(plain.get()));
}

std::string credit_of(const SceneRequest& request, const LoadedScene& loaded) {
    std::vector<std::string> credits;
    for (GDALDataset* raster : {loaded.terrain.dataset.get(), loaded.drape.get()}) {
        for (const char* item : {"ATTRIBUTION", "TIFFTAG_COPYRIGHT"}) {
            if (const char* value = raster != nullptr ? raster->GetMetadataItem(item) : nullptr) {
                credits.push_back(without_markup(value));
            }
        }
    }
    const auto is_osm = [](const std::string& name) {
        return lower_case(name).ends_with(".osm") || lower_case(name).ends_with(".osm.pbf");
    };
    if (std::ranges::any_of(request.buildings.files, is_osm) ||
        std::ranges::any_of(request.trees.files, is_osm)) {
        credits.emplace_back("© OpenStreetMap contributors");
    }
    std::erase(credits, "");
    return join(credits, " · ");
}

std::string time_of(const SunRequest& sun, const LoadedScene& loaded) {
    if (!sun.time) {
        return "";
    }
    const double lon_deg = loaded.lon_lat_deg().x;
    const auto text_of = [&](const WrittenTime& time) {
        return time.clock_s ? sun.reading_at(sun.clock().unix_s(time, lon_deg), lon_deg)
                            : date_text(time.midnight_s);
    };
    return text_of(sun.time->begin) + (sun.time->end ? " to " + text_of(*sun.time->end) : "");
}

void add_picture_keys(const SceneRequest& request, const LoadedScene& loaded, Caption& caption) {
    const Scene& scene = loaded.scene;
    const Look& look = scene.look;
    const float highest_m = std::min(look.tint_high_m, scene.ground_range_m.high);
    if (!scene.drape && highest_m > look.tint_low_m + 30) {
        std::vector<Colour> stops(17);
        for (std::size_t i = 0; i < stops.size(); ++i) {
            stops[i] = look.tint.at(float(i) / 16 * (highest_m - look.tint_low_m) /
                                    (look.tint_high_m - look.tint_low_m));
        }
        caption.legend = {
            concat(loaded.sea_level ? "Height above the ellipsoid, m" : "Height, m",
                   look.contour_interval_m ? concat("; contours every ", *look.contour_interval_m)
                                           : ""),
            std::floor(look.tint_low_m), highest_m, Ramp(stops)};
    }
    const auto solids = scene.solids.all();
    if (std::ranges::count(solids, SolidKind::proposed, &Solid::kind) > 0) {
        caption.keys.emplace_back("Proposal", rgb(proposal_rgb));
    }
    if (request.buildings.marks_guessed_heights &&
        std::ranges::any_of(solids, &Solid::has_default_height)) {
        caption.keys.emplace_back("Height guessed", rgb(guessed_height_rgb));
    }
    if (!scene.solids.trees().empty()) {
        caption.keys.emplace_back("Trees", scene.solids.trees().front().paint.roof);
    }
}

}  // namespace

Caption caption_of(const SceneRequest& request, const LoadedScene& loaded) {
    const Scene& scene = loaded.scene;
    const MapProduct& product = *request.product;
    Caption caption;
    caption.title = request.sun.time                   ? "Sun and shadow"
                    : scene.solids.buildings().empty() ? "Terrain"
                                                       : "Buildings and terrain";
    caption.credit = credit_of(request, loaded);
    if (product.sunlight != MapProduct::Sunlight::unused) {
        caption.time = time_of(request.sun, loaded);
    }
    if (product.is_in_colour()) {
        add_picture_keys(request, loaded, caption);
    } else if (product.legend != nullptr &&
               (!product.shows_heights || std::isfinite(scene.ground_range_m.low))) {
        set_legend(product.legend(scene), caption);
    }
    if (product.pixel == MapProduct::Pixel::mask) {
        caption.keys.emplace_back(caption.legend->title, caption.legend->colour_of(1));
        caption.legend.reset();
    }
    return caption;
}

void set_legend(Legend legend, Caption& caption) {
    caption.title = split(legend.title, ",").front();
    caption.legend = std::move(legend);
}

}  // namespace cesium_terrain
