// The store of tiles that are named by an address with {z}, {x} and {y}, on a server or on disk.

#include "core/stores/layer_json.hpp"
#include "core/stores/layout.hpp"

namespace cesium_terrain {
namespace {

std::vector<TileLayer> open_template(const StoreName& name, const StoreOptions& options,
                                     const Context& /*context*/) {
    const std::string& path = name.path;
    const std::size_t slash =
        path.find_last_of("/\\", std::min({path.find("{z}"), path.find("{x}"), path.find("{y}")}));
    const std::string start = slash == std::string::npos ? "." : path.substr(0, slash + 1);
    const Resource folder = Resource::named(start, options, name.host);
    const bool is_cesiums = has_extension(path, ".terrain");
    TileLayer layer = layer_in(
        folder,
        is_cesiums ? layout_of(path.substr(slash + 1)) : picture_layout(path.substr(slash + 1)),
        options);
    return {std::move(layer)};
}

}  // namespace

const StoreKind template_store = {
    .recognises = [](const StoreName& name) { return is_tile_template(name.path); },
    .open = open_template};

}  // namespace cesium_terrain
