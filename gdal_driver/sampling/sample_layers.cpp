#include "gdal_driver/sampling/sample_layers.hpp"

#include <ogrsf_frmts.h>

#include <algorithm>

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/sampling/coordinate_columns.hpp"
#include "gdal_driver/sampling/layer_copy.hpp"
#include "gdal_driver/staged_output.hpp"

namespace cesium_terrain {
namespace {

GDALDatasetUniquePtr open_table(const LayerSampling& job) {
    // GDAL would take a header with a number in it, such as a year, for a row.
    auto table = open_dataset(job.input, GDAL_OF_VECTOR, {"KEEP_GEOM_COLUMNS=NO", "HEADERS=YES"});
    OGRLayer* const layer = table->GetLayer(0);
    return layer != nullptr && (layer->GetGeomType() != wkbNone ||
                                CoordinateColumns::are_named_in(*layer->GetLayerDefn(), job))
               ? std::move(table)
               : open_dataset(job.input, GDAL_OF_VECTOR, {"KEEP_GEOM_COLUMNS=NO"});
}

std::vector<OGRLayer*> layers_to_copy(GDALDataset& input, GDALDriver& output,
                                      const LayerSampling& job) {
    std::vector<OGRLayer*> layers = chosen_layers(input, job.layer);
    const auto has_no_places = [&job](OGRLayer* layer) {
        return layer->GetGeomType() == wkbNone &&
               !CoordinateColumns::are_named_in(*layer->GetLayerDefn(), job);
    };
    if (!std::all_of(layers.begin(), layers.end(), has_no_places)) {
        std::erase_if(layers, has_no_places);  // Such as QGIS's styles.
    }
    // The first two would write further files, under the layers' names.
    if (layers.size() > 1 && (is_csv(&output) || lower_case(job.output).ends_with(".shp") ||
                              EQUAL(output.GetDescription(), "GeoJSON"))) {
        throw Error("has several layers (", layer_names(layers), "), but the output holds one; ",
                    "choose it with --layer, or write a .gpkg");
    }
    return layers;
}

}  // namespace

const OptionTable& sampling_option_table() {
    using enum OptionType;
    static const OptionTable table = {
        {"CRS", text, "The input's CRS. Default: its own, else EPSG:4326"},
        {"LAYER", text, "The input's layer. Default: all"},
        {"X_COLUMN", text, "A table's longitude or easting column"},
        {"Y_COLUMN", text, "A table's latitude or northing column"},
        {"FIELD", text, "The new field for points. Default: height, or else terrain_height"},
        {"FORMAT", text, "The output's OGR driver. Default: by extension"},
        {"OVERWRITE", flag, "Replace OUTPUT if it exists"},
    };
    return table;
}

LayerSampling LayerSampling::parse(std::string input, std::string output, CSLConstList given) {
    const Options options(sampling_option_table(), given);
    const auto text = [&options](const char* name) { return options.text(name).value_or(""); };
    return {.input = std::move(input),
            .output = std::move(output),
            .format = text("FORMAT"),
            .layer = text("LAYER"),
            .crs = text("CRS"),
            .x_column = text("X_COLUMN"),
            .y_column = text("Y_COLUMN"),
            .height_field = text("FIELD"),
            .overwrite = options.flag("OVERWRITE").value_or(false)};
}

SamplingCounts sample_layers(const TerrainDataset& terrain, const LayerSampling& job,
                             Progress progress) {
    const bool from_csv = is_csv(GDALDriver::FromHandle(
        GDALIdentifyDriverEx(job.input.c_str(), GDAL_OF_VECTOR, nullptr, nullptr)));
    const GDALDatasetUniquePtr input =
        from_csv ? open_table(job) : open_dataset(job.input, GDAL_OF_VECTOR);

    const bool to_stdout = job.output.empty() || job.output == "-";
    const std::string path = to_stdout ? "/vsistdout/" : job.output;
    const char* stdout_format = from_csv ? "CSV" : "GeoJSON";
    GDALDriver& driver = output_driver(
        path, to_stdout && job.format.empty() ? stdout_format : job.format, GDAL_DCAP_VECTOR);
    const auto layers = about(job.input, [&] { return layers_to_copy(*input, driver, job); });
    std::vector<std::string> inputs = files_of(*input);
    const std::vector<std::string> tiles = terrain.files();
    inputs.insert(inputs.end(), tiles.begin(), tiles.end());
    inputs.insert(inputs.end(), {job.input, TerrainDataset::path_in(terrain.GetDescription())});
    const StagedOutput staged(path, job.overwrite, inputs);

    SamplingCounts counts;
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    GDALDatasetUniquePtr output(
        driver.Create(staged.working_path().c_str(), 0, 0, 0, GDT_Unknown, nullptr));
    about(path, [&] { trap.check(output != nullptr); });
    const bool in_transaction =
        output->TestCapability(ODsCTransactions) != 0 && output->StartTransaction() == OGRERR_NONE;
    about(job.input, [&] {
        double known_count = 0;  // Counting some formats would take a pass of its own.
        for (OGRLayer* layer : layers) {
            known_count += double(std::max<GIntBig>(0, layer->GetFeatureCount(FALSE)));
        }
        for (OGRLayer* layer : layers) {
            copy_layer(terrain, *input, *layer, *output, job, counts, [&] {
                progress.report(
                    known_count > 0 ? std::min(0.99, double(counts.features) / known_count) : 0);
            });
        }
        trap.check();
    });
    const bool committed = !in_transaction || output->CommitTransaction() == OGRERR_NONE;
    output.reset();
    about(path, [&] { trap.check(committed); });
    staged.commit();
    progress.allows(1);
    return counts;
}

}  // namespace cesium_terrain
