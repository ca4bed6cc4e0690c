// Files on any of GDAL's virtual file systems.
#pragma once

#include "core/base/gzip.hpp"
#include "core/stores/paths.hpp"

namespace cesium_terrain {

/// The file's bytes, or nothing if it is absent. Every other failure throws, as does a file over
/// `limit_bytes`.
std::optional<Bytes> read_file(const std::string& path, std::size_t limit_bytes);

/// Writes it whole or not at all, through `path`.partial, making its folders if need be.
void write_file(const std::string& path, std::span<const std::uint8_t> bytes);

/// Replaces what is at `to`, making its folders if need be.
void move_file(const std::string& from, const std::string& to);

/// A file that is absent already is no failure.
void remove_file(const std::string& path);

void make_folders(const std::string& path);

/// The names in a folder; none if it is absent or cannot be listed, as on most web servers.
std::vector<std::string> list_folder(const std::string& path);

bool exists(const std::string& path);
bool is_folder(const std::string& path);

}  // namespace cesium_terrain
