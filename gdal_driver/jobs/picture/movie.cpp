#include "gdal_driver/jobs/picture/movie.hpp"

#include <cpl_spawn.h>

#include <filesystem>

#include "core/base/error.hpp"
#include "gdal_driver/host/datasets.hpp"

namespace cesium_terrain {
namespace {

/// A running ffmpeg, which reads pictures from a pipe.
class Ffmpeg {
public:
    Ffmpeg(double frames_per_s, const std::string& path) {
        // Players need even sides and this pixel format.
        const CPLStringList arguments =
            to_string_list({"ffmpeg",      "-nostdin",
                            "-loglevel",   "error",
                            "-f",          "image2pipe",
                            "-codec:v",    "ppm",
                            "-framerate",  concat(frames_per_s),
                            "-i",          "pipe:0",
                            "-vf",         "crop=trunc(iw/2)*2:trunc(ih/2)*2:0:0",
                            "-pix_fmt",    "yuv420p",
                            "-crf",        "18",
                            "-movflags",   "+faststart",
                            "-f",          "mp4",
                            "file:" + path});
        process_ = CPLSpawnAsync(nullptr, arguments.List(), TRUE, FALSE, FALSE, nullptr);
        if (process_ == nullptr) {
            throw Error("ffmpeg cannot be started");
        }
    }
    Ffmpeg(const Ffmpeg&) = delete;
    Ffmpeg& operator=(const Ffmpeg&) = delete;
    ~Ffmpeg() { finish(); }

    /// Returns false if ffmpeg has ended.
    bool add(const Image& frame) {
        const auto& [red, green, blue] = frame;
        std::string file = concat("P6\n", red.width(), ' ', red.height(), "\n255\n");
        const std::size_t head = file.size();
        file.resize(head + 3 * red.size());
        for (std::size_t i = 0; i < 3 * red.size(); ++i) {
            file[head + i] = char(frame[i % 3].data()[i / 3]);
        }
        return CPLPipeWrite(CPLSpawnAsyncGetOutputFileHandle(process_), file.data(),
                            int(file.size())) != 0;
    }

    /// Returns whether it has succeeded.
    bool finish() {
        if (process_ == nullptr) {
            return false;
        }
        CPLSpawnAsyncCloseOutputFileHandle(process_);
        return CPLSpawnAsyncFinish(std::exchange(process_, nullptr), TRUE, FALSE) == 0;
    }

private:
    CPLSpawnedProcess* process_;
};

}  // namespace

void require_ffmpeg() {
#ifdef _WIN32
    constexpr auto separator = ";", program = "ffmpeg.exe";
#else
    constexpr auto separator = ":", program = "ffmpeg";
#endif
    const auto has_it = [&](std::string_view folder) {
        std::error_code absent;
        return std::filesystem::is_regular_file(std::filesystem::path(folder) / program, absent);
    };
    if (std::ranges::none_of(split(CPLGetConfigOption("PATH", ""), separator), has_it)) {
        throw Error(
            "an MP4 needs the program ffmpeg, which is not on the PATH; install it, or write a "
            ".webp or a .gif");
    }
}

void encode_mp4(const Animation& animation, const std::string& path) {
    Ffmpeg ffmpeg(animation.frames_per_s, path);
    int frame = 0;
    while (frame < animation.frame_count && ffmpeg.add(animation.draw(frame))) {
        ++frame;
    }
    if (!ffmpeg.finish() || frame < animation.frame_count) {
        throw Error("ffmpeg has failed to encode it; see its own message");
    }
}

}  // namespace cesium_terrain
