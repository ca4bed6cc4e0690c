// A layer of points and polygons that a user gives, such as trees, gardens or windows.
#pragma once

#include <ogrsf_frmts.h>

#include "core/city/building.hpp"
#include "gdal_driver/host/map_grid.hpp"

namespace cesium_terrain {

struct Feature {
    OGRFeatureUniquePtr row;
    std::vector<Vec3> points;  ///< Z is in metres, and 0 if there is none.
    std::vector<Face> faces;

    Box box() const;

    /// The first of these fields, or tags from OpenStreetMap, that has a value; or empty text.
    std::string text(const std::vector<std::string>& names) const;

    /// That text as a length. Throws if it is none.
    std::optional<double> length_m(const std::vector<std::string>& names) const;
};

struct FeatureFile {
    std::string name;  ///< Without secrets.
    GDALDatasetUniquePtr dataset;
    OGRLayer* layer = nullptr;
    MapGrid coordinates;  ///< What x and y are pixels of.
    std::vector<Feature> features;

    /// `name` may end in ":LAYER". Otherwise, of several layers, the one is read that has `kind` in
    /// its name. Without a CRS, the file is in degrees if it can be, and otherwise in `usual_crs`.
    /// What lies beyond `within` may be left out.
    static FeatureFile read(const std::string& name, const char* kind,
                            const OGRSpatialReference& usual_crs,
                            const std::optional<MapGrid>& within = {});

    void move_to(const MapGrid& grid);
};

}  // namespace cesium_terrain
