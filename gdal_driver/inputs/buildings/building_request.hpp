// Which buildings to read and how, as a user's options say it.
#pragma once

#include "core/base/context.hpp"
#include "core/city/placement.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

enum class UpAxis { y, z };

/// A longitude and latitude in degrees, and perhaps a height in metres.
struct Place {
    Vec2 lon_lat_deg;
    std::optional<double> height_m;

    static std::optional<Place> parse(std::string_view text);
};

inline constexpr const char* ramp_form = "one or more colours, such as #9b7,#e8c890,white";

/// declare() describes each field. Those that are empty are left to the files.
struct BuildingRequest {
    std::vector<std::string> files;
    std::string layer;
    std::optional<std::string> crs;
    std::optional<std::string> where;

    std::optional<std::string> height_field;
    std::optional<std::string> storeys_field;
    std::optional<std::string> colour_field;
    std::optional<std::string> id_field;  ///< Only a map declares it.
    std::optional<double> height_unit_m;
    std::optional<bool> stops_at_unknown_fields;
    double default_height_m = PlacementOptions().default_height_m;
    bool has_given_default_height = false;
    double storey_height_m = 3;
    bool has_roof_shapes = true;
    std::optional<Ramp> colours;
    bool marks_guessed_heights = false;

    Grounding grounding = Grounding::check;
    double z_offset_m = 0;
    bool has_given_z = false;  ///< One of the two above was given.

    std::optional<double> lod;
    std::optional<Place> model_position;
    std::optional<double> model_heading_deg;
    std::optional<double> model_unit_m;
    std::optional<UpAxis> model_up;

    std::optional<std::string> heights_from;
    std::vector<std::string> proposal;
    std::optional<double> proposal_height_m;
    std::vector<std::string> demolish;

    void declare(OptionSet& options);

    bool is_proposal(const std::string& name) const {
        return std::ranges::find(proposal, name) != proposal.end();
    }
};

}  // namespace cesium_terrain
