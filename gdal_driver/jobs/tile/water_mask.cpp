#include "gdal_driver/jobs/tile/water_mask.hpp"

#include <set>

#include "core/base/error.hpp"
#include "core/terrain/source_window.hpp"
#include "core/tiler/water_polygons.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/ogr_shapes.hpp"
#include "gdal_driver/inputs/rasters/band_posts.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tilesets/tileset_dataset.hpp"

namespace cesium_terrain {
namespace {

/// The band's values other than 0, until there are more than a byte can tell apart. A large band
/// is judged by windows that are spread over it, since its overviews may be averages.
std::set<float> values_of(GDALRasterBand& band) {
    constexpr int window_side = 512;
    constexpr int most_windows = 16;
    const glm::ivec2 size(band.GetXSize(), band.GetYSize());
    const glm::ivec2 step = glm::max(size / most_windows + 1, window_side);
    std::set<float> found;
    for (glm::i64vec2 first(0); first.y < size.y; first.y += step.y) {
        for (first.x = 0; first.x < size.x; first.x += step.x) {
            const glm::ivec2 count = glm::min(size - glm::ivec2(first), window_side);
            auto values = Grid<float>::unfilled(count.x, count.y);
            read_posts(band, {size, first}, 1, values.view()).apply(values.view());
            for (float last = 0; const float value : values) {
                if (value != last && value != 0 && !std::isnan(value) && found.size() <= 256) {
                    found.insert(last = value);
                }
            }
        }
    }
    return found;
}

/// The value that stands for a pixel that is all water.
double water_value(GDALDataset& raster) {
    if (raster.GetRasterCount() > 2) {
        throw Error("has ", raster.GetRasterCount(), " bands, but a water mask has one");
    }
    if (dynamic_cast<TilesetDataset*>(&raster) != nullptr &&
        raster.GetRasterBand(1)->GetRasterDataType() == GDT_Byte) {
        return 255;
    }
    const std::set<float> values = values_of(*raster.GetRasterBand(1));
    if (values.empty() || (*values.begin() > 0 && *values.rbegin() <= 1)) {
        return 1;
    }
    // A soft shore has shades all the way up, which neither classes nor percentages have.
    const bool is_shaded = std::distance(values.upper_bound(100), values.lower_bound(250)) > 8;
    if (*values.begin() > 0 && *values.rbegin() == 255 && (values.size() == 1 || is_shaded)) {
        return 255;
    }
    std::vector<std::string> shown;
    for (auto value = values.begin(); value != values.end() && shown.size() < 4; ++value) {
        shown.push_back(concat(*value));
    }
    throw Error("has values such as ", join(shown, ", "),
                ", but a water mask is 0 on land and either 1 or 255 on water; pick the water with "
                "gdal_calc.py, as in --calc \"A==1\"");
}

void add_rings(const OGRGeometry& shape, std::vector<WaterPolygons::Ring>& rings) {
    std::vector<Face> faces;
    std::vector<Vec3> points;
    add_shapes(shape, faces, points);
    for (const Face& face : faces) {
        for (const Ring& ring : face) {
            rings.push_back(
                {.corners = {ring.begin(), ring.end()}, .is_hole = &ring != face.data()});
        }
    }
}

std::vector<WaterPolygons::Ring> read_rings(GDALDataset& file, const Tiling& tiling) {
    std::vector<WaterPolygons::Ring> rings;
    for (OGRLayer* layer : chosen_layers(file, "")) {
        if (layer->GetGeomType() == wkbNone) {
            continue;
        }
        if (layer->GetSpatialRef() == nullptr) {
            throw Error("has no CRS; assign one with ogr2ogr -a_srs");
        }
        const OGRSpatialReference& crs = *layer->GetSpatialRef();
        const GridMapping to_degrees(coordinates_of(crs), coordinates_of(crs_from_epsg(4326)));
        const std::size_t first = rings.size();
        for (const OGRFeatureUniquePtr& feature : *layer) {
            if (const OGRGeometry* given = feature->GetGeometryRef()) {
                // A side that is straight in the file's CRS is bent on the tiling.
                const std::unique_ptr<OGRGeometry> shape(given->getLinearGeometry());
                shape->segmentize(crs.IsGeographic() != 0 ? 0.1 : 500);
                add_rings(*shape, rings);
            }
        }
        for (WaterPolygons::Ring& ring : std::span(rings).subspan(first)) {
            to_degrees.apply(ring.corners);
            std::erase_if(ring.corners, [](Vec2 corner) { return std::isnan(corner.x); });
            for (double last = 0; Vec2 & corner : ring.corners) {
                // A ring goes on across 180 degrees.
                last = corner.x =
                    &corner == ring.corners.data() ? corner.x : turned_towards(corner.x, last, 360);
                corner = {tiling.east_of(corner.x),
                          std::clamp(tiling.south_of(corner.y), -1.0, 2.0)};
            }
        }
    }
    for (std::size_t i = 0, count = rings.size(); i < count; ++i) {
        if (const Box box = box_of(rings[i].corners);
            box.low.x < 0 || box.high.x > tiling.east_edge()) {
            rings.push_back(rings[i]);
            for (Vec2& corner : rings.back().corners) {
                corner.x += box.low.x < 0 ? tiling.east_edge() : -tiling.east_edge();
            }
        }
    }
    if (rings.empty()) {
        throw Error("has no polygons");
    }
    return rings;
}

/// Null unless the name is a file of features.
GDALDatasetUniquePtr open_features(const std::string& name) {
    const ErrorTrap opening_a_raster_gives_the_reason;
    try {
        GDALDatasetUniquePtr file = open_dataset(name, GDAL_OF_VECTOR);
        return file->GetLayerCount() > 0 && !EQUAL(file->GetDriverName(), "netCDF")
                   ? std::move(file)
                   : nullptr;
    } catch (const Error&) {
        return nullptr;
    }
}

}  // namespace

std::function<Bytes(const TileKey&)> open_water_mask(const std::string& name, const Tiling& tiling,
                                                     const Context& context) {
    if (const GDALDatasetUniquePtr file = open_features(name)) {
        const auto polygons = std::make_shared<WaterPolygons>(
            about(name, [&] { return read_rings(*file, tiling); }), context.workers());
        return [polygons](const TileKey& key) { return polygons->mask_of(key); };
    }
    const std::shared_ptr<GDALDataset> raster = open_raster(name);
    const auto source = about(name, [&] {
        return std::make_shared<RasterField>(
            raster, level_grid(tiling, 0, water_mask_side),
            RasterReading{.unit = 255 / water_value(*raster), .shrinking = GRIORA_Average});
    });
    return [source](const TileKey& key) {
        const Vec2 step(1 / tiles_per_root(key.level));
        const SampleWindow window{(Vec2(key.x, key.y) * double(water_mask_side) + 0.5) * step, step,
                                  water_mask_side, water_mask_side};
        Grid<float> values(water_mask_side, water_mask_side);
        resample_band(source->source_window(window), 0, values.view());
        Bytes mask(values.size());
        std::ranges::transform(values, mask.begin(), [](float v) {
            return v > 0 ? std::lround(std::min(v, 255.0F)) : 0;
        });
        return shortened_mask(std::move(mask));
    };
}

}  // namespace cesium_terrain
