// Drawings in DXF that are models, made of 3DFACEs and polyface meshes, in blocks or not.

#include <algorithm>
#include <map>

#include "core/city/height_text.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/memory_file.hpp"
#include "gdal_driver/inputs/buildings/building_formats.hpp"
#include "gdal_driver/inputs/buildings/face_layers.hpp"
#include "gdal_driver/inputs/buildings/model_files.hpp"

namespace cesium_terrain {
namespace {

/// What OGR does not tell of a drawing.
struct Drawing {
    double unit_m = 1;
    bool has_faces = false;
    std::size_t unreadable = 0;  ///< Bodies that OGR passes over in silence.
};

double metres_in_insunits(std::int64_t code) {
    static const std::map<std::int64_t, double> units_m = {{1, metres_per_foot / 12},
                                                           {2, metres_per_foot},
                                                           {4, 0.001},
                                                           {5, 0.01},
                                                           {10, 3 * metres_per_foot},
                                                           {14, 0.1},
                                                           {21, 1200.0 / 3937}};
    return units_m.contains(code) ? units_m.at(code) : 1;
}

/// Goes through the pairs of lines, each a group code and its value. A polyface mesh hides an edge
/// by a minus before its corner's number. Older GDALs then drop the corner, so the minus is erased.
Drawing scan_and_mend(std::string& text) {
    std::size_t at = 0;
    const auto next_line = [&] {
        const std::size_t end = std::min(text.find('\n', at), text.size());
        const std::string_view line = std::string_view(text).substr(at, end - at);
        at = std::min(end + 1, text.size());
        return trim(line);
    };
    Drawing drawing;
    std::string_view subject;  // An entity's type, or a variable of the header.
    while (at < text.size()) {
        const std::int64_t code = parse_integer(next_line()).value_or(-1);
        const std::string_view value = next_line();
        if (code == 0 || code == 9) {
            subject = value;
            drawing.has_faces |= value == "3DFACE";
            drawing.unreadable += value == "3DSOLID" || value == "MESH" || value == "BODY" ||
                                          value.ends_with("SURFACE")
                                      ? 1
                                      : 0;
        } else if (code == 70 && subject == "$INSUNITS") {
            drawing.unit_m = metres_in_insunits(parse_integer(value).value_or(0));
        } else if (code == 70 && subject == "POLYLINE") {
            constexpr std::int64_t polygon_mesh = 16;
            constexpr std::int64_t polyface_mesh = 64;
            const std::int64_t flags = parse_integer(value).value_or(0);
            drawing.has_faces |= (flags & polyface_mesh) != 0;
            drawing.unreadable += (flags & polygon_mesh) != 0 ? 1 : 0;
        } else if (code >= 71 && code <= 74 && subject == "VERTEX" && value.starts_with('-')) {
            text[value.data() - text.data()] = ' ';
        }
    }
    return drawing;
}

}  // namespace

GDALDatasetUniquePtr open_dxf_model(const std::string& path, const BuildingRequest& request,
                                    const Context& context) {
    std::string text = read_model_file(path);
    const Drawing drawing = scan_and_mend(text);
    warn_of_left_out(context, path,
                     {{"3DSOLID, MESH and SURFACE entities, which must be exported as 3DFACEs "
                       "or polyface meshes,",
                       drawing.unreadable}});
    if (!drawing.has_faces && !ModelPlacement(request).moves_model()) {
        return nullptr;
    }
    // GDAL would take a block's faces for each other's holes, and stop after 10,000 of them.
    const CPLConfigOptionSetter apart("DXF_MERGE_BLOCK_GEOMETRIES", "FALSE", false);
    const CPLConfigOptionSetter limit("DXF_FEATURE_LIMIT_PER_BLOCK", "-1", false);
    const CPLConfigOptionSetter inlined("DXF_INLINE_BLOCKS", "TRUE", false);
    const std::size_t file_bytes = text.size();
    const MemoryFile mended(std::move(text), "drawing.dxf");
    return about(path, [&] {
        const GDALDatasetUniquePtr dataset = open_as_it_is(mended.path(), GDAL_OF_VECTOR, {});
        return solids_of_model(path, file_bytes, *chosen_layers(*dataset, "").front(),
                               {.up = UpAxis::z, .unit_m = drawing.unit_m, .may_be_plan = true},
                               request, context);
    });
}

}  // namespace cesium_terrain
