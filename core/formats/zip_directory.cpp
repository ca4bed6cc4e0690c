// The layout is that of PKWARE's APPNOTE.TXT, section 4.3.

#include "core/formats/zip_directory.hpp"

#include <algorithm>
#include <array>

#include "core/formats/byte_reader.hpp"

namespace cesium_terrain {
namespace {

using ByteSpan = std::span<const std::uint8_t>;
using Signature = std::array<std::uint8_t, 4>;

constexpr Signature record_signature = {'P', 'K', 1, 2};
constexpr Signature end_signature = {'P', 'K', 5, 6};
constexpr Signature wide_end_signature = {'P', 'K', 6, 6};
constexpr Signature locator_signature = {'P', 'K', 6, 7};

constexpr std::size_t record_bytes = 46;
constexpr std::uint16_t utf8_flag = 0x800;
constexpr std::uint16_t stored_method = 0;
constexpr std::uint16_t deflate_method = 8;

/// The number that lies `offset` bytes into a header.
template <class T>
T field(ByteSpan header, std::size_t offset) {
    ByteReader reader(header, "zip file");
    reader.take(offset, "header");
    return reader.read<T>("header");
}

ByteSpan signed_with(const Signature& signature, ByteSpan header) {
    if (field<Signature>(header, 0) != signature) {
        throw Error("a header of the zip file is damaged");
    }
    return header;
}

Bytes read_records(std::uint64_t file_size, const ZipDirectory::ReadAt& read_at) {
    constexpr std::ptrdiff_t locator_bytes = 20;
    constexpr std::uint64_t longest_tail = locator_bytes + 22 + 65535;  // It ends with a comment.
    const Bytes tail = read_at(file_size - std::min(file_size, longest_tail), longest_tail);
    const auto end =
        std::find_end(tail.begin(), tail.end(), end_signature.begin(), end_signature.end());
    std::uint64_t size = field<std::uint32_t>({end, tail.end()}, 12);
    std::uint64_t offset = field<std::uint32_t>({end, tail.end()}, 16);
    if (const ByteSpan locator(end - std::min(locator_bytes, end - tail.begin()), end);
        std::ssize(locator) == locator_bytes && field<Signature>(locator, 0) == locator_signature) {
        const Bytes wide_end = read_at(field<std::uint64_t>(locator, 8), 56);
        size = field<std::uint64_t>(signed_with(wide_end_signature, wide_end), 40);
        offset = field<std::uint64_t>(wide_end, 48);
    }
    constexpr std::uint64_t most_bytes = std::uint64_t{1} << 31;
    if (size > std::min(file_size, most_bytes) || offset > file_size - size) {
        throw Error("the zip file's directory is damaged or too large");
    }
    return read_at(offset, size);
}

/// Numbers that do not fit into 32 bits are in an extra field, in this order.
void widen(const std::array<std::uint64_t*, 3>& numbers, ByteReader extras) {
    constexpr std::uint16_t zip64_tag = 1;
    while (extras.left() >= 4) {
        const auto tag = extras.read<std::uint16_t>("extra field");
        ByteReader extra = extras.part(extras.read<std::uint16_t>("extra field"), "extra field");
        for (std::uint64_t* number : numbers) {
            if (tag == zip64_tag && *number == 0xFFFFFFFF) {
                *number = extra.read<std::uint64_t>("extra field");
            }
        }
    }
}

/// Mends the name in place.
std::string_view name_in(std::span<std::uint8_t> stored) {
    std::ranges::replace(stored, '\\', '/');  // As PowerShell writes them.
    const std::string_view name(reinterpret_cast<const char*>(stored.data()), stored.size());
    return name.starts_with("./") ? name.substr(2) : name;
}

std::string with_slash(std::string_view folder) {
    return std::string(folder) + (folder.empty() || folder.ends_with('/') ? "" : "/");
}

}  // namespace

ZipDirectory::ZipDirectory(std::uint64_t file_size, const ReadAt& read_at, const Recode& recode)
    : records_(read_records(file_size, read_at)) {
    entries_.reserve(records_.size() / record_bytes);
    for (ByteReader reader(records_, "zip file"); reader.left() > 0;) {
        const ByteSpan record = signed_with(record_signature, reader.take(record_bytes, "list"));
        const ByteSpan name = reader.take(field<std::uint16_t>(record, 28), "list");
        Entry& entry = entries_.emplace_back(Entry{.name = name_in(std::span(records_).subspan(
                                                       name.data() - records_.data(), name.size())),
                                                   .offset = field<std::uint32_t>(record, 42),
                                                   .packed_size = field<std::uint32_t>(record, 20),
                                                   .size = field<std::uint32_t>(record, 24),
                                                   .crc = field<std::uint32_t>(record, 16),
                                                   .method = field<std::uint16_t>(record, 10)});
        if ((field<std::uint16_t>(record, 8) & utf8_flag) == 0 &&
            std::ranges::any_of(name, [](std::uint8_t byte) { return byte > 127; })) {
            entry.name = recoded_.emplace_back(recode(std::string(entry.name)));
        }
        widen({&entry.size, &entry.packed_size, &entry.offset},
              reader.part(field<std::uint16_t>(record, 30), "list"));
        reader.take(field<std::uint16_t>(record, 32), "list");
    }
    // Of two files with one name, GDAL takes the first too.
    std::ranges::stable_sort(entries_,
                             [](const Entry& a, const Entry& b) { return a.name < b.name; });
}

std::vector<ZipDirectory::Entry>::const_iterator ZipDirectory::first_from(
    std::string_view name) const {
    return std::ranges::partition_point(entries_,
                                        [name](const Entry& entry) { return entry.name < name; });
}

const ZipDirectory::Entry* ZipDirectory::find(std::string_view name) const {
    const auto first = first_from(name);
    return first != entries_.end() && first->name == name ? &*first : nullptr;
}

bool ZipDirectory::has_folder(std::string_view name) const {
    const std::string prefix = with_slash(name);
    const auto first = first_from(prefix);
    return first != entries_.end() && first->name.starts_with(prefix);
}

std::vector<std::string> ZipDirectory::list(std::string_view folder) const {
    const std::string prefix = with_slash(folder);
    std::vector<std::string> names;
    for (auto next = first_from(prefix);
         next != entries_.end() && next->name.starts_with(prefix);) {
        const std::size_t slash = next->name.find('/', prefix.size());
        names.emplace_back(next->name.substr(prefix.size(), slash - prefix.size()));
        next = slash == std::string_view::npos ? next + 1
                                               : first_from(prefix + names.back() + char('/' + 1));
    }
    std::erase(names, "");
    return names;
}

std::optional<Bytes> ZipDirectory::try_read(std::string_view name, std::size_t limit_bytes,
                                            const ReadAt& read_at) const {
    constexpr std::size_t header_bytes = 30;
    const Entry* const entry = find(name);
    if (entry == nullptr) {
        return std::nullopt;
    }
    // Packing makes a tiny file a few bytes longer.
    if (entry->size > limit_bytes || entry->packed_size / 2 > limit_bytes + 32) {
        throw Error("larger than the limit of ", limit_bytes, " bytes for such a file");
    }
    if (entry->method != stored_method && entry->method != deflate_method) {
        return std::nullopt;
    }
    const Bytes header = read_at(entry->offset, header_bytes);
    const std::size_t name_and_extra_bytes =
        field<std::uint16_t>(header, 26) + field<std::uint16_t>(header, 28);
    Bytes packed = read_at(entry->offset + header_bytes + name_and_extra_bytes, entry->packed_size);
    auto file = entry->method == deflate_method ? inflate(packed, entry->size) : std::move(packed);
    if (!file || file->size() != entry->size || crc32(*file) != entry->crc) {
        throw Error("does not match its checksum; the zip file is damaged or encrypted");
    }
    return file;
}

}  // namespace cesium_terrain
