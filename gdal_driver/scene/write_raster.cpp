#include "gdal_driver/scene/write_raster.hpp"

#include <algorithm>
#include <array>

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/staged_output.hpp"

namespace cesium_terrain {
namespace {

constexpr double most_pixels = 2e10;

void check_fits(GDALDataset& source, GDALDriver& driver) {
    const double pixels = double(source.GetRasterXSize()) * source.GetRasterYSize();
    if (pixels > most_pixels) {
        throw Error(
            "would have ", source.GetRasterXSize(), " by ", source.GetRasterYSize(),
            " pixels, past the limit of 20 billion; narrow it with --extent or --resolution");
    }
    // GDAL would clamp heights or ids into bytes with only a warning.
    const char* type = GDALGetDataTypeName(source.GetRasterBand(1)->GetRasterDataType());
    const char* types = driver.GetMetadataItem(GDAL_DMD_CREATIONDATATYPES);
    const std::vector<std::string_view> names = split(types != nullptr ? types : type, " ");
    if (std::find(names.begin(), names.end(), type) == names.end()) {
        throw Error(driver.GetDescription(), " cannot hold this layer's ", type,
                    " values; write a .tif");
    }
}

}  // namespace

void write_raster(GDALDataset& source, const RasterOutput& output,
                  const std::vector<std::string>& inputs, GDALProgressFunc progress) {
    GDALDriver& driver = output_driver(output.path, output.format, GDAL_DCAP_RASTER);
    about(output.path, [&] { check_fits(source, driver); });
    const std::string format = driver.GetDescription();
    std::vector<std::string> arguments = {"-of", format};
    if (format == "JPEG" && source.GetRasterCount() == 4) {
        arguments.insert(arguments.end(),
                         {"-b", "1", "-b", "2", "-b", "3"});  // Four would be CMYK.
    }
    CPLStringList options = to_string_list(output.creation_options);
    // PNG's default level takes longer than the drawing does, to save a tenth of the size.
    for (const auto& [driver_name, name, value] :
         {std::array{"GTiff", "TILED", "YES"}, std::array{"PNG", "ZLEVEL", "4"}}) {
        if (format == driver_name && options.FetchNameValue(name) == nullptr) {
            options.SetNameValue(name, value);
        }
    }
    for (int i = 0; i < options.size(); ++i) {
        arguments.insert(arguments.end(), {"-co", options[i]});
    }

    const StagedOutput staged(output.path, output.overwrite, inputs);
    GDALDatasetUniquePtr written = translate(source, staged.working_path(), arguments, progress);
    const ErrorTrap trap;
    written.reset();
    about(output.path, [&] { trap.check(); });
    staged.commit();
}

}  // namespace cesium_terrain
