// The table of stores. Opening, identifying and writing a tileset all begin here.
#pragma once

#include "core/stores/store.hpp"

namespace cesium_terrain {

/// Of those that recognise a name, the first has it.
const std::vector<const StoreKind*>& stores();

/// The store that a name is meant for, going by its spelling alone.
const StoreKind& store_named(const std::string& path, const StoreHost& host);

/// The store that is there, or null if nothing is. It asks no server.
const StoreKind* store_at(const std::string& path, const StoreHost& host);

/// Reads no file unless its name is that of a store.
IsTerrain identify_tileset(const StoreName& name);

/// The layers of whatever `path` names, from the top one down. For a single tile, `available` is
/// empty if nothing says where it lies.
std::vector<TileLayer> open_store(const std::string& path, const StoreOptions& options,
                                  const StoreHost& host, const Context& context);

/// Throws for a name that is meant for something else, or that something else has.
std::unique_ptr<Destination> destination_at(const std::string& path, const StoreHost& host);

}  // namespace cesium_terrain
