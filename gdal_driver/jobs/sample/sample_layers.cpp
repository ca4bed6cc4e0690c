#include "gdal_driver/jobs/sample/sample_layers.hpp"

#include "core/city/height_text.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/host/write_features.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tables/tables.hpp"
#include "gdal_driver/jobs/sample/coordinate_columns.hpp"
#include "gdal_driver/jobs/sample/layer_copy.hpp"

namespace cesium_terrain {
namespace {

GDALDatasetUniquePtr open_input(const SampleRequest& request) {
    return is_table(request.input)
               ? open_table(request.input, request.coordinate_names(), {"KEEP_GEOM_COLUMNS=NO"})
               : open_dataset(request.input, GDAL_OF_VECTOR);
}

std::vector<OGRLayer*> layers_to_copy(GDALDataset& input, GDALDriver& output,
                                      const SampleRequest& request) {
    std::vector<OGRLayer*> layers = chosen_layers(input, request.layer);
    const auto has_no_places = [&request](OGRLayer* layer) {
        return layer->GetGeomType() == wkbNone &&
               !CoordinateColumns::are_named_in(*layer->GetLayerDefn(), request);
    };
    if (!std::ranges::all_of(layers, has_no_places)) {
        std::erase_if(layers, has_no_places);  // Such as QGIS's styles.
    }
    // The first two would write further files, under the layers' names.
    if (layers.size() > 1 && (is_csv(&output) || lower_case(request.output).ends_with(".shp") ||
                              EQUAL(output.GetDescription(), "GeoJSON"))) {
        throw Error("has several layers (", layer_names(layers), "), but the output holds one; ",
                    "choose it with `LAYER`, or write a .gpkg");
    }
    return layers;
}

}  // namespace

void SampleRequest::declare(OptionSet& options) {
    options.text("CRS", crs, "The input's CRS. Default: its own, else EPSG:4326");
    options.text("LAYER", layer, "The input's layer. Default: all");
    options.text("X_COLUMN", x_column,
                 "A table's longitude or easting column; without a header, field_1 and so on");
    options.text("Y_COLUMN", y_column, "A table's latitude or northing column");
    options.text("FIELD", height_field,
                 "The new field for points. Default: height, or else terrain_height");
    options.text("FORMAT", format, "The output's OGR driver. Default: by extension");
    options.flag("OVERWRITE", overwrite, "Replace OUTPUT if it exists");
    options.choice("TERRAIN_UNIT", terrain_unit_m, {{"m", 1}, {"ft", metres_per_foot}},
                   "The unit of a DEM's heights. Default: its own");
}

SampleCounts sample_layers(const TerrainInput& terrain, const SampleRequest& request,
                           const Context& context) {
    const GDALDatasetUniquePtr input = open_input(request);

    const bool to_stdout = request.output.empty() || request.output == "-";
    const std::string path = to_stdout ? "/vsistdout/" : request.output;
    const char* stdout_format = is_csv(input->GetDriver()) ? "CSV" : "GeoJSON";
    GDALDriver& driver =
        output_driver(path, to_stdout && request.format.empty() ? stdout_format : request.format,
                      GDAL_DCAP_VECTOR);
    const auto layers =
        about(request.input, [&] { return layers_to_copy(*input, driver, request); });
    std::vector<std::string> inputs = files_of(*input);
    const std::vector<std::string> terrain_files = terrain.files();
    inputs.insert(inputs.end(), terrain_files.begin(), terrain_files.end());
    inputs.push_back(request.input);
    StagedOutput staged(path, driver, request.overwrite, inputs);

    SampleCounts counts;
    const auto copy_layers = [&](GDALDataset& output) {
        double known_count = 0;  // Counting some formats would take a pass of its own.
        for (OGRLayer* layer : layers) {
            known_count += double(std::max<GIntBig>(0, layer->GetFeatureCount(FALSE)));
        }
        for (OGRLayer* layer : layers) {
            const GroundSampler ground(terrain, request.crs, layer->GetSpatialRef(), context);
            copy_layer(
                ground, *input, *layer, output, staged.working_folder(), request, counts, [&] {
                    staged.check();
                    context.progress.report(
                        known_count > 0 ? std::min(0.99, double(counts.features) / known_count)
                                        : 0);
                });
        }
    };
    const auto write = [&](const std::string& working_path) {
        write_features(driver, working_path, path, [&](GDALDataset& output) {
            const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
            about(request.input, [&] {
                copy_layers(output);
                trap.check();
            });
        });
    };
    staged.write(write, context.progress);
    return counts;
}

}  // namespace cesium_terrain
