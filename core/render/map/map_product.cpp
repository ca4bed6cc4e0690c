#include "core/render/map/map_product.hpp"

namespace cesium_terrain {

// They are defined in the folder products.
extern const MapProduct picture_product, hillshade_product, shadow_product, sun_hours_product,
    surface_product, building_id_product, slope_product, aspect_product, sky_view_product,
    irradiation_product;

std::span<const MapProduct* const> map_products() {
    // Stored QGIS models know a product by its place here, so new ones go at the end.
    static const std::array products = {
        &picture_product,      //
        &hillshade_product,    //
        &shadow_product,       //
        &sun_hours_product,    //
        &surface_product,      //
        &building_id_product,  //
        &slope_product,        //
        &aspect_product,       //
        &sky_view_product,     //
        &irradiation_product,  //
    };
    return products;
}

}  // namespace cesium_terrain
