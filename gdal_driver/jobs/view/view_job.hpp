#pragma once

#include <gdal_priv.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/render/view/view.hpp"
#include "gdal_driver/host/options.hpp"

namespace cesium_terrain {

/// A scene that is loaded once, and the camera and sun of each of its frames.
class ViewJob {
public:
    /// `options` are those of the scene's table and the view's.
    ViewJob(const std::string& terrain, std::vector<std::string> options);

    /// Nothing for a single picture.
    std::optional<int> frame_count() const { return frame_count_; }
    const std::vector<std::string>& files() const { return files_; }
    const std::string& building_summary() const { return building_summary_; }

    /// Red, green and blue, in memory.
    GDALDatasetUniquePtr draw(int frame);

private:
    double ground_m(Vec2 lon_lat, double otherwise_m) const;
    /// `void_m` is the height of the ground at `middle` if the terrain has none there.
    void aim(const Options& options, const std::vector<Vec3>& subject, const Vec3& middle,
             double void_m);
    Camera camera_for(double heading_deg) const;

    std::vector<std::string> options_;
    Workers workers_{configured_threads()};
    std::optional<int> frame_count_;
    std::optional<std::pair<double, double>> period_s_;
    std::vector<std::string> files_;
    std::string building_summary_;
    std::optional<World> world_;
    std::unique_ptr<View> view_;
    Lens lens_;
    Vec3 target_{0};
    std::optional<Vec3> eye_;
    SkyAngles facing_;
    double distance_m_ = 0;
};

}  // namespace cesium_terrain
