// Refuses copies that are too large to be meant.
#pragma once

#include <gdal_priv.h>

#include <memory>
#include <optional>
#include <string>

#include "gdal_driver/host/output_gate.hpp"

namespace cesium_terrain {

/// If a raster of this size is past the limit for a copy, a message that says by how much.
/// `remedy` says how to narrow it.
std::optional<std::string> oversize(int width, int height, int pixel_bytes, const char* remedy);

/// Stops a copy that is too large to be meant, as of a worldwide tileset at full depth. GDAL
/// announces a copy through AdviseRead but ignores the answer, so the refusal comes when the
/// output's driver is asked to make the file, or failing that, at the copy's first read. A dataset
/// shares its guard with its overviews, where a COG's copy begins.
class SizeGuard : public std::enable_shared_from_this<SizeGuard> {
public:
    explicit SizeGuard(const char* remedy) : remedy_(remedy) {}

    /// Warns if the announced read is past the limit.
    void advise(GDALRasterBand& band, int x, int y, int buffer_width, int buffer_height);

    /// gdalwarp makes its output before it announces anything, but it first asks each band for its
    /// colour interpretation. Call this then.
    void watch_for_warp(GDALRasterBand& band);

    /// Throws if a read from this corner, pixel for pixel, begins such a copy.
    void check(GDALRasterBand& band, int x, int y);

private:
    /// Makes this the guard that judges this thread's next output.
    void stand_at_gate();
    void describe(GDALRasterBand& band);
    static std::optional<std::string> judge(const PlannedOutput& output);
    std::optional<std::string> refusal_for(int width, int height) const;

    const char* remedy_;
    std::string name_;
    int pixel_bytes_ = 0;
    bool is_warped_ = false;  ///< From gdalwarp's first question until its first read.
    std::optional<std::string> refusal_;
    int advised_width_ = 0;  ///< Of the raster.
    int x_ = 0;
    int y_ = 0;
};

}  // namespace cesium_terrain
