// Where and how to save a map or a view: as it is, as a figure, or as frames in motion.
#pragma once

#include "gdal_driver/host/write_raster.hpp"

namespace cesium_terrain {

struct FigureRequest {
    bool is_wanted = false;
    std::optional<std::string> title;
    std::optional<std::string> credit;

    void declare(OptionSet& options);
};

enum class Motion { none, gif, webp, mp4 };

/// declare() describes each field.
struct PictureOutput : RasterOutput {
    FigureRequest figure;
    std::optional<int> frame_count;
    double frames_per_s = 12;

    void declare(OptionSet& options);

    /// The kind of file that takes all frames. It goes by the name, unless a format was given.
    Motion motion() const;

    /// Settles the number of frames, which stays empty for a still picture. `is_sweep` says that
    /// the sun is to move through a span of time.
    void count_frames(bool is_sweep, bool is_gif_an_orbit);

    /// The files that will be written.
    std::vector<std::string> paths() const;
};

}  // namespace cesium_terrain
