// cesium-terrain serve: listens, and says what to paste into each viewer.

#include <iostream>

#include "gdal_driver/host/gdal_context.hpp"
#include "plugin/cli/command.hpp"
#include "plugin/cli/serve/tile_server.hpp"

namespace cesium_terrain {
namespace {

void announce(const std::string& address, bool quiet) {
    std::cout << "Open " << address << "/ to see the terrain. Ctrl-C stops the server.\n";
    if (!quiet) {
        std::cout << "\nCesiumJS:\n  viewer.terrainProvider = await "
                     "Cesium.CesiumTerrainProvider.fromUrl(\""
                  << address
                  << "/cesium/\", {requestVertexNormals: true, requestWaterMask: true});\n"
                  << "MapLibre:\n  map.addSource(\"terrain\", {type: \"raster-dem\", url: \""
                  << address
                  << "/maplibre/tiles.json\"});\n  map.setTerrain({source: \"terrain\"});\n"
                  << "QGIS with this plugin, and GDAL:\n  CesiumTerrain:" << address
                  << "/cesium/layer.json\n";
    }
    std::cout.flush();
}

int run_serve(const Invocation& given) {
    auto request = parse_request<ServeRequest>(given.options.List());
    request.sources = given.operands;
    const Context context = gdal_context();
    const ServedTerrain terrain(request, context);
    serve_over_http(terrain, request,
                    [&](const std::string& address) { announce(address, given.quiet); });
    return 0;
}

}  // namespace

Command serve_command() {
    return {.name = "serve",
            .summary = "A tileset or DEMs in a browser, and as tiles for CesiumJS and MapLibre",
            .operands = {{.name = "SOURCE",
                          .help = "A tileset, or DEMs, folders, lists and recipes",
                          .repeats = true}},
            .options = option_table<ServeRequest>(),
            .examples = {"terrain.mbtiles", "world.tif town-lidar/ --port 8080",
                         "tiles --allow-origin https://sandcastle.cesium.com"},
            .task = Task::reading,
            .run = run_serve};
}

}  // namespace cesium_terrain
