#include "gdal_driver/jobs/tile/dem_survey.hpp"

#include <filesystem>
#include <random>

#include "core/base/native_path.hpp"
#include "core/stores/paths.hpp"
#include "core/stores/url.hpp"
#include "core/tiler/checkpoint.hpp"
#include "core/tiler/retiling.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/settings.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {
namespace {

void check_is_dem(GDALDataset& dem) {
    const bool has_alpha = dem.GetRasterCount() == 2 &&
                           dem.GetRasterBand(2)->GetColorInterpretation() == GCI_AlphaBand;
    if (dem.GetRasterCount() != 1 && !has_alpha) {
        throw Error("has ", dem.GetRasterCount(),
                    " bands, but terrain is one; choose it with gdal_translate -b");
    }
    if (GDALDataTypeIsComplex(dem.GetRasterBand(1)->GetRasterDataType()) != 0) {
        throw Error("has complex values, which are no heights");
    }
}

/// As a recipe wants it read.
std::shared_ptr<GDALDataset> open_source(const NamedSource& source) {
    // To list a folder of thousands of sheets for each of them would take longer than to read them.
    const CPLConfigOptionSetter no_listing("GDAL_DISABLE_READDIR_ON_OPEN", "TRUE",
                                           /*bSetOnlyIfUndefined=*/true);
    std::shared_ptr<GDALDataset> dataset = open_named(source);
    std::vector<std::string> arguments = {"-of", "VRT"};
    if (source.crs) {
        arguments.insert(arguments.end(), {"-a_srs", to_wkt(crs_from_user(*source.crs))});
    }
    if (source.nodata) {
        arguments.insert(arguments.end(), {"-a_nodata", concat(*source.nodata)});
    }
    if (arguments.size() == 2) {
        return dataset;
    }
    return {translate(*dataset, "", arguments).release(),
            [dataset](GDALDataset* view) { GDALClose(view); }};
}

}  // namespace

std::uint32_t stamp_of_files(GDALDataset& dem, int nestings_left) {
    std::string text;
    for (const std::string& file : files_of(dem)) {
        std::error_code is_virtual;
        const auto exact_time = std::filesystem::last_write_time(native_path(file), is_virtual);
        // GDAL and QGIS keep statistics in an .aux.xml file, which its other contents outlast.
        if (VSIStatBufL status;
            !file.ends_with(".aux.xml") && VSIStatL(file.c_str(), &status) == 0) {
            text += concat(
                file_name_of(without_secrets(file)), ' ', status.st_size, ' ',
                is_virtual ? status.st_mtime : std::int64_t(exact_time.time_since_epoch().count()),
                '\n');
        }
        if (lower_case(file).ends_with(".vrt") && file != dem.GetDescription() &&
            nestings_left > 0) {
            text += concat(stamp_of_files(*open_raster(file), nestings_left - 1));
        }
    }
    return text.empty() ? std::random_device()() : checksum_of(text);
}

Dem DemSurvey::of(const NamedSource& source, std::function<std::shared_ptr<GDALDataset>()> open) {
    const std::shared_ptr<GDALDataset> dataset = open();
    check_is_dem(*dataset);
    const MapGrid grid = MapGrid::of(*dataset);
    const std::string definition = grid.crs.IsEmpty() ? "" : definition_of(grid.crs);
    Dem dem;
    dem.name = without_secrets(source.name);
    dem.extent = extents_.of(grid, definition);
    dem.heights = SourceHeights::of(*dataset, VrtSources(*dataset), source, usual_, datums_);
    dem.offset_m = source.offset_m;
    dem.may_have_fill =
        dem.heights.is_above_ellipsoid() && dynamic_cast<TilesetDataset*>(dataset.get()) != nullptr;
    dem.given_level = source.deepest_level;
    dem.sheet = {std::move(open), {0, 0}, {grid.width, grid.height}, dem.heights.unit_m};
    if (const auto* tiles = dynamic_cast<TilesetDataset*>(dataset.get());
        tiles != nullptr && !tiles->is_water_mask() && source.is_tileset && !dem.given_level) {
        dem.given_level = std::max(
            0, tiles->level() + Retiling::level_shift(tiles->placed_surface(), extents_.tiling()) -
                   extra_levels_);
    }
    const auto text_of = [&](const GeoTransform& transform) {
        std::string text = concat(checksum_of(definition), ' ',
                                  checksum_of(dem.heights.vertical_crs), ' ', dem.offset_m);
        for (const double term : transform) {
            text += concat(' ', std::hexfloat, term);
        }
        return text;
    };
    if (const auto place = LatticePlace::of(grid)) {
        dem.sheet.first = place->first;
        dem.lattice = text_of(place->lattice.transform);
    }
    GDALRasterBand& band = *dataset->GetRasterBand(1);
    dem.reading = concat(text_of(grid.transform), ' ', grid.width, ' ', grid.height, ' ',
                         dem.heights.unit_m, ' ', band.GetScale(), ' ', band.GetOffset());
    return dem;
}

std::vector<Dem> DemSurvey::of_all(const std::vector<NamedSource>& sources,
                                   const Context& context) {
    // rasterio, for one, keeps credentials where only its own thread sees them.
    const auto config = std::make_shared<CPLStringList>(CPLGetThreadLocalConfigOptions());
    const Progress only_cancels{[&](double) { return context.progress.allows(0); }};
    std::vector<Dem> dems(sources.size());
    only_cancels.for_each(context.workers(), sources.size(), [&](std::size_t i) {
        const auto open = [config, source = sources[i]] {
            const BorrowedConfig borrowed(*config);
            return open_source(source);
        };
        const std::shared_ptr<GDALDataset> dataset = open();
        about(without_secrets(sources[i].name), [&] {
            const BorrowedConfig borrowed(*config);
            dems[i] = of(sources[i], [&] { return std::shared_ptr<GDALDataset>(dataset); });
            dems[i].file_stamp = checksum_of(
                concat(stamp_of_files(*dataset), ' ', dataset->GetRasterBand(1)->GetNoDataValue()));
        });
        dems[i].sheet.open = open;
    });
    return dems;
}

}  // namespace cesium_terrain
