// The store seam. A store is one way to keep a tileset: a folder, an archive or a kind of server.
// To add one, define its StoreKind in a file of its own, declare it below, and give it a row in
// store_table.cpp.
//
// A store promises that:
// - recognises() goes by the name and the first bytes, and asks no server;
// - the TileStore that open() gives reads a tile's bytes as they are stored, from any thread, and
//   gives nothing only for a tile that is absent. Every other failure throws;
// - if it can be listed, it lists exactly the tiles that it reads;
// - once its Destination has published, it opens with what was put there and nothing else;
// - no message has a URL's query, a password or a token in it.
#pragma once

#include "core/base/context.hpp"
#include "core/stores/destination.hpp"
#include "core/stores/store_options.hpp"
#include "core/stores/tile_store.hpp"

namespace cesium_terrain {

struct StoreKind;

/// One manifest and its tiles. A tileset has several where `parentUrl` stacks them.
struct TileLayer {
    const StoreKind* kind = nullptr;
    std::string name;  ///< Of the manifest, or else the folder; fit for messages.
    Manifest manifest;
    std::shared_ptr<TileStore> store;
    bool has_manifest = true;
    std::shared_ptr<const TileSource> coverage_files;  ///< Null unless the manifest lists some.
};

/// Thrown for a layer.json or zip file that is some other program's.
struct NotTerrain : Error {
    using Error::Error;
};

/// What a path leads to. A name that is about to be written counts as absent.
enum class PathType { absent, file, folder, remote };

/// A name that a user gave, and what is known of it so far.
struct StoreName {
    StoreHost host;
    std::string path;
    PathType type = PathType::absent;
    std::string first_bytes;  ///< Read only when no store knows a file by its name.

    bool may_be_file() const { return type == PathType::file || type == PathType::absent; }
};

/// Whether a name holds terrain. It is `maybe` if only opening can tell, or can say what is wrong.
enum class IsTerrain { no, maybe, yes };

struct StoreKind {
    const char* extension = "";  ///< Empty unless a whole tileset is one file.

    bool (*recognises)(const StoreName& name) = nullptr;
    /// Strict, and cheap for other programs' files. If it is null, the store is never guessed.
    IsTerrain (*identify)(const StoreName& name) = nullptr;
    /// The layers, from the top one down.
    std::vector<TileLayer> (*open)(const StoreName& name, const StoreOptions& options,
                                   const Context& context) = nullptr;
    /// Null if the store is only read. It throws if something else is in the way.
    std::unique_ptr<Destination> (*create)(const StoreName& name) = nullptr;

    // The rest is for messages, and for advice on how to mend a tileset.
    const char* description = "";  ///< As in "a tileset is written to a folder".
    const char* manifest_place = "layer.json";
    const char* how_to_gunzip = "store them unzipped";
    bool expects_gzip = false;  ///< Its servers declare gzip by themselves.

    bool is_archive() const { return *extension != '\0'; }
};

/// For StoreKind::create.
template <class Own>
std::unique_ptr<Destination> make_destination(const StoreName& name) {
    return std::make_unique<Own>(name);
}

extern const StoreKind ion_store;
extern const StoreKind arcgis_store;
extern const StoreKind single_tile_store;
extern const StoreKind mbtiles_store;
extern const StoreKind pmtiles_store;
extern const StoreKind template_store;
extern const StoreKind zip_store;
extern const StoreKind web_store;
extern const StoreKind folder_store;

}  // namespace cesium_terrain
