#include "gdal_driver/stores/web_store.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/terrain/path_template.hpp"
#include "gdal_driver/stores/url.hpp"

namespace cesium_terrain {
namespace {

std::string replaced(std::string text, std::string_view placeholder, const std::string& value) {
    for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos;
         at += value.size()) {
        text.replace(at, placeholder.size(), value);
    }
    return text;
}

}  // namespace

WebStore::WebStore(Site folder, const Manifest& manifest, Dialect dialect)
    : folder_(std::move(folder)), row_order_(manifest.row_order) {
    // Normals would only make the tiles larger.
    std::vector<std::string> wanted = {"watermask", "metadata"};
    std::erase_if(wanted, [&](const std::string& extension) {
        return std::count(manifest.extensions.begin(), manifest.extensions.end(), extension) == 0;
    });
    const std::string extensions = wanted.empty() ? "" : "extensions=" + join(wanted, "-");
    const bool in_header = dialect == Dialect::plain && !extensions.empty();
    accept_ = concat("application/vnd.quantized-mesh", in_header ? ';' + extensions : "",
                     ",application/octet-stream;q=0.9,*/*;q=0.01");
    for (const std::string& given : manifest.url_templates) {
        std::string& url_template =
            templates_.emplace_back(replaced(given, "{version}", url_escape(manifest.version)));
        if (dialect == Dialect::ion && !extensions.empty()) {
            url_template += (url_template.find('?') == std::string::npos ? '?' : '&') + extensions;
        }
    }
    if (!folder_.http) {
        folder_ = site_of({}).folder();
        folder_.address = without_secrets(folder_.address);
    }
    for (std::int64_t x = 0; x < std::ssize(templates_); ++x) {
        site_of({0, x, 0});  // A template that leads off the web is refused now.
    }
}

Site WebStore::site_of(const TileKey& key) const {
    const TileNumbers numbers = TileNumbers::of(key, row_order_);
    std::string reference = templates_[numbers.template_index(templates_.size())];
    for (const auto& [placeholder, number] :
         {std::pair("{z}", numbers.z), std::pair("{x}", numbers.x), std::pair("{y}", numbers.y)}) {
        reference = replaced(reference, placeholder, std::to_string(*number));
    }
    return folder_.at(reference);
}

std::optional<Bytes> WebStore::read(const TileKey& key, std::size_t limit_bytes) const {
    return site_of(key).read(limit_bytes, accept_);
}

}  // namespace cesium_terrain
