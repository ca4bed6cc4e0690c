// Everything that differs between the supported versions of GDAL.
#pragma once

#include <gdal_priv.h>

#include <algorithm>
#include <array>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <utility>

#define HAS_INTERPOLATE_AT_POINT (GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 10, 0))

namespace cesium_terrain {

/// Takes over text that GDAL allocated.
inline std::string take_text(char* text) {
    const std::unique_ptr<char, decltype(&VSIFree)> owner(text, &VSIFree);
    return text != nullptr ? text : "";
}

inline constexpr bool has_int8 = GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 7, 0);

using OptionList =
    std::conditional_t<GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 13, 0), CSLConstList, char**>;

using MetadataList = decltype(std::declval<GDALDataset>().GetMetadata());

using GeoTransform = std::array<double, 6>;

/// The driver for vector layers in memory.
inline constexpr const char* memory_vector_driver =
    GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 11, 0) ? "MEM" : "Memory";

inline bool may_use_overviews([[maybe_unused]] const GDALRasterIOExtraArg& extra) {
#if RASTERIO_EXTRA_ARG_CURRENT_VERSION >= 2
    return extra.nVersion < 2 || extra.bUseOnlyThisScale == 0;
#else
    return true;
#endif
}

/// A dataset whose georeferencing is given once and for all.
class PlacedDataset : public GDALDataset {
public:
#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 12, 0)
    CPLErr GetGeoTransform(GDALGeoTransform& transform) const override {
        return copy_geotransform(transform.data());
    }
#else
    CPLErr GetGeoTransform(double* transform) override {
        return copy_geotransform(transform);
    }
#endif

    /// Sets the name and open options that GDAL stores in a VRT, in the place of the given ones.
    void show_as(const std::string& name, CPLStringList options) {
        SetDescription(name.c_str());
        CSLDestroy(std::exchange(papszOpenOptions, options.StealList()));
    }

protected:
    void place(const GeoTransform& transform) {
        geotransform_ = transform;
    }

private:
    CPLErr copy_geotransform(double* transform) const {
        const GeoTransform given = geotransform_.value_or(GeoTransform{0, 1, 0, 0, 0, 1});
        std::ranges::copy(given, transform);
        return geotransform_ ? CE_None : CE_Failure;
    }

    std::optional<GeoTransform> geotransform_;
};

}  // namespace cesium_terrain
