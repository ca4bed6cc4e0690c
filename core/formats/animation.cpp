#include "core/formats/animation.hpp"

#include <gif_lib.h>
#include <webp/encode.h>
#include <webp/mux.h>

#include <cmath>
#include <vector>

#include "core/base/error.hpp"
#include "core/formats/palette.hpp"

namespace cesium_terrain {
namespace {

/// When a frame begins. Rounding each time, and not each delay, keeps the speed right.
int start_of(int frame, const Animation& animation, int ticks_per_s) {
    return int(std::lround(frame * ticks_per_s / animation.frames_per_s));
}

/// giflib writes into memory, since the sink may throw.
class GifFile {
public:
    explicit GifFile(const ByteSink& sink) : sink_(sink) {
        const auto append = [](GifFileType* file, const GifByteType* bytes, int count) {
            auto& pending = static_cast<GifFile*>(file->UserData)->pending_;
            pending.insert(pending.end(), bytes, bytes + count);
            return count;
        };
        file_ = EGifOpen(this, append, nullptr);
        check(file_ != nullptr ? GIF_OK : GIF_ERROR);
    }
    GifFile(const GifFile&) = delete;
    GifFile& operator=(const GifFile&) = delete;
    ~GifFile() { EGifCloseFile(file_, nullptr); }

    void begin(int width, int height) {
        EGifSetGifVersion(file_, true);
        check(EGifPutScreenDesc(file_, width, height, 8, 0, nullptr));
        constexpr std::array<GifByteType, 3> for_ever = {1, 0, 0};
        check(EGifPutExtensionLeader(file_, APPLICATION_EXT_FUNC_CODE));
        check(EGifPutExtensionBlock(file_, 11, "NETSCAPE2.0"));
        check(EGifPutExtensionBlock(file_, for_ever.size(), for_ever.data()));
        check(EGifPutExtensionTrailer(file_));
    }

    void add(const Image& frame, int hundredths_s, Palette& palette) {
        std::array<GifColorType, Palette::size> colours{};
        std::ranges::transform(palette.entries(), colours.begin(), [](const Palette::Entry& entry) {
            return GifColorType{entry[0], entry[1], entry[2]};
        });
        const ColorMapObject map{Palette::size, 8, false, colours.data()};
        const GraphicsControlBlock control{DISPOSE_DO_NOT, false, hundredths_s,
                                           NO_TRANSPARENT_COLOR};
        std::array<GifByteType, 4> packed{};
        EGifGCBToExtension(&control, packed.data());
        check(EGifPutExtension(file_, GRAPHICS_EXT_FUNC_CODE, packed.size(), packed.data()));
        check(EGifPutImageDesc(file_, 0, 0, frame[0].width(), frame[0].height(), false, &map));
        std::vector<std::uint8_t> row(frame[0].width());
        for (int y = 0; y < frame[0].height(); ++y) {
            palette.map_row(frame, y, row);
            check(EGifPutLine(file_, row.data(), int(row.size())));
        }
        sink_(std::exchange(pending_, {}));
    }

    void finish() {
        check(EGifCloseFile(std::exchange(file_, nullptr), nullptr));
        sink_(pending_);
    }

private:
    static void check(int status) {
        if (status == GIF_ERROR) {
            throw Error("the GIF cannot be encoded");
        }
    }

    const ByteSink& sink_;
    std::vector<std::uint8_t> pending_;
    GifFileType* file_;
};

}  // namespace

void encode_gif(const Animation& animation, const ByteSink& sink) {
    Palette palette;
    GifFile file(sink);
    for (int frame = 0; frame < animation.frame_count; ++frame) {
        const Image image = animation.draw(frame);
        if (frame == 0) {
            file.begin(image[0].width(), image[0].height());
        }
        palette.fit(image);
        file.add(image, start_of(frame + 1, animation, 100) - start_of(frame, animation, 100),
                 palette);
    }
    file.finish();
}

void encode_webp(const Animation& animation, const ByteSink& sink) {
    WebPConfig config;
    WebPAnimEncoderOptions options;
    bool is_sound = WebPConfigInit(&config) != 0 && WebPAnimEncoderOptionsInit(&options) != 0;
    config.quality = 88;
    config.method = 2;
    config.thread_level = 1;
    // Each frame is coded whole. Patches over the last one would leave ghosts of a slow change.
    options.kmax = 1;
    std::unique_ptr<WebPAnimEncoder, decltype(&WebPAnimEncoderDelete)> encoder(
        nullptr, &WebPAnimEncoderDelete);
    for (int frame = 0; frame < animation.frame_count && is_sound; ++frame) {
        const auto [red, green, blue] = animation.draw(frame);
        if (!encoder) {
            encoder.reset(WebPAnimEncoderNew(red.width(), red.height(), &options));
        }
        std::vector<std::uint32_t> pixels(red.size());
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            pixels[i] = 0xFF000000U | red.data()[i] << 16 | green.data()[i] << 8 | blue.data()[i];
        }
        WebPPicture picture;
        is_sound = WebPPictureInit(&picture) != 0;
        picture.use_argb = 1;
        picture.width = picture.argb_stride = red.width();
        picture.height = red.height();
        picture.argb = pixels.data();
        is_sound = is_sound && WebPAnimEncoderAdd(encoder.get(), &picture,
                                                  start_of(frame, animation, 1000), &config) != 0;
        WebPPictureFree(&picture);
    }
    WebPData file{};
    const std::unique_ptr<WebPData, void (*)(WebPData*)> owner(
        &file, [](WebPData* own) { WebPDataClear(own); });
    if (!is_sound ||
        WebPAnimEncoderAdd(encoder.get(), nullptr, start_of(animation.frame_count, animation, 1000),
                           nullptr) == 0 ||
        WebPAnimEncoderAssemble(encoder.get(), &file) == 0) {
        throw Error("the WebP cannot be encoded; it holds at most 16383 pixels a side and 4 GB");
    }
    sink({file.bytes, file.size});
}

}  // namespace cesium_terrain
