#include "gdal_driver/scene/building_reader.hpp"

#include <algorithm>
#include <map>

#include "gdal_driver/errors.hpp"
#include "gdal_driver/scene/building_fields.hpp"
#include "gdal_driver/scene/building_files.hpp"
#include "gdal_driver/scene/look_options.hpp"

namespace cesium_terrain {
namespace {

Ring to_ring(const OGRSimpleCurve& line, double z_unit_m) {
    Ring ring(line.getNumPoints());
    for (int i = 0; i < line.getNumPoints(); ++i) {
        ring[i] = {line.getX(i), line.getY(i), line.getZ(i) * z_unit_m};
    }
    return ring;
}

void add_faces(const OGRGeometry& geometry, double z_unit_m, std::vector<Face>& faces) {
    const auto is = [type = wkbFlatten(geometry.getGeometryType())](OGRwkbGeometryType kind) {
        return OGR_GT_IsSubClassOf(type, kind) != 0;
    };
    if (is(wkbPolygon)) {
        Face& face = faces.emplace_back();
        for (const OGRLinearRing* ring : *geometry.toPolygon()) {
            face.push_back(to_ring(*ring, z_unit_m));
        }
    } else if (is(wkbPolyhedralSurface)) {
        for (const OGRPolygon* polygon : *geometry.toPolyhedralSurface()) {
            add_faces(*polygon, z_unit_m, faces);
        }
    } else if (is(wkbGeometryCollection)) {
        for (const OGRGeometry* member : *geometry.toGeometryCollection()) {
            add_faces(*member, z_unit_m, faces);
        }
    } else if (is(wkbLineString) && geometry.toLineString()->get_IsClosed() != 0) {
        faces.push_back({to_ring(*geometry.toLineString(), z_unit_m)});
    } else if (geometry.hasCurveGeometry() != 0) {
        add_faces(*std::unique_ptr<OGRGeometry>(geometry.getLinearGeometry()), z_unit_m, faces);
    }
}

double z_unit_of(const OGRSpatialReference& crs) {
    if (crs.IsVertical() != 0) {
        return crs.GetTargetLinearUnits("VERT_CS");
    }
    return crs.IsProjected() != 0 ? crs.GetLinearUnits() : 1;
}

Ramp building_ramp(const Options& options) {
    const Ramp low_to_tall(
        {rgb(0xFBF3E4), rgb(0xF6DFC0), rgb(0xEBB48C), rgb(0xD9826A), rgb(0xA9565F)});
    return parse_ramp(options, "BUILDING_COLORS").value_or(low_to_tall);
}

/// A value is a colour, a number along the ramp, or else a category.
void colour_by_values(std::vector<BuildingLayer>& layers, const std::vector<std::string>& values,
                      const Options& options) {
    std::map<std::string, Colour> colours;
    for (const std::string& value : values) {
        colours.emplace(value, rgb(0xDDDDDD));
    }
    Box numbers;
    std::vector<Colour*> categories;
    for (auto& [value, colour] : colours) {
        if (const auto number = parse_number_with_any_decimal_mark(value)) {
            numbers.add(Vec3(*number));
        } else if (const auto own = parse_colour(value)) {
            colour = *own;
        } else if (!value.empty()) {
            categories.push_back(&colour);
        }
    }
    const Ramp ramp = building_ramp(options);
    for (auto& [value, colour] : colours) {
        if (const auto number = parse_number_with_any_decimal_mark(value)) {
            colour = ramp.at(float((*number - numbers.low.x) / numbers.size().x));
        }
    }
    constexpr std::array<std::uint32_t, 8> distinct = {0xE8A87C, 0x8DB8D8, 0xF2D479, 0xC39BD3,
                                                       0x86C9B0, 0xE58A8A, 0xB9A58C, 0xA9B0E0};
    for (std::size_t i = 0; i < categories.size(); ++i) {
        *categories[i] = options.text("BUILDING_COLORS")
                             ? ramp.at(float(i) / float(categories.size() - 1))
                             : rgb(distinct[i % distinct.size()]);
    }
    auto value = values.begin();
    for (BuildingLayer& layer : layers) {
        for (Building& building : layer.buildings) {
            building.colour = colours[*value++];
        }
    }
}

class Reader {
public:
    Reader(const Options& options, Tally& tally)
        : options_(options), tally_(tally), colours_by_field_(options.text("COLOR_FIELD")) {}

    void read(const std::string& path, OGRLayer& source) {
        const auto given_crs = options_.text("BUILDINGS_CRS");
        OGRSpatialReference crs;
        if (given_crs || source.GetSpatialRef() != nullptr) {
            crs = given_crs ? crs_from_user(*given_crs) : *source.GetSpatialRef();
        }
        const double z_unit_m = z_unit_of(crs);
        BuildingLayer& layer =
            layers_.emplace_back(BuildingLayer{path, coordinates_of(horizontal_part(crs))});
        const BuildingFields fields(*source.GetLayerDefn(), options_);
        const ErrorTrap trap;
        layer.buildings.reserve(std::clamp<GIntBig>(source.GetFeatureCount(FALSE), 0, 1 << 24));
        if (const auto where = options_.text("WHERE");
            where && source.SetAttributeFilter(where->c_str()) != OGRERR_NONE) {
            options_.reject("WHERE", "an SQL condition on this layer: " + trap.cause());
        }
        while (const OGRFeatureUniquePtr feature{source.GetNextFeature()}) {
            if (!fields.is_building(*feature)) {
                continue;
            }
            Building building{.id = ++count_};
            if (const OGRGeometry* geometry = feature->GetGeometryRef()) {
                add_faces(*geometry, z_unit_m, building.faces);
                building.is_solid = geometry->Is3D() != 0 && forms_solid(building.faces);
            }
            std::erase_if(building.faces,
                          [](const Face& face) { return face.empty() || face.front().empty(); });
            if (building.faces.empty() || fields.is_underground(*feature)) {
                ++tally_.skipped[building.faces.empty() ? "without an area" : "underground"];
                continue;
            }
            fields.describe(*feature, building);
            layer.buildings.push_back(std::move(building));
            if (colours_by_field_) {
                colour_values_.push_back(fields.colour_value(*feature));
            }
        }
        trap.check();
    }

    std::vector<BuildingLayer> finish() {
        if (colours_by_field_) {
            colour_by_values(layers_, colour_values_, options_);
        }
        return std::move(layers_);
    }

private:
    const Options& options_;
    Tally& tally_;
    bool colours_by_field_;
    std::uint32_t count_ = 0;
    std::vector<BuildingLayer> layers_;
    std::vector<std::string> colour_values_;
};

}  // namespace

void BuildingLayer::move_to(const MapGrid& grid) {
    constexpr std::size_t batch_size = 512;
    const auto for_each_corner = [](std::span<Building> batch, auto&& visit) {
        for (Building& building : batch) {
            for (Face& face : building.faces) {
                for (Ring& ring : face) {
                    std::for_each(ring.begin(), ring.end(), visit);
                }
            }
        }
    };
    const GridMapping mapping(coordinates, grid);
    std::vector<Vec2> corners;
    for (std::size_t first = 0; first < buildings.size(); first += batch_size) {
        const auto batch =
            std::span(buildings).subspan(first, std::min(batch_size, buildings.size() - first));
        corners.clear();
        for_each_corner(batch, [&](const Vec3& corner) { corners.emplace_back(corner); });
        mapping.apply(corners);
        auto moved = corners.begin();
        for_each_corner(batch, [&](Vec3& corner) { corner = Vec3(*moved++, corner.z); });
    }
    coordinates = grid;
}

std::vector<BuildingLayer> read_buildings(const Options& options, Tally& tally) {
    std::vector<std::string> wanted_fields;
    for (const char* option : {"HEIGHT_FIELD", "COLOR_FIELD"}) {
        if (const auto name = options.text(option)) {
            wanted_fields.push_back(*name);
        }
    }
    Reader reader(options, tally);
    for (const std::string& path : options.list("BUILDINGS")) {
        const BuildingFile file =
            BuildingFile::open(path, options.text("BUILDINGS_LAYER").value_or(""),
                               options.number("LOD", 0, 4), wanted_fields);
        for (OGRLayer* layer : file.layers) {
            about(path, [&] { reader.read(path, *layer); });
        }
    }
    return reader.finish();
}

PlacementOptions parse_placement(const Options& options) {
    const PlacementOptions usual;
    return {.default_height_m =
                options.number("DEFAULT_HEIGHT", 0.01, 2000).value_or(usual.default_height_m),
            .grounding = options.choice<Grounding>("GROUND").value_or(usual.grounding),
            .z_offset_m = options.number("Z_OFFSET", -20000, 20000).value_or(usual.z_offset_m),
            .colours = building_ramp(options)};
}

}  // namespace cesium_terrain
