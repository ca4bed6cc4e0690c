// Animated GIF and WebP files, which repeat for ever.
#pragma once

#include <functional>
#include <span>

#include "core/base/image.hpp"

namespace cesium_terrain {

/// Frames, which all have one size, are drawn in turn as they are asked for.
struct Animation {
    int frame_count = 1;
    double frames_per_s = 12;
    std::function<Image(int)> draw;
};

/// Takes the file's bytes in their order.
using ByteSink = std::function<void(std::span<const std::uint8_t>)>;

void encode_gif(const Animation& animation, const ByteSink& sink);
void encode_webp(const Animation& animation, const ByteSink& sink);

}  // namespace cesium_terrain
