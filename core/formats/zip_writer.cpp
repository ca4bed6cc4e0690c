#include "core/formats/zip_writer.hpp"

#include <cassert>

namespace cesium_terrain {
namespace {

using U16 = std::uint16_t;
using U32 = std::uint32_t;
using U64 = std::uint64_t;

constexpr U16 plain_version = 20;
constexpr U16 zip64_version = 45;
constexpr U32 too_large = 0xFFFF'FFFF;

template <class... Fields>
std::string packed(const Fields&... fields) {
    return (std::string(reinterpret_cast<const char*>(&fields), sizeof(fields)) + ...);
}

}  // namespace

void ZipWriter::add(const std::string& name, ByteSpan gzipped) {
    assert(has_gzip_header(gzipped));
    constexpr std::size_t header_bytes = 10;
    const std::string_view whole(reinterpret_cast<const char*>(gzipped.data()), gzipped.size());
    const std::string_view deflated = whole.substr(header_bytes, whole.size() - header_bytes - 8);
    const std::string trailer(whole.substr(whole.size() - 8));  // The CRC, and the size.

    constexpr U16 deflate = 8;
    constexpr U16 first_of_1980 = 0x21;
    const bool is_far = offset_ >= too_large;
    const U16 version = is_far ? zip64_version : plain_version;
    const std::string common = packed(version, U16{0}, deflate, U16{0}, first_of_1980) +
                               trailer.substr(0, 4) + packed(U32(deflated.size())) +
                               trailer.substr(4) + packed(U16(name.size()));
    const std::string extra = is_far ? packed(U16{1}, U16{8}, offset_) : "";
    directory_ += "PK\1\2" + packed(version) + common +
                  packed(U16(extra.size()), U16{0}, U16{0}, U16{0}, U32{0},
                         is_far ? too_large : U32(offset_)) +
                  name + extra;
    const std::string header = "PK\3\4" + common + packed(U16{0}) + name;
    out_ << header << deflated;
    offset_ += header.size() + deflated.size();
    ++count_;
}

void ZipWriter::finish() {
    const U64 size = directory_.size();
    out_ << directory_;
    if (count_ >= 0xFFFF || offset_ + size >= too_large) {
        out_ << "PK\6\6"
             << packed(U64{44}, zip64_version, zip64_version, U32{0}, U32{0}, count_, count_, size,
                       offset_)
             << "PK\6\7" << packed(U32{0}, offset_ + size, U32{1});
    }
    const auto count = U16(std::min<U64>(count_, 0xFFFF));
    out_ << "PK\5\6"
         << packed(U16{0}, U16{0}, count, count, U32(std::min<U64>(size, too_large)),
                   U32(std::min<U64>(offset_, too_large)), U16{0});
}

}  // namespace cesium_terrain
