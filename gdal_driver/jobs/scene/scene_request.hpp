// What is in a scene and how it is lit, as a user's options say it. Maps and views share this.
#pragma once

#include "core/light/sun_request.hpp"
#include "core/render/lighting_request.hpp"
#include "core/render/map/map_product.hpp"
#include "gdal_driver/host/crs_geometry.hpp"
#include "gdal_driver/inputs/buildings/building_request.hpp"
#include "gdal_driver/inputs/trees/tree_request.hpp"

namespace cesium_terrain {

/// Where a map's pixels are to be. What is empty follows the buildings or the terrain.
struct GridRequest {
    std::optional<std::string> like;
    std::optional<std::string> crs;
    std::optional<Box> extent;
    std::optional<double> resolution;
    bool is_full_size = true;
    std::optional<int> version;
    std::optional<North> north;

    bool has_place() const { return extent || like; }

    static std::optional<Box> parse_extent(std::string_view text);
};

/// declare() describes each field, but for those from the product on, which only a map declares.
struct SceneRequest {
    std::string terrain;  ///< A tileset, any DEM, "flat" or "flat:HEIGHT".
    std::vector<std::string> terrain_options;
    std::optional<double> terrain_unit_m;
    std::optional<std::string> drape;
    BuildingRequest buildings;
    TreeRequest trees;

    SunRequest sun;
    std::optional<bool> shadows;
    LightingRequest lights;
    Look look;  ///< Its sun, lighting, shadows and tint are still to be settled.
    bool has_own_tint = false;
    bool seeks_sea = true;
    std::optional<float> sea_level_m;

    /// The scene is for frames, whose suns differ.
    bool is_animated = false;

    const MapProduct* product = map_products().front();
    GridRequest grid;
    std::optional<std::string> weather;
    std::optional<double> turbidity;

    /// A VRT that was stored must go on opening, so for it some errors are only warnings.
    bool is_stored = false;

    void declare(OptionSet& options);

    // The parts of declare() that a job needs which measures light and draws nothing.
    void declare_contents(OptionSet& options);
    void declare_zone(OptionSet& options);
    void declare_time(OptionSet& options, const char* help);
    void declare_weather(OptionSet& options);

    /// For such a job: a scene with shadows from every side, and with no colours or beams.
    static const MapProduct no_product;

    /// For the sun at the scene's middle. On a globe, its hour there does not colour all the rest.
    Lighting lighting(SkyAngles sun_angles, bool is_globe) const;

    /// Whether the product is drawn with shadows.
    bool has_shadows() const;
};

}  // namespace cesium_terrain
