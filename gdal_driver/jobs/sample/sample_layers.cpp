#include "gdal_driver/jobs/sample/sample_layers.hpp"

#include <ogrsf_frmts.h>

#include <algorithm>

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tables/tables.hpp"
#include "gdal_driver/jobs/sample/coordinate_columns.hpp"
#include "gdal_driver/jobs/sample/layer_copy.hpp"

namespace cesium_terrain {
namespace {

GDALDatasetUniquePtr open_input(const LayerSampling& job) {
    return is_table(job.input) ? open_table(job.input, CoordinateNames(job.x_column, job.y_column),
                                            {"KEEP_GEOM_COLUMNS=NO"})
                               : open_dataset(job.input, GDAL_OF_VECTOR);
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
        {"X_COLUMN", text,
         "A table's longitude or easting column; without a header, field_1 and so on"},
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

SamplingCounts sample_layers(const TilesetDataset& terrain, const LayerSampling& job,
                             Progress progress) {
    const GDALDatasetUniquePtr input = open_input(job);

    const bool to_stdout = job.output.empty() || job.output == "-";
    const std::string path = to_stdout ? "/vsistdout/" : job.output;
    const char* stdout_format = is_csv(input->GetDriver()) ? "CSV" : "GeoJSON";
    GDALDriver& driver = output_driver(
        path, to_stdout && job.format.empty() ? stdout_format : job.format, GDAL_DCAP_VECTOR);
    const auto layers = about(job.input, [&] { return layers_to_copy(*input, driver, job); });
    std::vector<std::string> inputs = files_of(*input);
    const std::vector<std::string> tiles = terrain.files();
    inputs.insert(inputs.end(), tiles.begin(), tiles.end());
    inputs.insert(inputs.end(), {job.input, tileset_path_in(terrain.GetDescription())});
    StagedOutput staged(path, driver, job.overwrite, inputs);

    SamplingCounts counts;
    const auto copy_layers = [&](GDALDataset& output) {
        double known_count = 0;  // Counting some formats would take a pass of its own.
        for (OGRLayer* layer : layers) {
            known_count += double(std::max<GIntBig>(0, layer->GetFeatureCount(FALSE)));
        }
        for (OGRLayer* layer : layers) {
            copy_layer(terrain, *input, *layer, output, staged.working_folder(), job, counts, [&] {
                staged.check();
                progress.report(
                    known_count > 0 ? std::min(0.99, double(counts.features) / known_count) : 0);
            });
        }
    };
    const auto write = [&](const std::string& working_path) {
        const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
        GDALDatasetUniquePtr output(
            driver.Create(working_path.c_str(), 0, 0, 0, GDT_Unknown, nullptr));
        about(path, [&] { trap.check(output != nullptr); });
        const bool in_transaction = output->TestCapability(ODsCTransactions) != 0 &&
                                    output->StartTransaction() == OGRERR_NONE;
        about(job.input, [&] {
            copy_layers(*output);
            trap.check();
        });
        const bool committed = !in_transaction || output->CommitTransaction() == OGRERR_NONE;
        output.reset();
        about(path, [&] { trap.check(committed); });
    };
    staged.write(write, progress);
    return counts;
}

}  // namespace cesium_terrain
