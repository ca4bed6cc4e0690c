#include "gdal_driver/jobs/picture/picture_output.hpp"

#include <iomanip>

#include "core/base/error.hpp"
#include "core/base/native_path.hpp"

namespace cesium_terrain {

void FigureRequest::declare(OptionSet& options) {
    options.flag("FIGURE", is_wanted,
                 "Add a title, the time, a legend, a scale bar, north and the data's credits");
    options.text("TITLE", title, "The figure's title. Default: what it shows");
    options.text("CREDIT", credit, "Whose data it is, besides what the files say");
    is_wanted = is_wanted || title || credit;
}

void PictureOutput::declare(OptionSet& options) {
    RasterOutput::declare(options);
    figure.declare(options);
    options.integer(
        "FRAMES", frame_count, {1, 100'000},
        "So many frames of a full turn, or through a TIME that is a day or BEGIN/END. They go "
        "into one .gif, .webp or .mp4, or else into numbered files");
    options.number("FPS", frames_per_s, {0.1, 50}, "Frames to a second");
}

Motion PictureOutput::motion() const {
    const std::string name = format.empty() ? lower_case(path) : "";
    return name.ends_with(".gif")    ? Motion::gif
           : name.ends_with(".mp4")  ? Motion::mp4
           : name.ends_with(".webp") ? Motion::webp
                                     : Motion::none;
}

void PictureOutput::count_frames(bool is_sweep, bool is_gif_an_orbit) {
    const Motion kind = motion();
    if (!frame_count && kind != Motion::none &&
        (is_sweep || kind == Motion::mp4 || (kind == Motion::gif && is_gif_an_orbit))) {
        frame_count = 48;
    }
    if (frame_count && kind != Motion::none && !creation_options.empty()) {
        throw Error(path, ": an animation takes no `CO`");
    }
}

std::vector<std::string> PictureOutput::paths() const {
    if (!frame_count || motion() != Motion::none) {
        return {path};
    }
    // town.png becomes town_0001.png.
    const std::string extension = path_text(native_path(path).extension());
    const std::string stem = path.substr(0, path.size() - extension.size());
    std::vector<std::string> numbered(*frame_count);
    for (int i = 0; i < *frame_count; ++i) {
        numbered[i] = concat(stem, '_', std::setw(4), std::setfill('0'), i + 1, extension);
    }
    return numbered;
}

}  // namespace cesium_terrain
