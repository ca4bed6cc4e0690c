// The scene in colour, as a map.

#include "core/render/map/map_picture.hpp"
#include "core/render/map/map_product.hpp"

namespace cesium_terrain {

extern const MapProduct picture_product{
    .name = "picture",
    .draw = draw_picture,
    .pixel = MapProduct::Pixel::rgba,
    .sunlight = MapProduct::Sunlight::one_position,
    .shadows = MapProduct::Shadows::by_default,
};

}  // namespace cesium_terrain
