#include "gdal_driver/inputs/buildings/building_files.hpp"

#include <set>

#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/memory_file.hpp"
#include "gdal_driver/inputs/buildings/building_formats.hpp"
#include "gdal_driver/inputs/buildings/face_layers.hpp"
#include "gdal_driver/inputs/buildings/model_files.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"

namespace cesium_terrain {
namespace {

/// GDAL's own settings would leave building parts among the lines, and their tags in one string.
GDALDatasetUniquePtr open_osm(const std::string& path, const BuildingRequest& request) {
    std::set<std::string> tags = {"name",       "building",        "building:part",      "height",
                                  "min_height", "building:levels", "building:min_level", "amenity"};
    for (const auto& name : {request.height_field, request.storeys_field, request.colour_field}) {
        if (name) {
            tags.insert(*name);
        }
    }
    std::string settings =
        "closed_ways_are_polygons=building,building:part\nattribute_name_laundering=no\n"
        "[multipolygons]\nosm_id=yes\nattributes=" +
        join({tags.begin(), tags.end()}, ",") + '\n';
    const MemoryFile settings_file(std::move(settings), "osm.ini");
    GDALDatasetUniquePtr dataset =
        open_dataset(path, GDAL_OF_VECTOR, {"CONFIG_FILE=" + settings_file.path()});
    dataset->ExecuteSQL("SET interest_layers = multipolygons", nullptr, nullptr);
    return dataset;
}

std::vector<OGRLayer*> building_layers(GDALDataset& dataset) {
    std::vector<OGRLayer*> layers = chosen_layers(dataset, "");
    const auto keep_if_any = [&layers](auto&& suits) {
        if (std::ranges::any_of(layers, suits)) {
            std::erase_if(layers, std::not_fn(suits));
            return true;
        }
        return false;
    };
    keep_if_any([](OGRLayer* layer) {
        const OGRwkbGeometryType type = wkbFlatten(layer->GetGeomType());
        return type != wkbNone && type != wkbPoint && type != wkbMultiPoint &&
               type != wkbLineString && type != wkbMultiLineString;
    });
    const bool named = keep_if_any([](OGRLayer* layer) {
        return lower_case(layer->GetName()).find("building") != std::string::npos;
    });
    if (!named && layers.size() > 1) {
        throw Error("has several layers (", layer_names(layers),
                    "); choose one after a colon, as in FILE:LAYER, or for `BUILDINGS` with "
                    "`BUILDINGS_LAYER`");
    }
    return layers;
}

/// The formats that become layers in memory. Null for others, and for a drawing that is a plan.
GDALDatasetUniquePtr open_model(const BuildingSource& source, const BuildingRequest& request,
                                const Context& context) {
    switch (source.format) {
        case BuildingFormat::cityjson:
        case BuildingFormat::citygml:
            return open_city_models(source, request, context);
        case BuildingFormat::obj:
        case BuildingFormat::gltf:
            return open_mesh(source, request, context);
        case BuildingFormat::dxf:
            return open_dxf_model(source.paths.front(), request, context);
        default:
            return nullptr;
    }
}

GDALDatasetUniquePtr open_with_ogr(const BuildingSource& source) {
    const std::string& path = source.paths.front();
    if (source.format == BuildingFormat::geojson_lines) {
        return open_as_it_is("GeoJSONSeq:" + path, GDAL_OF_VECTOR, {});
    }
    if (source.format == BuildingFormat::gml) {
        return open_dataset(path, GDAL_OF_VECTOR, {"WRITE_GFS=NO"});
    }
    return open_dataset(path, GDAL_OF_VECTOR);
}

}  // namespace

BuildingFile BuildingFile::open(const std::string& name, const BuildingRequest& request,
                                const Context& context) {
    const LayerName parts = LayerName::of(name);
    const std::string& path = parts.path;
    const std::string& layer =
        parts.layer.empty() && !request.is_proposal(name) ? request.layer : parts.layer;
    // GDAL would note the size of a gzipped file in a new file beside it.
    const CPLConfigOptionSetter no_note("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO", false);
    const BuildingSource source = BuildingSource::of(path);
    BuildingFile file{.dataset = open_model(source, request, context)};
    if (source.format == BuildingFormat::osm) {
        file.dataset = open_osm(source.paths.front(), request);
        file.layers = chosen_layers(*file.dataset, "multipolygons");
    } else if (file.dataset) {
        const bool is_city =
            source.format == BuildingFormat::cityjson || source.format == BuildingFormat::citygml;
        file.z_is_over_ground =
            !is_city && request.model_position && !request.model_position->height_m;
        file.is_in_given_crs = !is_city && !request.model_position;
        file.layers = chosen_layers(*file.dataset, "");
    } else {
        file.dataset = open_with_ogr(source);
        about(path, [&] {
            file.layers = layer.empty() ? building_layers(*file.dataset)
                                        : chosen_layers(*file.dataset, layer);
            if (GDALDatasetUniquePtr solids = solids_of_face_layers(file.layers, request)) {
                file.dataset = std::move(solids);
                file.layers = chosen_layers(*file.dataset, "");
            }
        });
    }
    // Whoever later asks for the dataset's files gets the gzipped one, and so leaves no note
    // either. A GeoPackage keeps its name, by which it may be opened again.
    if (source.paths.front().starts_with(gzip_prefix) &&
        std::string_view(file.dataset->GetDriverName()) != "GPKG") {
        file.dataset->SetDescription(without_gzip_prefix(path).c_str());
    }
    return file;
}

}  // namespace cesium_terrain
