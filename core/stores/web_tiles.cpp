#include "core/stores/web_tiles.hpp"

namespace cesium_terrain {
namespace {

std::string replaced(std::string text, std::string_view placeholder, const std::string& value) {
    for (std::size_t at = 0; (at = text.find(placeholder, at)) != std::string::npos;
         at += value.size()) {
        text.replace(at, placeholder.size(), value);
    }
    return text;
}

/// Where the template's path ends, and its query begins.
std::size_t end_of_path(const std::string& url_template) {
    return std::min(url_template.size(), url_template.find_first_of("?#"));
}

}  // namespace

WebTiles::WebTiles(Resource folder, const Manifest& manifest, Dialect dialect)
    : folder_(std::move(folder)), row_order_(manifest.row_order) {
    // Normals would only make the tiles larger.
    std::vector<std::string> wanted = {"watermask", "metadata"};
    std::erase_if(wanted, [&](const std::string& extension) {
        return std::ranges::count(manifest.extensions, extension) == 0;
    });
    const std::string extensions = wanted.empty() ? "" : "extensions=" + join(wanted, "-");
    const bool in_header = dialect == Dialect::plain && !extensions.empty();
    accept_ = concat("application/vnd.quantized-mesh", in_header ? ';' + extensions : "",
                     ",application/octet-stream;q=0.9,*/*;q=0.01");
    accept_ = manifest.format.codec->is_rgb ? "*/*" : accept_;
    for (const std::string& given : manifest.url_templates) {
        std::string& url_template =
            templates_.emplace_back(replaced(given, "{version}", url_escape(manifest.version)));
        if (dialect == Dialect::ion && !extensions.empty()) {
            url_template += (url_template.find('?') == std::string::npos ? '?' : '&') + extensions;
        }
        if (dialect == Dialect::ion || !given.substr(0, end_of_path(given)).ends_with(".terrain")) {
            naming_ = Naming::as_given;
        }
    }
    if (!folder_.http) {
        folder_ = resource_of({}, Naming::as_given).folder();
        folder_.address = without_secrets(folder_.address);
    }
    // A template that leads off the web throws here, and not at the first read.
    for (std::int64_t x = 0; x < std::ssize(templates_); ++x) {
        resource_of({0, x, 0}, Naming::as_given);
    }
    likely_ = likely_tiles(manifest.tiling, manifest.available);
    const auto fetch = [&](const TileKey& key, Naming naming) {
        return resource_of(key, naming).fetch(manifest.format.limit_bytes(), accept_);
    };
    std::vector<Fetch> likely;
    for (const Naming naming : {Naming::as_given, Naming::gzipped}) {
        for (const TileKey& key : likely_) {
            likely.push_back(fetch(key, naming));
        }
        if (naming_ == Naming::as_given) {
            break;
        }
    }
    folder_.access->prepare(fetch(impossible_tile, Naming::as_given), std::move(likely));
}

Resource WebTiles::resource_of(const TileKey& key, Naming naming) const {
    const TileNumbers numbers = TileNumbers::of(key, row_order_);
    std::string reference = templates_[numbers.template_index(templates_.size())];
    if (naming == Naming::gzipped) {
        reference.insert(end_of_path(reference), gzip_suffix);
    }
    for (const auto& [placeholder, number] :
         {std::pair("{z}", numbers.z), std::pair("{x}", numbers.x), std::pair("{y}", numbers.y)}) {
        reference = replaced(reference, placeholder, std::to_string(*number));
    }
    return folder_.at(reference);
}

/// Names with ".gz" are tried only if none of the likely tiles is there without it.
WebTiles::Naming WebTiles::settle_naming(std::size_t limit_bytes) const {
    const auto has_any = [&](Naming naming) {
        return std::ranges::any_of(likely_, [&](const TileKey& key) {
            return resource_of(key, naming).read_tile(key.level, limit_bytes, accept_).has_value();
        });
    };
    const std::lock_guard lock(naming_mutex_);
    if (naming_ == Naming::unknown) {
        naming_ = !has_any(Naming::as_given) && has_any(Naming::gzipped) ? Naming::gzipped
                                                                         : Naming::as_given;
    }
    return naming_;
}

std::optional<Bytes> WebTiles::read(const TileKey& key, std::size_t limit_bytes) const {
    if (Naming naming = naming_; naming != Naming::gzipped) {
        auto file = resource_of(key, Naming::as_given).read_tile(key.level, limit_bytes, accept_);
        if (file && naming == Naming::unknown) {
            naming_.compare_exchange_strong(naming, Naming::as_given);
        }
        if (file || settle_naming(limit_bytes) == Naming::as_given) {
            return file;
        }
    }
    auto file = resource_of(key, Naming::gzipped).read_tile(key.level, limit_bytes, accept_);
    return file ? std::optional(gzipped_once(std::move(*file), limit_bytes)) : std::nullopt;
}

}  // namespace cesium_terrain
