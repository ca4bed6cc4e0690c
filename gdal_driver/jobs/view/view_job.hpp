// The view job: a scene that is loaded once, and the camera and sun of each of its frames.
#pragma once

#include "gdal_driver/jobs/picture/write_pictures.hpp"
#include "gdal_driver/jobs/view/view_layer.hpp"
#include "gdal_driver/jobs/view/view_subject.hpp"

namespace cesium_terrain {

class ViewJob {
public:
    ViewJob(ViewRequest request, Context context);

    const std::vector<std::string>& files() const { return files_; }
    const std::string& building_summary() const { return building_summary_; }

    /// Red, green and blue, in memory.
    Picture draw(int frame, const Progress& progress);

private:
    double ground_m(Vec2 lon_lat, double otherwise_m) const;
    /// `void_m` is the height of the ground at `middle` if the terrain has none there.
    void aim(const ViewSubject& subject, const Vec3& middle, double void_m);
    Camera camera_for(double heading_deg) const;

    ViewRequest request_;
    Context context_;
    std::vector<std::string> files_;
    std::string building_summary_;
    std::optional<World> world_;
    std::optional<ViewLayer> layer_;
    Caption caption_;
    std::unique_ptr<View> view_;
    Vec3 target_{0};
    std::optional<Vec3> eye_;
    SkyAngles facing_;
    double distance_m_ = 0;
};

}  // namespace cesium_terrain
