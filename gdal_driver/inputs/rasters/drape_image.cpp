#include "gdal_driver/inputs/rasters/drape_image.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <iomanip>
#include <set>

#include "core/base/text.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/map_grid.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"

namespace cesium_terrain {
namespace {

using Arguments = std::vector<std::string>;
using Bands = std::array<int, 3>;

/// gdal_translate to a VRT, which keeps its source open.
std::shared_ptr<GDALDataset> view_of(const std::shared_ptr<GDALDataset>& image,
                                     Arguments arguments) {
    arguments.insert(arguments.end(), {"-of", "VRT", "-a_nodata", "none"});
    return {translate(*image, "", arguments).release(),
            [image](GDALDataset* view) { GDALClose(view); }};
}

/// 0 if there is none.
int band_meaning(GDALDataset& image, GDALColorInterp meaning) {
    for (GDALRasterBand* band : image.GetBands()) {
        if (band->GetColorInterpretation() == meaning) {
            return band->GetBand();
        }
    }
    return 0;
}

Bands colour_bands(GDALDataset& image) {
    const Bands named{band_meaning(image, GCI_RedBand), band_meaning(image, GCI_GreenBand),
                      band_meaning(image, GCI_BlueBand)};
    if (std::ranges::count(named, 0) == 0) {
        return named;
    }
    return image.GetRasterCount() < 3 ? Bands{1, 1, 1} : Bands{1, 2, 3};
}

/// One range for all three, which keeps the hues. That of a colour image begins at black.
void add_stretch(GDALDataset& image, const Bands& bands, Arguments& arguments) {
    double low = bands[0] == bands[1] ? infinity : 0;
    double high = -infinity;
    for (const int band : std::set(bands.begin(), bands.end())) {
        if (std::array<double, 2> range{};
            image.GetRasterBand(band)->ComputeRasterMinMax(TRUE, range.data()) == CE_None) {
            low = std::min(low, range[0]);
            high = std::max(high, range[1]);
        }
    }
    if (low < high) {
        for (const char* flag : {"-scale_1", "-scale_2", "-scale_3"}) {
            arguments.insert(arguments.end(), {flag, concat(low), concat(high)});
        }
        arguments.insert(arguments.end(), {"-scale_4", "0", "255"});
    }
}

/// An image whose mask hides a pixel only where every band has nodata.
std::shared_ptr<GDALDataset> with_shared_nodata(const std::shared_ptr<GDALDataset>& image) {
    std::vector<std::string> values;
    for (GDALRasterBand* band : image->GetBands()) {
        // GDAL's shared mask would never match a NaN.
        if (band->GetMaskFlags() != GMF_NODATA || std::isnan(band->GetNoDataValue())) {
            return image;
        }
        values.push_back(concat(std::setprecision(17), band->GetNoDataValue()));
    }
    if (values.size() == 1) {
        return image;
    }
    std::shared_ptr<GDALDataset> view =
        view_of(image, {"-mo", "NODATA_VALUES=" + join(values, " ")});
    // The mask stays, and the item would not fit a copy with other bands.
    view->GetRasterBand(1)->GetMaskBand();
    view->SetMetadataItem("NODATA_VALUES", nullptr);
    return view;
}

}  // namespace

std::shared_ptr<GDALDataset> open_drape(const std::string& name) {
    const std::shared_ptr<GDALDataset> image = open_raster(name);
    MapGrid::of(*image);
    if (image->GetRasterBand(1)->GetColorTable() != nullptr) {
        return view_of(image, {"-ot", "Byte", "-expand", "rgba"});
    }
    const Bands bands = colour_bands(*image);
    Arguments arguments = {"-ot", "Byte"};
    for (const int band : bands) {
        arguments.insert(arguments.end(), {"-b", concat(band)});
    }
    if (image->GetRasterBand(bands[0])->GetRasterDataType() != GDT_Byte) {
        add_stretch(*image, bands, arguments);
    }
    // GDAL takes an alpha band for the mask only if it is the second or the fourth.
    const int alpha = image->GetRasterCount() > 4 ? band_meaning(*image, GCI_AlphaBand) : 0;
    arguments.insert(arguments.end(), {"-b", alpha > 0 ? concat(alpha) : "mask"});
    return view_of(with_shared_nodata(image), arguments);
}

}  // namespace cesium_terrain
