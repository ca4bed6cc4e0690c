#include "gdal_driver/scene/building_files.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <utility>

#include "core/buildings/cityjson.hpp"
#include "gdal_driver/compat.hpp"
#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/files.hpp"
#include "gdal_driver/scene/citygml.hpp"

namespace cesium_terrain {
namespace {

constexpr std::size_t city_model_limit_bytes = std::size_t{2} << 30;

enum class Kind { cityjson, citygml, osm, other };

Kind kind_of(const std::string& path) {
    constexpr int head_bytes = 65536;
    GDALOpenInfo info(path.c_str(), GDAL_OF_VECTOR);
    info.TryToIngest(head_bytes);
    const std::string_view head(reinterpret_cast<const char*>(info.pabyHeader), info.nHeaderBytes);
    const auto has = [head](std::string_view part) {
        return head.find(part) != std::string_view::npos;
    };
    if (has("\"CityObjects\"") ||
        ((has("\"CityJSON\"") || has("\"vertices\"")) && !has("\"Feature")) ||
        lower_case(path).ends_with(".city.json")) {
        return Kind::cityjson;
    }
    if (has("CityModel") && has("www.opengis.net/citygml") && has("<")) {
        return Kind::citygml;
    }
    return has("OSMHeader") || has("<osm ") ? Kind::osm : Kind::other;
}

OGRGeometry* to_geometry(const std::vector<Face>& faces) {
    auto all = std::make_unique<OGRMultiPolygon>();
    for (const Face& face : faces) {
        auto polygon = std::make_unique<OGRPolygon>();
        for (const Ring& ring : face) {
            auto line = std::make_unique<OGRLinearRing>();
            for (const Vec3& corner : ring) {
                line->addPoint(corner.x, corner.y, corner.z);
            }
            line->closeRings();
            polygon->addRingDirectly(line.release());
        }
        all->addGeometryDirectly(polygon.release());
    }
    return all.release();
}

/// So that fields and filters work on city models as on any other layer.
GDALDatasetUniquePtr to_dataset(CityModel model, OSRAxisMappingStrategy axis_order) {
    GDALDatasetUniquePtr dataset(GetGDALDriverManager()
                                     ->GetDriverByName(memory_vector_driver)
                                     ->Create("", 0, 0, 0, GDT_Unknown, nullptr));
    OGRSpatialReference crs;
    const ErrorTrap unknown_crs_is_none;
    const bool has_crs =
        crs.SetFromUserInput(model.crs.c_str(),
                             OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) ==
        OGRERR_NONE;
    crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    const bool north_comes_first = has_crs && axis_order == OAMS_AUTHORITY_COMPLIANT &&
                                   crs.GetDataAxisToSRSAxisMapping().front() == 2;
    OGRLayer& layer =
        *dataset->CreateLayer("buildings", has_crs ? &crs : nullptr, wkbMultiPolygon25D);

    std::map<std::string, bool> is_numeric;
    for (const CityModel::Object& building : model.buildings) {
        for (const auto& [name, value] : building.attributes) {
            is_numeric.try_emplace(name, !model.text_attributes.contains(name)).first->second &=
                value.empty() || parse_number(value);
        }
    }
    std::map<std::string, int> field_of;
    for (const auto& [name, numeric] : is_numeric) {
        field_of[name] = layer.GetLayerDefn()->GetFieldCount();
        OGRFieldDefn field(name.c_str(), numeric ? OFTReal : OFTString);
        if (layer.CreateField(&field) != OGRERR_NONE) {
            throw std::bad_alloc();
        }
    }
    for (CityModel::Object& building : model.buildings) {
        OGRFeature feature(layer.GetLayerDefn());
        for (const auto& [name, value] : building.attributes) {
            if (!value.empty()) {
                // By name, GDAL would not tell "ID" from "id".
                feature.SetField(field_of.at(name), value.c_str());
            }
        }
        feature.SetGeometryDirectly(to_geometry(std::exchange(building.faces, {})));
        if (north_comes_first) {
            feature.GetGeometryRef()->swapXY();
        }
        if (layer.CreateFeature(&feature) != OGRERR_NONE) {
            throw std::bad_alloc();
        }
    }
    return dataset;
}

GDALDatasetUniquePtr open_city_model(const std::string& path, Kind kind,
                                     std::optional<double> lod) {
    const Bytes bytes = read_file(path, city_model_limit_bytes).value_or(Bytes{});
    const std::string text(bytes.begin(), bytes.end());
    return about(path, [&] {
        if (kind == Kind::cityjson) {
            return to_dataset(parse_cityjson(text, lod), OAMS_TRADITIONAL_GIS_ORDER);
        }
        CityModel model = parse_citygml(text, lod);
        // GML follows the authority's axis order, except under the old short names.
        const bool is_short_name = model.crs.starts_with("EPSG:");
        return to_dataset(std::move(model),
                          is_short_name ? OAMS_TRADITIONAL_GIS_ORDER : OAMS_AUTHORITY_COMPLIANT);
    });
}

/// GDAL's own settings would leave building parts among the lines, and their tags in one string.
GDALDatasetUniquePtr open_osm(const std::string& path,
                              const std::vector<std::string>& wanted_fields) {
    std::set<std::string> tags(wanted_fields.begin(), wanted_fields.end());
    tags.insert({"name", "building", "building:part", "height", "min_height", "building:levels",
                 "building:min_level", "amenity"});
    std::string settings =
        "closed_ways_are_polygons=building,building:part\nattribute_name_laundering=no\n"
        "[multipolygons]\nosm_id=yes\nattributes=" +
        join({tags.begin(), tags.end()}, ",") + '\n';
    const std::string settings_path =
        concat("/vsimem/osm-", static_cast<const void*>(settings.data()), ".ini");
    VSIFCloseL(VSIFileFromMemBuffer(
        settings_path.c_str(), reinterpret_cast<GByte*>(settings.data()), settings.size(), FALSE));
    const std::unique_ptr<const char, decltype(&VSIUnlink)> remover(settings_path.c_str(),
                                                                    &VSIUnlink);

    GDALDatasetUniquePtr dataset =
        open_dataset(path, GDAL_OF_VECTOR, {"CONFIG_FILE=" + settings_path});
    dataset->ExecuteSQL("SET interest_layers = multipolygons", nullptr, nullptr);
    return dataset;
}

std::vector<OGRLayer*> building_layers(GDALDataset& dataset) {
    std::vector<OGRLayer*> layers = chosen_layers(dataset, "");
    const auto keep_if_any = [&layers](auto&& suits) {
        if (std::any_of(layers.begin(), layers.end(), suits)) {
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
                    "); choose one with --buildings-layer");
    }
    return layers;
}

}  // namespace

const OptionTable& building_file_option_table() {
    using enum OptionType;
    static const OptionTable table = {
        {"LOD", number, "The highest level of detail to take from a city model. Default: its best"},
    };
    return table;
}

BuildingFile BuildingFile::open(const std::string& path, const Options& options,
                                const std::vector<std::string>& wanted_fields) {
    const std::string layer = options.text("BUILDINGS_LAYER").value_or("");
    const std::optional<double> lod = options.number("LOD", 0, 4);
    BuildingFile file;
    const Kind kind = kind_of(path);
    if (kind == Kind::osm) {
        file.dataset = open_osm(path, wanted_fields);
        file.layers = chosen_layers(*file.dataset, "multipolygons");
        return file;
    }
    if (kind == Kind::other) {
        const bool is_gml = lower_case(path).ends_with(".gml");
        file.dataset = open_dataset(
            path, GDAL_OF_VECTOR,
            is_gml ? std::vector<std::string>{"WRITE_GFS=NO"} : std::vector<std::string>{});
    } else {
        file.dataset = open_city_model(path, kind, lod);
    }
    file.layers = about(path, [&] {
        return layer.empty() || kind != Kind::other ? building_layers(*file.dataset)
                                                    : chosen_layers(*file.dataset, layer);
    });
    return file;
}

}  // namespace cesium_terrain
