#include "gdal_driver/host/write_raster.hpp"

#include <array>

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/size_guard.hpp"
#include "gdal_driver/host/staged_output.hpp"

namespace cesium_terrain {
namespace {

int pixel_bytes(GDALDataset& source) {
    return GDALGetDataTypeSizeBytes(source.GetRasterBand(1)->GetRasterDataType()) *
           source.GetRasterCount();
}

void check_fits(GDALDataset& source, GDALDriver& driver) {
    if (EQUAL(driver.GetDescription(), "VRT")) {
        throw Error(
            "a VRT holds no pixels; write a .tif, or run gdal_translate -of VRT on TerrainShade:");
    }
    const GDALDataType pixel_type = source.GetRasterBand(1)->GetRasterDataType();
    if (const auto refusal =
            oversize(source.GetRasterXSize(), source.GetRasterYSize(), pixel_bytes(source),
                     "choose a smaller extent or a coarser resolution")) {
        throw Error(*refusal);
    }
    // GDAL would clamp heights or ids into bytes with only a warning.
    const char* type = GDALGetDataTypeName(pixel_type);
    const char* types = driver.GetMetadataItem(GDAL_DMD_CREATIONDATATYPES);
    const std::vector<std::string_view> names = split(types != nullptr ? types : type, " ");
    if (std::ranges::find(names, type) == names.end()) {
        throw Error(driver.GetDescription(), " cannot hold this layer's ", type,
                    " values; write a .tif");
    }
}

/// A view of a shadow mask with a colour table. The mask itself has none, since GDAL refuses to
/// average such a band into fractions.
GDALDatasetUniquePtr with_shadow_colours(GDALDataset& mask) {
    constexpr GDALColorEntry sun{255, 255, 255, 255};
    constexpr GDALColorEntry shadow{40, 50, 80, 255};
    constexpr GDALColorEntry nodata{160, 160, 160, 0};
    GDALColorTable colours;
    colours.SetColorEntry(0, &sun);
    colours.SetColorEntry(1, &shadow);
    colours.CreateColorRamp(2, &nodata, 255, &nodata);
    GDALDatasetUniquePtr view = translate(mask, "", {"-of", "VRT"});
    view->GetRasterBand(1)->SetColorTable(&colours);
    view->GetRasterBand(1)->SetColorInterpretation(GCI_PaletteIndex);
    return view;
}

}  // namespace

void RasterOutput::declare(OptionSet& options) {
    options.group("Output");
    options.text("FORMAT", format, "The output's GDAL driver. Default: by extension");
    options.settings("CO", creation_options, "A creation option, as NAME=VALUE");
    options.flag("OVERWRITE", overwrite, "Replace the output if it exists");
}

void write_raster(GDALDataset& source, const RasterOutput& output,
                  const std::vector<std::string>& inputs, Progress progress) {
    GDALDriver& driver = output_driver(output.path, output.format, GDAL_DCAP_RASTER);
    about(output.path, [&] { check_fits(source, driver); });
    const std::string format = driver.GetDescription();
    std::vector<std::string> arguments = {"-of", format};
    if (format == "JPEG" && source.GetRasterCount() == 4) {
        arguments.insert(arguments.end(),
                         {"-b", "1", "-b", "2", "-b", "3"});  // Four would be CMYK.
    }
    const bool lacks_palettes = format == "JPEG" || format == "WEBP";
    GDALDatasetUniquePtr coloured;
    if (source.GetMetadataItem(shadow_mask_item) != nullptr &&
        (lacks_palettes || format == "PNG" || format == "GIF" || format == "BMP")) {
        coloured = with_shadow_colours(source);
        if (lacks_palettes) {
            arguments.insert(arguments.end(), {"-expand", "rgb", "-a_nodata", "none"});
        }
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

    StagedOutput staged(output.path, driver, output.overwrite, inputs);
    if (format == "GTiff" && EQUAL(options.FetchNameValueDef("COMPRESS", "NONE"), "NONE") &&
        options.FetchNameValue("SPARSE_OK") == nullptr &&
        options.FetchNameValue("NBITS") == nullptr) {
        staged.require_room(double(source.GetRasterXSize()) * source.GetRasterYSize() *
                            pixel_bytes(source));
    }
    const auto write = [&](const std::string& working_path) {
        GDALDatasetUniquePtr written =
            translate(coloured ? *coloured : source, working_path, arguments, progress);
        const ErrorTrap trap;
        written.reset();
        about(output.path, [&] { trap.check(); });
    };
    staged.write(write, progress);
}

}  // namespace cesium_terrain
