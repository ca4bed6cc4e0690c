// The stores' file system on std::filesystem, so that they can be tested without GDAL.
#pragma once

#include <filesystem>
#include <fstream>

#include "core/base/error.hpp"
#include "core/base/native_path.hpp"
#include "core/stores/store_host.hpp"

namespace cesium_terrain {

/// A path may begin with `virtual_prefix`, which keeps SQLite from opening the file by itself.
class LocalFiles final : public FileSystem {
public:
    static constexpr std::string_view virtual_prefix = "/vsitest";

    std::optional<Bytes> read(const std::string& path, std::size_t limit_bytes) const override {
        const auto size = size_of(path);
        if (size > limit_bytes) {
            throw Error(path, ": larger than the limit");
        }
        return size ? std::optional(open(path)(0, *size)) : std::nullopt;
    }

    std::vector<std::string> list(const std::string& folder) const override {
        std::vector<std::string> names;
        std::error_code absent;
        for (const auto& entry : std::filesystem::directory_iterator(real(folder), absent)) {
            names.push_back(path_text(entry.path().filename()));
        }
        return names;
    }

    bool has(const std::string& path) const override { return exists(real(path)); }
    bool is_folder(const std::string& path) const override { return is_directory(real(path)); }

    std::optional<std::uint64_t> size_of(const std::string& path) const override {
        return is_regular_file(real(path)) ? std::optional(file_size(real(path))) : std::nullopt;
    }

    RangeReader open(const std::string& path) const override {
        return [file = real(path)](std::uint64_t offset, std::size_t size) {
            std::ifstream stream(file, std::ios::binary);
            Bytes bytes(size);
            stream.seekg(std::streamoff(offset));
            stream.read(reinterpret_cast<char*>(bytes.data()), std::streamsize(size));
            bytes.resize(stream.gcount());
            return bytes;
        };
    }

    void write(const std::string& path, std::span<const std::uint8_t> bytes) const override {
        create_directories(real(path).parent_path());
        std::ofstream(real(path), std::ios::binary)
            .write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    }

    void move(const std::string& from, const std::string& to) const override {
        create_directories(real(to).parent_path());
        std::filesystem::rename(real(from), real(to));
    }

    void make_folders(const std::string& path) const override { create_directories(real(path)); }
    void remove(const std::string& path) const override { std::filesystem::remove(real(path)); }
    void remove_tree(const std::string& folder) const override { remove_all(real(folder)); }

    bool remove_if_empty(const std::string& folder) const override {
        std::error_code not_empty;
        return std::filesystem::remove(real(folder), not_empty);
    }

private:
    static std::filesystem::path real(const std::string& path) {
        return native_path(
            path.substr(path.starts_with(virtual_prefix) ? virtual_prefix.size() : 0));
    }
};

}  // namespace cesium_terrain
