#include "gdal_driver/jobs/view/view_file.hpp"

#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/jobs/view/view_job.hpp"

namespace cesium_terrain {

std::string view_to_file(const std::string& terrain, const std::string& path, CSLConstList options,
                         const std::function<Progress()>& start_progress) {
    ViewRequest request;
    request.terrain = terrain;
    request.buildings.stops_at_unknown_fields = true;
    request = parse_request(options, request);
    auto output = parse_request(options, PictureOutput{{path}});
    output.count_frames(request.is_sweep(), true);
    if (request.is_sweep() && !output.frame_count) {
        throw Error(
            "`TIME` is a day or a period, which needs `FRAMES` or the name of an animation, such "
            "as day.gif");
    }
    request.frame_count = output.frame_count.value_or(1);
    request.is_animated = output.frame_count.has_value();
    check_output(output, {terrain});

    ViewJob job(std::move(request), gdal_context());
    const Progress progress = start_progress();
    // A frame cannot tell how far it is, but it can be cancelled.
    double done = 0;
    const Progress noted{[&](double share) { return done = share, progress.allows(share); }};
    const Progress waiting{[&](double) { return progress.allows(done); }};
    write_pictures([&](int frame) { return job.draw(frame, waiting); }, output, job.files(), noted);
    return job.building_summary();
}

}  // namespace cesium_terrain
