#include "core/formats/picture.hpp"

#include <png.h>
#include <webp/decode.h>
#include <webp/encode.h>

#include <csetjmp>
#include <cstring>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

constexpr std::string_view png_signature = "\x89PNG\r\n\x1A\n";

[[noreturn]] void refuse_lossy(const char* kind) {
    throw Error("is a ", kind, " picture, which is not terrain: lossy colours are no heights");
}

Grid<PicturePixel> room_for(std::int64_t width, std::int64_t height, int longest_side) {
    if (std::max(width, height) > longest_side) {
        throw Error("has ", width, " by ", height, " pixels, but a tile has at most ", longest_side,
                    " a side");
    }
    return Grid<PicturePixel>::unfilled(int(width), int(height));
}

/// libpng reports a failure with longjmp, so its calls stand in functions with nothing to destroy.
class PngReader {
public:
    explicit PngReader(ByteSpan file) : left_(file) {
        if (info_ == nullptr) {
            png_destroy_read_struct(&png_, nullptr, nullptr);
            throw std::bad_alloc();
        }
    }
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    Grid<PicturePixel> read(int longest_side) {
        require(read_header());
        if (png_get_bit_depth(png_, info_) > 8) {
            throw Error("has 16-bit samples, but RGB terrain has bytes");
        }
        Grid<PicturePixel> pixels = room_for(png_get_image_width(png_, info_),
                                             png_get_image_height(png_, info_), longest_side);
        require(read_rows(pixels));
        return pixels;
    }

private:
    static void require(bool is_read) {
        if (!is_read) {
            throw Error("the PNG file is damaged or cut short");
        }
    }

    static void take(png_structp png, png_bytep out, std::size_t size) {
        ByteSpan& left = *static_cast<ByteSpan*>(png_get_io_ptr(png));
        if (size > left.size()) {
            png_longjmp(png, 1);
        }
        std::copy_n(left.begin(), size, out);
        left = left.subspan(size);
    }

    bool read_header() {
        if (setjmp(png_jmpbuf(png_)) != 0) {
            return false;
        }
        png_set_read_fn(png_, &left_, take);
        png_read_info(png_, info_);
        return true;
    }

    bool read_rows(Grid<PicturePixel>& pixels) {
        if (setjmp(png_jmpbuf(png_)) != 0) {
            return false;
        }
        png_set_expand(png_);
        png_set_gray_to_rgb(png_);
        png_set_add_alpha(png_, 255, PNG_FILLER_AFTER);
        const int passes = png_set_interlace_handling(png_);
        for (int row = 0; row < passes * pixels.height(); ++row) {
            png_read_row(png_, pixels.row(row % pixels.height())->data(), nullptr);
        }
        return true;
    }

    ByteSpan left_;
    png_structp png_ = png_create_read_struct(
        PNG_LIBPNG_VER_STRING, nullptr, [](png_structp png, const char*) { png_longjmp(png, 1); },
        [](png_structp, const char*) {});
    png_infop info_ = png_create_info_struct(png_);
};

Grid<PicturePixel> decode_webp(ByteSpan file, int longest_side) {
    constexpr int lossless = 2;
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(file.data(), file.size(), &features) == VP8_STATUS_OK) {
        if (features.format != lossless) {
            refuse_lossy("lossy WebP");
        }
        Grid<PicturePixel> pixels = room_for(features.width, features.height, longest_side);
        if (WebPDecodeRGBAInto(file.data(), file.size(), pixels.data()->data(), pixels.size() * 4,
                               pixels.width() * 4) != nullptr) {
            return pixels;
        }
    }
    throw Error("the WebP file is damaged or cut short");
}

void append_big_endian(Bytes& file, std::size_t number) {
    for (const int shift : {24, 16, 8, 0}) {
        file.push_back(std::uint8_t(number >> shift));
    }
}

void append_chunk(Bytes& file, std::string_view name, const Bytes& content) {
    append_big_endian(file, content.size());
    file.insert(file.end(), name.begin(), name.end());
    file.insert(file.end(), content.begin(), content.end());
    append_big_endian(file, crc32(ByteSpan(file).last(name.size() + content.size())));
}

/// Writes each byte of `row` less its Paeth predictor. Both rows have a pixel of zeros before them.
void paeth_filter(const std::uint8_t* row, const std::uint8_t* above, int size, std::uint8_t* out) {
    for (int i = 0; i < size; ++i) {
        const int left = row[i - 3];
        const int up = above[i];
        const int corner = above[i - 3];
        const int from_left = std::abs(up - corner);
        const int from_up = std::abs(left - corner);
        const int from_corner = std::abs(left + up - 2 * corner);
        const int other = from_up <= from_corner ? up : corner;
        out[i] =
            std::uint8_t(row[i] - (from_left <= std::min(from_up, from_corner) ? left : other));
    }
}

/// libpng is bound to zlib, which takes several times as long as libdeflate for the same size.
Bytes encode_png(const Grid<PicturePixel>& pixels) {
    constexpr std::uint8_t paeth = 4;
    const int row_bytes = pixels.width() * 3;
    Bytes row(row_bytes + 4);
    Bytes above(row.size());
    Grid<std::uint8_t> filtered(row_bytes + 1, pixels.height(), paeth);
    for (int y = 0; y < pixels.height(); ++y) {
        for (int x = 0; x < pixels.width(); ++x) {
            std::memcpy(&row[3 + 3 * x], &pixels.at(x, y), sizeof(PicturePixel));
        }
        paeth_filter(&row[3], &above[3], row_bytes, filtered.row(y) + 1);
        row.swap(above);
    }
    Bytes header;
    append_big_endian(header, pixels.width());
    append_big_endian(header, pixels.height());
    header.insert(header.end(), {8, PNG_COLOR_TYPE_RGB, 0, 0, 0});
    Bytes file(png_signature.begin(), png_signature.end());
    append_chunk(file, "IHDR", header);
    append_chunk(file, "IDAT", zlib_stream({filtered.data(), filtered.size()}));
    append_chunk(file, "IEND", {});
    return file;
}

Bytes encode_webp(const Grid<PicturePixel>& pixels) {
    // Greater efforts take several times as long to save a few per cent.
    constexpr int effort = 1;
    WebPConfig config;
    WebPPicture picture;
    WebPMemoryWriter written;
    if (WebPConfigInit(&config) == 0 || WebPConfigLosslessPreset(&config, effort) == 0 ||
        WebPPictureInit(&picture) == 0) {
        throw Error("libwebp is not the release that this was built with");
    }
    WebPMemoryWriterInit(&written);
    picture.use_argb = 1;
    picture.width = pixels.width();
    picture.height = pixels.height();
    picture.writer = WebPMemoryWrite;
    picture.custom_ptr = &written;
    const bool is_encoded =
        WebPPictureImportRGBX(&picture, pixels.data()->data(), pixels.width() * 4) != 0 &&
        WebPEncode(&config, &picture) != 0;
    WebPPictureFree(&picture);
    const std::unique_ptr<WebPMemoryWriter, void (*)(WebPMemoryWriter*)> freed(
        &written, WebPMemoryWriterClear);
    if (!is_encoded) {
        throw std::bad_alloc();
    }
    return {written.mem, written.mem + written.size};
}

}  // namespace

std::optional<PictureType> picture_type_of(ByteSpan file) {
    const std::string_view bytes(reinterpret_cast<const char*>(file.data()), file.size());
    if (bytes.starts_with(png_signature)) {
        return PictureType::png;
    }
    if (bytes.starts_with("RIFF") && bytes.substr(0, 12).ends_with("WEBP")) {
        return PictureType::webp;
    }
    // A heightmap may begin as a JPEG file does, so the end counts too.
    return bytes.starts_with("\xFF\xD8\xFF") && bytes.ends_with("\xFF\xD9")
               ? std::optional(PictureType::jpeg)
               : std::nullopt;
}

const char* extension_of(PictureType type) {
    return std::array{"png", "webp", "jpg"}[int(type)];
}

Grid<PicturePixel> decode_lossless(ByteSpan file, int longest_side) {
    const std::optional<PictureType> type = picture_type_of(file);
    if (!type) {
        throw Error(file.size(), " bytes that are neither PNG nor WebP", describe_if_text(file));
    }
    if (type == PictureType::jpeg) {
        refuse_lossy("JPEG");
    }
    return type == PictureType::png ? PngReader(file).read(longest_side)
                                    : decode_webp(file, longest_side);
}

Bytes encode_lossless(const Grid<PicturePixel>& pixels, PictureType type) {
    return type == PictureType::png ? encode_png(pixels) : encode_webp(pixels);
}

}  // namespace cesium_terrain
