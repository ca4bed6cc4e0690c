// Reads what a layer's fields say about its buildings.
#pragma once

#include <ogr_feature.h>

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/city/building.hpp"
#include "gdal_driver/inputs/buildings/building_request.hpp"

namespace cesium_terrain {

class BuildingFields {
public:
    /// Throws if an option names a field that the layer lacks.
    BuildingFields(const OGRFeatureDefn& fields, const BuildingRequest& request);

    /// False for the other areas of an OpenStreetMap extract.
    bool is_building(const OGRFeature& feature) const;
    bool is_located_underground(const OGRFeature& feature) const;

    /// What the Z of a footprint is, where KML draws walls from it down to the ground.
    enum class Extrusion { none, over_ground, over_datum };
    Extrusion extrusion(const OGRFeature& feature) const;

    /// Sets the heights, the kind of building, and the id if a field gives it.
    void describe(const OGRFeature& feature, Building& building) const;

    /// Counts the unknown fields that may say more about this feature's height than the known ones.
    void count_likely_fields(const OGRFeature& feature, bool has_height,
                             std::map<std::string, std::size_t>& counts) const;

    /// Whether this feature's height is a bare number, of which nothing says that it is metres.
    bool assumes_metres(const OGRFeature& feature) const;

    /// Whether HEIGHT_FIELD is read as a length, although its name speaks of storeys.
    bool may_take_storeys_for_metres() const { return may_take_storeys_for_metres_; }

    /// The names of the fields that say nothing here.
    std::vector<std::string> unused() const;

    bool has_colour() const { return !colour_.empty(); }
    /// The value of COLOR_FIELD.
    std::string colour_value(const OGRFeature& feature) const {
        return first_text(feature, colour_);
    }

private:
    /// A field, or else a tag among GDAL's `other_tags`.
    struct Column {
        int field = -1;
        std::string tag;        ///< As it opens there: `"key"=>"`.
        double unit_m = 1;      ///< Of a bare number.
        bool has_unit = false;  ///< Its name, its schema or an option says so.
        int ground = -1;        ///< The field to subtract from a height above a datum.
    };
    /// A value that may be in any of several columns.
    using Source = std::vector<Column>;

    Source usual(const std::vector<std::string>& names, double unit_m = 1, bool may_be_tags = true);
    Source named(const std::optional<std::string>& name, const char* option);
    void find_heights(const BuildingRequest& request);
    void choose_heights(const BuildingRequest& request);
    void find_family();

    std::string text(const OGRFeature& feature, const Column& column) const;
    std::string first_text(const OGRFeature& feature, const Source& source) const;
    std::optional<double> length_m(const OGRFeature& feature, const Source& source) const;
    std::optional<double> storeys_m(const OGRFeature& feature, const Source& source) const;
    /// The length, or else the storeys.
    std::optional<double> metres(const OGRFeature& feature, const Source& length,
                                 const Source& storeys) const;
    std::shared_ptr<const Appearance> appearance(const OGRFeature& feature,
                                                 bool counts_storeys) const;
    bool is_underground(const OGRFeature& feature, const std::string& kind, bool has_height) const;

    const OGRFeatureDefn& fields_;
    std::set<int> used_;
    int other_tags_;
    double level_height_m_;
    bool may_take_storeys_for_metres_ = false;
    Source height_, levels_, roof_height_, roof_levels_, min_height_, min_level_, unit_;
    Source likely_heights_, likely_storeys_;
    Source building_, part_, class_, own_key_, outline_key_, has_parts_;
    Source location_, is_underground_, parking_, layer_, levels_above_ground_;
    Source extrude_, altitude_mode_, id_, colour_;
    Source wall_colour_, roof_colour_, roof_shape_, roof_direction_, roof_orientation_;
};

}  // namespace cesium_terrain
