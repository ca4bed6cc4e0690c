#include "gdal_driver/host/crs_geometry.hpp"

namespace cesium_terrain {

CrsGeometry::CrsGeometry(const MapGrid& grid, North north, bool prefers_grid_metres)
    : north_in_pixels_(glm::inverse(grid.pixel_steps()) * Vec2(0, 1)), north_(north) {
    local_frame_.metres_per_pixel =
        grid.pixel_steps() * (grid.crs.IsEmpty() ? 1 : grid.crs.GetLinearUnits());
    if (grid.crs.IsEmpty() || (grid.crs.IsGeographic() == 0 && grid.crs.IsProjected() == 0)) {
        return;
    }
    OGRSpatialReference angles;
    angles.CopyGeogCSFrom(&grid.crs);
    angles.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    to_angles_.emplace(grid, coordinates_of(angles));
    ellipsoid_ = {angles.GetSemiMajor(), angles.GetSquaredEccentricity()};
    degrees_per_unit_ = angles.GetAngularUnits() / radians_per_degree;
    prime_meridian_deg_ = angles.GetPrimeMeridian();
    if (prefers_grid_metres && north == North::grid && grid.crs.IsProjected() != 0) {
        uses_grid_metres_ = std::ranges::all_of(grid.spread(), [this](Vec2 pixel) {
            const glm::dmat2 scale =
                frame_at(pixel).metres_per_pixel * glm::inverse(local_frame_.metres_per_pixel);
            return glm::distance(scale[0], Vec2(1, 0)) < 0.005 &&
                   glm::distance(scale[1], Vec2(0, 1)) < 0.005;
        });
    }
}

Grid<GroundFrame> CrsGeometry::frames(const SampleWindow& window) const {
    Grid<GroundFrame> frames(window.width, window.height, local_frame_);
    if (!to_angles_ || uses_grid_metres_) {
        return frames;
    }
    const std::array<Vec2, 5> around = {{{-0.5, 0}, {0.5, 0}, {0, -0.5}, {0, 0.5}, {0, 0}}};
    std::vector<Vec2> places;
    for (int y = 0; y < window.height; ++y) {
        for (int x = 0; x < window.width; ++x) {
            for (const Vec2& offset : around) {
                places.push_back(window.at(x, y) + offset);
            }
        }
    }
    {
        const std::lock_guard lock(mutex_);
        to_angles_->apply(places);
    }
    for (Vec2& place : places) {
        place = place * degrees_per_unit_ + Vec2(prime_meridian_deg_, 0);
        place.y = std::abs(place.y) <= 90 ? place.y : no_value;
    }
    const Vec2* own = places.data();
    for (GroundFrame& frame : frames) {
        const auto point = [&](int i) { return ellipsoid_.point(own[i].x, own[i].y); };
        frame = GroundFrame::between(point(0), point(1), point(2), point(3),
                                     axes_at(own[4].x, own[4].y)[2]);
        frame = north_ == North::grid ? frame.with_north_along(north_in_pixels_) : frame;
        own += around.size();
    }
    return frames;
}

}  // namespace cesium_terrain
