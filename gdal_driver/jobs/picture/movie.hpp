// MP4 files, which the program ffmpeg encodes.
#pragma once

#include <string>

#include "core/formats/animation.hpp"

namespace cesium_terrain {

/// Throws unless ffmpeg is on the PATH.
void require_ffmpeg();

/// `path` is a real file's.
void encode_mp4(const Animation& animation, const std::string& path);

}  // namespace cesium_terrain
