// The store of tiles on a web server, named by their layer.json or by its folder.

#include "core/stores/layer_json.hpp"
#include "core/stores/layout.hpp"

namespace cesium_terrain {

const StoreKind web_store = {
    .recognises = [](const StoreName& name) { return is_url(name.path); },
    .identify =
        [](const StoreName& name) {
            return is_manifest_name(without_secrets(name.path)) ? IsTerrain::yes : IsTerrain::no;
        },
    .open =
        [](const StoreName& name, const StoreOptions& options, const Context& /*context*/) {
            const Resource place = Resource::named(name.path, options, name.host);
            const bool is_manifest = has_extension(name.path, ".json");
            return open_layer_json(is_manifest ? place : place.as_folder(), is_manifest, options);
        },
    .manifest_place = "the server's layer.json"};

}  // namespace cesium_terrain
