#pragma once

#include <gdal_priv.h>

#include <optional>
#include <string>

namespace cesium_terrain {

/// If a raster of this size is past the limit for a copy, a message that says by how much.
/// `remedy` says how to narrow it.
std::optional<std::string> oversize(int width, int height, int pixel_bytes, const char* remedy);

/// Stops a copy that is too large to be meant, as of a worldwide tileset at full depth. GDAL
/// announces a copy through AdviseRead but ignores the answer, so the refusal waits for the copy's
/// first read. A dataset shares its guard with its overviews, where a COG's copy begins.
class SizeGuard {
public:
    explicit SizeGuard(const char* remedy) : remedy_(remedy) {}

    /// Warns if the announced read is past the limit.
    void advise(GDALRasterBand& band, int x, int y, int buffer_width, int buffer_height);

    /// Throws if a read from this corner, pixel for pixel, begins such a copy.
    void check(GDALRasterBand& band, int x, int y);

private:
    const char* remedy_;
    std::optional<std::string> refusal_;
    int advised_width_ = 0;  ///< Of the raster.
    int x_ = 0;
    int y_ = 0;
};

}  // namespace cesium_terrain
