#include "gdal_driver/inputs/features/feature_file.hpp"

#include "core/city/height_text.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/ogr_shapes.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tables/table_head.hpp"

namespace cesium_terrain {
namespace {

OGRLayer& layer_of(GDALDataset& dataset, const LayerName& name, const std::string& kind) {
    if (kind == "tree" && EQUAL(dataset.GetDriverName(), "OSM")) {
        dataset.ExecuteSQL("SET interest_layers = points", nullptr, nullptr);
        OGRLayer& points = *chosen_layers(dataset, "points").front();
        points.SetAttributeFilter("hstore_get_value(other_tags, 'natural') = 'tree'");
        return points;
    }
    std::vector<OGRLayer*> layers = chosen_layers(dataset, name.layer);
    const std::string all = layer_names(layers);
    if (layers.size() > 1) {
        std::erase_if(layers, [](OGRLayer* layer) { return layer->GetGeomType() == wkbNone; });
    }
    if (layers.size() > 1) {
        std::erase_if(layers, [&](OGRLayer* layer) {
            return lower_case(layer->GetName()).find(kind) == std::string::npos;
        });
    }
    if (layers.size() != 1) {
        throw Error("has the layers ", all, "; name one after a colon, as in ",
                    without_secrets(name.path), ":LAYER");
    }
    return *layers.front();
}

/// The place of a table's row, if it has one.
void add_point_from_columns(Feature& feature) {
    const CoordinateNames names;
    const OGRFeatureDefn& fields = *feature.row->GetDefnRef();
    if (find_field(fields, names.x) < 0 || find_field(fields, names.y) < 0) {
        throw Error("has no geometry, and no longitude and latitude among its columns \"",
                    join(field_names(fields), "\", \""), '"');
    }
    Vec3 point(0);
    for (int axis = 0; const auto& own : {names.x, names.y}) {
        const std::string text = feature.row->GetFieldAsString(find_field(fields, own));
        if (is_missing(text)) {
            return;
        }
        const auto number = parse_number_with_any_decimal_mark(text);
        if (!number) {
            throw Error("row ", feature.row->GetFID(), ": \"", text, "\" is not a number");
        }
        point[axis++] = *number;
    }
    point.z = feature.length_m({"z"}).value_or(0);
    feature.points.push_back(point);
}

template <class Visit>
void for_each_point(std::vector<Feature>& features, Visit&& visit) {
    for (Feature& feature : features) {
        std::ranges::for_each(feature.points, std::ref(visit));
        for_each_corner(feature.faces, visit);
    }
}

void read_features(FeatureFile& file, const OGRSpatialReference& usual_crs,
                   const std::optional<MapGrid>& within) {
    const OGRSpatialReference* own = file.layer->GetSpatialRef();
    const bool has_crs = own != nullptr && !own->IsEmpty() && own->IsLocal() == 0;
    if (has_crs && within && !within->crs.IsEmpty() &&
        !EQUAL(file.dataset->GetDriverName(), "OSM")) {
        std::vector<Vec2> places = within->spread();
        GridMapping(*within, coordinates_of(horizontal_part(*own))).apply(places);
        if (const Box box = box_of(places); !box.empty()) {
            file.layer->SetSpatialFilterRect(box.low.x, box.low.y, box.high.x, box.high.y);
        }
    }
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    Box all;
    while (OGRFeatureUniquePtr row{file.layer->GetNextFeature()}) {
        Feature& feature = file.features.emplace_back(Feature{std::move(row), {}, {}});
        if (const OGRGeometry* geometry = feature.row->GetGeometryRef()) {
            add_shapes(*geometry, feature.faces, feature.points);
        } else if (file.layer->GetGeomType() == wkbNone) {
            add_point_from_columns(feature);
        }
        all.add(feature.box());
    }
    trap.check();
    const bool fits_degrees = all.empty() || (all.low.x >= -180 && all.high.x <= 360 &&
                                              all.low.y >= -90 && all.high.y <= 90);
    // A GeoJSON file without a CRS claims degrees, whatever its coordinates are.
    if (has_crs && (fits_degrees || own->IsGeographic() == 0)) {
        file.coordinates = coordinates_of(horizontal_part(*own));
        for_each_point(file.features,
                       [unit_m = z_unit_of(*own)](Vec3& point) { point.z *= unit_m; });
    } else if (fits_degrees && !usual_crs.IsEmpty()) {
        file.coordinates = coordinates_of(crs_from_epsg(4326));
    } else if (fits_degrees || usual_crs.IsGeographic() == 0) {
        file.coordinates = coordinates_of(usual_crs);
    } else {
        throw Error(
            "has no CRS, and its coordinates are no degrees; assign it one with ogr2ogr -a_srs");
    }
}

}  // namespace

Box Feature::box() const {
    Box box = box_of(faces);
    std::ranges::for_each(points, [&](const Vec3& point) { box.add(point); });
    return box;
}

std::string Feature::text(const std::vector<std::string>& names) const {
    const int tags = row->GetFieldIndex("other_tags");
    for (const std::string& name : names) {
        const int field = find_field_by_words(*row->GetDefnRef(), name);
        std::string_view value = field >= 0 ? row->GetFieldAsString(field) : "";
        if (field < 0 && tags >= 0) {
            const std::string opening = '"' + name + "\"=>\"";
            value = row->GetFieldAsString(tags);
            const std::size_t at = value.find(opening);
            value = at == std::string_view::npos ? "" : value.substr(at + opening.size());
            value = value.substr(0, value.find('"'));
        }
        if (!is_missing(trim(value))) {
            return std::string(trim(value));
        }
    }
    return "";
}

std::optional<double> Feature::length_m(const std::vector<std::string>& names) const {
    const std::string given = text(names);
    const auto number = parse_number_with_any_decimal_mark(given);
    const auto length = number ? number : parse_length_m(given);
    if (!length && !given.empty() && row->GetFieldIndex("other_tags") < 0) {
        throw Error("feature ", row->GetFID(), ": its ", names.front(), " \"", given,
                    "\" is not a length");
    }
    return length;
}

FeatureFile FeatureFile::read(const std::string& name, const char* kind,
                              const OGRSpatialReference& usual_crs,
                              const std::optional<MapGrid>& within) {
    const LayerName parts = LayerName::of(name);
    FeatureFile file;
    file.name = without_secrets(name);
    file.dataset = open_dataset(parts.path, GDAL_OF_VECTOR);
    about(file.name, [&] {
        file.layer = &layer_of(*file.dataset, parts, kind);
        read_features(file, usual_crs, within);
    });
    return file;
}

void FeatureFile::move_to(const MapGrid& grid) {
    std::vector<Vec3> all;
    for_each_point(features, [&](const Vec3& point) { all.push_back(point); });
    about(name, [&] { SharedMapping(coordinates, grid).apply(std::span(all)); });
    for_each_point(features, [next = all.begin()](Vec3& point) mutable { point = *next++; });
    coordinates = grid;
}

}  // namespace cesium_terrain
