#include "gdal_driver/host/write_raster.hpp"

#include <array>

#include "gdal_driver/host/caption_metadata.hpp"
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

GDALDatasetUniquePtr with_palette(GDALDatasetUniquePtr view, GDALColorTable& colours) {
    constexpr GDALColorEntry nodata{160, 160, 160, 0};
    while (colours.GetColorEntryCount() < 256) {
        colours.SetColorEntry(colours.GetColorEntryCount(), &nodata);
    }
    view->GetRasterBand(1)->SetColorTable(&colours);
    view->GetRasterBand(1)->SetColorInterpretation(GCI_PaletteIndex);
    return view;
}

}  // namespace

GDALDatasetUniquePtr coloured_view(GDALDataset& map) {
    GDALColorTable colours;
    const auto add = [&](const Colour& colour) {
        const auto byte = [&](int c) { return short(to_byte(to_display(colour[c]))); };
        const GDALColorEntry entry{byte(0), byte(1), byte(2), 255};
        colours.SetColorEntry(colours.GetColorEntryCount(), &entry);
    };
    // The mask itself has no table, since GDAL refuses to average such a band into fractions.
    if (map.GetMetadataItem(shadow_mask_item) != nullptr) {
        add(rgb(0xFFFFFF));
        add(rgb(shadow_rgb));
        return with_palette(translate(map, "", {"-of", "VRT"}), colours);
    }
    const std::optional<Legend> legend = stored_caption(map).legend;
    if (!legend || map.GetRasterBand(1)->GetRasterDataType() != GDT_Float32) {
        return nullptr;
    }
    for (int i = 0; i < 255; ++i) {
        add(legend->ramp.at(float(i) / 254));
    }
    // With an exponent, GDAL holds values to the range. The scale then tells what they were.
    return with_palette(
        translate(map, "",
                  {"-of", "VRT", "-ot", "Byte", "-a_nodata", "255", "-exponent", "1", "-scale",
                   concat(legend->low), concat(legend->high), "0", "254", "-a_offset",
                   concat(legend->low), "-a_scale", concat((legend->high - legend->low) / 254)}),
        colours);
}

void RasterOutput::declare(OptionSet& options) {
    options.group("Output");
    options.text("FORMAT", format, "The output's GDAL driver. Default: by extension");
    options.settings("CO", creation_options, "A creation option, as NAME=VALUE");
    options.flag("OVERWRITE", overwrite, "Replace the output if it exists");
}

void write_raster(GDALDataset& source, const RasterOutput& output,
                  const std::vector<std::string>& inputs, Progress progress) {
    GDALDriver& driver = output_driver(output.path, output.format, GDAL_DCAP_RASTER);
    const std::string format = driver.GetDescription();
    const bool lacks_palettes = format == "JPEG" || format == "WEBP";
    const GDALDatasetUniquePtr coloured =
        lacks_palettes || format == "PNG" || format == "GIF" || format == "BMP"
            ? coloured_view(source)
            : nullptr;
    about(output.path, [&] { check_fits(coloured ? *coloured : source, driver); });
    std::vector<std::string> arguments = {"-of", format};
    if (format == "JPEG" && source.GetRasterCount() == 4) {
        arguments.insert(arguments.end(),
                         {"-b", "1", "-b", "2", "-b", "3"});  // Four would be CMYK.
    }
    if (coloured && lacks_palettes) {
        arguments.insert(arguments.end(), {"-expand", "rgb", "-a_nodata", "none"});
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
