// A layer that is draped over a view. It is measured at the very points that the view shows, walls
// included, in a scene like that of its map.
#pragma once

#include "core/render/study/comparison.hpp"
#include "gdal_driver/jobs/scene/scene_caption.hpp"
#include "gdal_driver/jobs/view/view_request.hpp"

namespace cesium_terrain {

class ViewLayer {
public:
    ViewLayer(const ViewRequest& request, const World& world, const Context& context);

    const Caption& caption() const { return caption_; }

    /// A LayerPainter. Beyond the map, points are grey.
    std::vector<Colour> paint(std::span<const SeenPoint> points, const Sun& sun,
                              const Context& context) const;

    /// Even and white, so that colours can be read from the legend.
    static Lighting lighting();

private:
    std::vector<double> measure(std::span<const Sensor> sensors, const Sun& sun,
                                const Context& context) const;

    const MapProduct& product_;
    World world_;
    Box pixels_;
    std::optional<SharedMapping> from_degrees_;
    Caption caption_;
    std::optional<Legend> legend_;
    std::unique_ptr<const Scene> scene_;
    std::optional<Comparison> comparison_;  ///< It holds the scene for hours lost.
};

}  // namespace cesium_terrain
