// Reads a zip file's central directory, and single files by it.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <string_view>

#include "core/base/gzip.hpp"

namespace cesium_terrain {

/// The list of files at the end of a zip file. Names are paths from its top, which is "".
class ZipDirectory {
public:
    /// Gives `size` bytes of the zip file from `offset` on, or fewer at its end.
    using ReadAt = std::function<Bytes(std::uint64_t offset, std::size_t size)>;

    /// Gives a name in UTF-8 that is neither ASCII nor declared as UTF-8.
    using Recode = std::function<std::string(const std::string&)>;

    /// Throws if it is damaged.
    ZipDirectory(std::uint64_t file_size, const ReadAt& read_at, const Recode& recode);

    ZipDirectory(const ZipDirectory&) = delete;
    ZipDirectory& operator=(const ZipDirectory&) = delete;

    bool has_file(std::string_view name) const { return find(name) != nullptr; }
    bool has_folder(std::string_view name) const;
    std::vector<std::string> list(std::string_view folder) const;

    /// Nothing unless the file is there, and stored or deflated. Throws if it is damaged, encrypted
    /// or past the limit.
    std::optional<Bytes> try_read(std::string_view name, std::size_t limit_bytes,
                                  const ReadAt& read_at) const;

private:
    struct Entry {
        std::string_view name;  ///< In `records_` or `recoded_`.
        std::uint64_t offset = 0;
        std::uint64_t packed_size = 0;
        std::uint64_t size = 0;
        std::uint32_t crc = 0;
        std::uint16_t method = 0;
    };

    std::vector<Entry>::const_iterator first_from(std::string_view name) const;
    const Entry* find(std::string_view name) const;

    Bytes records_;
    std::deque<std::string> recoded_;
    std::vector<Entry> entries_;  ///< By name.
};

}  // namespace cesium_terrain
