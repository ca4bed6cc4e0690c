#include "gdal_driver/inputs/tilesets/ion.hpp"

#include "core/base/json.hpp"
#include "gdal_driver/host/url.hpp"

namespace cesium_terrain {

std::optional<std::string> ion_asset_of(const std::string& name) {
    const auto words = split(name, ":/");
    if (words.size() != 2 || !lower_case(name).starts_with("ion:") || !parse_integer(words[1])) {
        return std::nullopt;
    }
    return std::string(words[1]);
}

IonAsset locate_ion_asset(const std::string& server, const std::string& asset,
                          const std::string& token, const std::vector<std::string>& headers) {
    if (token.empty()) {
        throw Error("Cesium ion needs an access token; give TOKEN, or set CESIUM_ION_TOKEN");
    }
    const Resource api{as_folder_url(server), std::make_shared<HttpClient>(server, headers)};
    const auto ask =
        [site = api.at("v1/assets/" + asset + "/endpoint?access_token=" + url_escape(token))] {
            const auto text = site.read_json_text();
            try {
                return parse_json(as_utf8(text.value_or("")));
            } catch (const Error&) {  // The parser's message would quote the reply, tokens and all.
                throw Error(site.name(), text ? ": the reply is not JSON"
                                              : ": there is no such asset for this token");
            }
        };
    const Json endpoint = ask();
    if (optional_text_of(endpoint, "type") != "TERRAIN") {
        throw Error("ion asset ", asset, " is ", optional_text_of(endpoint, "type"),
                    ", not TERRAIN");
    }
    IonAsset found{.is_external = !member(endpoint, "externalType").is_null()};
    const std::string url = resolve_url(
        server,
        optional_text_of(found.is_external ? member(endpoint, "options") : endpoint, "url"));
    auto client = std::make_shared<HttpClient>(server, headers);
    if (!found.is_external) {
        client->authorize(url, optional_text_of(endpoint, "accessToken"),
                          [ask] { return optional_text_of(ask(), "accessToken"); });
    }
    found.folder = {as_folder_url(url), std::move(client)};
    for (const Json& credit : member(endpoint, "attributions")) {
        found.attribution += optional_text_of(credit, "html");
    }
    return found;
}

}  // namespace cesium_terrain
