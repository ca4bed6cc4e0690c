// The store of a Cesium ion asset, named ion:1. Its API says where the tiles are, and gives a token
// for them that is renewed when it expires. The user's headers go to the API and to ion's own host
// of the asset, but never to an external one.

#include "core/base/json.hpp"
#include "core/stores/layer_json.hpp"

namespace cesium_terrain {
namespace {

std::vector<TileLayer> open_ion(const StoreName& name, const StoreOptions& options,
                                const Context& /*context*/) {
    const std::string asset = ion_asset_of(name.path).value();
    const std::string token = options.token.value_or("");
    const std::string& server = options.ion_server;
    if (token.empty()) {
        throw Error("Cesium ion needs an access token; give TOKEN, or set CESIUM_ION_TOKEN");
    }
    const Resource api{name.host, as_folder_url(server),
                       std::make_shared<HttpClient>(name.host, server, options.headers)};
    const auto ask =
        [request = api.at("v1/assets/" + asset + "/endpoint?access_token=" + url_escape(token))] {
            const auto text = request.read_json_text();
            try {
                return parse_json(as_utf8(text.value_or("")));
            } catch (const Error&) {  // The parser's message would quote the reply, tokens and all.
                throw Error(request.name(), text ? ": the reply is not JSON"
                                                 : ": there is no such asset for this token");
            }
        };
    const Json endpoint = ask();
    if (optional_text_of(endpoint, "type") != "TERRAIN") {
        throw Error("ion asset ", asset, " is ", optional_text_of(endpoint, "type"),
                    ", not TERRAIN");
    }
    const bool is_external = !member(endpoint, "externalType").is_null();
    const std::string url = resolve_url(
        server, optional_text_of(is_external ? member(endpoint, "options") : endpoint, "url"));
    auto client = std::make_shared<HttpClient>(name.host, server, options.headers);
    if (!is_external) {
        client->authorize(url, optional_text_of(endpoint, "accessToken"),
                          [ask] { return optional_text_of(ask(), "accessToken"); });
    }
    auto layers =
        open_layer_json({name.host, as_folder_url(url), std::move(client)}, false, options,
                        is_external ? WebTiles::Dialect::plain : WebTiles::Dialect::ion);
    for (const Json& credit : member(endpoint, "attributions")) {
        layers.front().manifest.attribution += optional_text_of(credit, "html");
    }
    return layers;
}

}  // namespace

const StoreKind ion_store = {
    .recognises = [](const StoreName& name) { return ion_asset_of(name.path).has_value(); },
    .open = open_ion};

}  // namespace cesium_terrain
