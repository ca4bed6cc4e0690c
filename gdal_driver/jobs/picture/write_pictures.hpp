// Saves maps and views as a PictureOutput asks.
#pragma once

#include "core/render/figure/figure.hpp"
#include "gdal_driver/jobs/picture/picture_output.hpp"

namespace cesium_terrain {

struct Picture {
    std::shared_ptr<GDALDataset> raster;
    Caption caption;
    bool shows_clock = false;  ///< Its time is written on it in an animation.
};

/// The caption that a map carries, with its scale and north.
Caption map_caption(GDALDataset& map);

/// Throws if the output cannot be written, as far as that is known before anything is drawn.
void check_output(const PictureOutput& output, const std::vector<std::string>& inputs);

/// `draw` gives each frame, or for a still picture frame 0. Each file appears whole or not at all.
void write_pictures(const std::function<Picture(int)>& draw, const PictureOutput& output,
                    const std::vector<std::string>& inputs, const Progress& progress);

}  // namespace cesium_terrain
