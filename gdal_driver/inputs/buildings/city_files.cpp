// CityJSON and CityGML files as they are published: their encodings, CRS names and axis orders.

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "core/city/cityjson.hpp"
#include "core/city/height_text.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/inputs/buildings/citygml.hpp"
#include "gdal_driver/inputs/buildings/memory_layers.hpp"
#include "gdal_driver/inputs/buildings/model_files.hpp"

namespace cesium_terrain {
namespace {

/// XML declares its encoding by a byte order mark, or else by name in its first line.
std::string xml_as_utf8(std::string bytes) {
    const bool is_big_endian = bytes.starts_with("\xFE\xFF");
    if (is_big_endian || bytes.starts_with("\xFF\xFE")) {
        const std::size_t high = is_big_endian ? 0 : 1;
        std::wstring units(bytes.size() / 2, 0);
        for (std::size_t i = 0; i < units.size(); ++i) {
            units[i] = wchar_t(256 * std::uint8_t(bytes[2 * i + high]) +
                               std::uint8_t(bytes[2 * i + 1 - high]));
        }
        return take_text(CPLRecodeFromWChar(units.c_str(), CPL_ENC_UTF16, CPL_ENC_UTF8));
    }
    const std::string declaration =
        bytes.substr(0, bytes.starts_with("<?xml") ? bytes.find('>') : 0);
    const std::vector<std::string_view> words = split(declaration, " \t\r\n=\"'");
    const auto key = std::ranges::find(words, "encoding");
    const std::string encoding = words.end() - key > 1 ? lower_case(key[1]) : "utf-8";
    if (encoding.starts_with("utf")) {
        return bytes;
    }
    // GDAL counts twice the length in an int.
    if (bytes.size() >= std::size_t{1} << 30) {
        throw Error("is over the limit of 1 GiB for a file in ", encoding, "; save it as UTF-8");
    }
    return take_text(CPLRecode(bytes.c_str(), encoding.c_str(), CPL_ENC_UTF8));
}

/// The EPSG code for a name of the German surveying authorities (AdV), or 0. Such a name goes on
/// with a state's realization, or with "*" and the heights' datum, which are not needed.
int epsg_of_adv_name(std::string_view name, double easting) {
    // UTM eastings may have the zone's number before them.
    const bool has_zone = easting > 30e6;
    const std::array<std::pair<std::string_view, int>, 14> codes = {{
        {"ETRS89_UTM31", has_zone ? 5649 : 25831},
        {"ETRS89_UTM32", has_zone ? 4647 : 25832},
        {"ETRS89_UTM33", has_zone ? 5650 : 25833},
        {"DE_DHDN_3GK2", 31466},
        {"DE_DHDN_3GK3", 31467},
        {"DE_DHDN_3GK4", 31468},
        {"DE_DHDN_3GK5", 31469},
        {"DE_42-83_3GK4", 2398},
        {"DE_42-83_3GK5", 2399},
        {"DE_PD-83_3GK3", 3396},
        {"DE_PD-83_3GK4", 3397},
        {"DE_RD-83_3GK4", 3398},
        {"DE_RD-83_3GK5", 3399},
        {"ETRS89_Lat-Lon", 4258},
    }};
    for (const auto& [known, code] : codes) {
        if (name.find(known) != std::string_view::npos) {
            return code;
        }
    }
    return 0;
}

/// The name as GDAL knows it.
std::string usual_name(const std::string& name, const Vec3& corner) {
    if (const int code = epsg_of_adv_name(name, corner.x); code != 0) {
        return concat("EPSG:", code);
    }
    return name.find("epsg.xml#") != std::string::npos ? "EPSG:" + name.substr(name.find('#') + 1)
                                                       : name;
}

bool is_in_area_of_use(const OGRSpatialReference& crs, Vec2 place) {
    double west = 0, south = 0, east = 0, north = 0;
    if (!crs.GetAreaOfUse(&west, &south, &east, &north, nullptr)) {
        return false;
    }
    Reprojection(crs, crs_from_epsg(4326)).apply({&place.x, 1}, {&place.y, 1});
    constexpr double margin_deg = 1;
    return place.x >= west - margin_deg && place.x <= east + margin_deg &&
           place.y >= south - margin_deg && place.y <= north + margin_deg;
}

/// Where the authority puts north first, publishers go either way whatever the format says. Only
/// one order may land where the CRS is used. If both do, or neither, the format's rule holds.
bool has_north_first(const OGRSpatialReference& crs, Vec2 corner, bool by_format) {
    if (crs.GetDataAxisToSRSAxisMapping().front() != 2) {
        return false;
    }
    const OGRSpatialReference plan = horizontal_part(crs);
    const bool fits_swapped = is_in_area_of_use(plan, {corner.y, corner.x});
    return fits_swapped != is_in_area_of_use(plan, corner) ? fits_swapped : by_format;
}

void add_city_layer(GDALDataset& dataset, CityModel model, BuildingFormat format) {
    Box first;
    for (auto next = model.buildings.begin(); first.empty() && next != model.buildings.end();) {
        first = box_of((next++)->faces);
    }
    const Vec3 corner = first.empty() ? Vec3(0) : first.centre();
    const std::string name = usual_name(model.crs, corner);
    OGRSpatialReference crs;
    const ErrorTrap unknown_crs_is_none;
    if (crs.SetFromUserInput(name.c_str(),
                             OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) !=
        OGRERR_NONE) {
        crs.Clear();
    }
    crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    // GML follows the authority's axis order, except under the old short names.
    const bool by_format = format == BuildingFormat::citygml && !name.starts_with("EPSG:");
    if (!crs.IsEmpty() && has_north_first(crs, corner, by_format)) {
        for (CityModel::Object& building : model.buildings) {
            for_each_corner(building.faces, [](Vec3& own) { std::swap(own.x, own.y); });
        }
    }
    add_model(dataset, std::move(model), crs);
}

}  // namespace

GDALDatasetUniquePtr open_city_models(const BuildingSource& source, const BuildingRequest& request,
                                      const Context& context) {
    // The reader takes bare heights to be in this unit.
    const double unit_m = request.height_unit_m.value_or(1);
    std::map<std::string, CityModel> by_crs;
    for (const std::string& path : source.paths) {
        std::string text = read_model_file(path);
        CityModel model = about(path, [&] {
            return source.format == BuildingFormat::cityjson
                       ? parse_cityjson(text, request.lod)
                       : parse_citygml(xml_as_utf8(std::move(text)), request.lod, unit_m);
        });
        warn_of_left_out(context, path, model.left_out);
        // A tile may be empty, and then often names no CRS.
        if (!model.buildings.empty() || (by_crs.empty() && path == source.paths.back())) {
            CityModel& all = by_crs[model.crs];
            all.crs = model.crs;
            all.text_attributes.merge(model.text_attributes);
            std::move(model.buildings.begin(), model.buildings.end(),
                      std::back_inserter(all.buildings));
        }
    }
    GDALDatasetUniquePtr dataset = memory_dataset();
    for (auto& entry : by_crs) {
        about(source.paths.front(),
              [&] { add_city_layer(*dataset, std::move(entry.second), source.format); });
    }
    return dataset;
}

}  // namespace cesium_terrain
