#include "gdal_driver/jobs/picture/write_pictures.hpp"

#include "gdal_driver/host/caption_metadata.hpp"
#include "gdal_driver/host/crs_geometry.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/host/staged_output.hpp"
#include "gdal_driver/jobs/picture/movie.hpp"

namespace cesium_terrain {
namespace {

/// The raster in colour. What is transparent or has no data is white.
Image image_of(GDALDataset& raster, const Progress& progress) {
    const int width = raster.GetRasterXSize();
    const int height = raster.GetRasterYSize();
    if (double(width) * height > 1e8 || std::max(width, height) > 65535) {
        throw Error(
            "a figure or an animation has at most 100 million pixels and 65,535 a side, but this "
            "would be ",
            width, " by ", height, "; choose a smaller extent or a coarser resolution");
    }
    const GDALDatasetUniquePtr coloured = coloured_view(raster);
    GDALDataset& source = coloured ? *coloured : raster;
    if (source.GetRasterBand(1)->GetRasterDataType() != GDT_Byte) {
        throw Error("this layer has no colours for a figure or an animation; write a .tif");
    }
    std::vector<std::string> arguments = {"-of", "MEM"};
    if (source.GetRasterBand(1)->GetColorTable() != nullptr) {
        arguments.insert(arguments.end(), {"-expand", "rgba", "-a_nodata", "none"});
    }
    const GDALDatasetUniquePtr pixels = translate(source, "", arguments, progress);
    const auto read = [&](GDALRasterBand& band) {
        auto bytes = Grid<std::uint8_t>::unfilled(width, height);
        const ErrorTrap trap;
        trap.check(band.RasterIO(GF_Read, 0, 0, width, height, bytes.data(), width, height,
                                 GDT_Byte, 0, 0, nullptr) == CE_None);
        return bytes;
    };
    const int bands = pixels->GetRasterCount();
    const Grid<std::uint8_t> alpha =
        read(bands == 4 ? *pixels->GetRasterBand(4) : *pixels->GetRasterBand(1)->GetMaskBand());
    Image image;
    for (int c = 0; c < 3; ++c) {
        image[c] = read(*pixels->GetRasterBand(bands < 3 ? 1 : c + 1));
        std::ranges::transform(image[c], alpha, image[c].begin(), [](int own, int opacity) {
            return 255 - (255 - own) * opacity / 255;
        });
    }
    return image;
}

class Finisher {
public:
    explicit Finisher(const PictureOutput& output) : output_(output) {}

    Figure figure_of(Picture picture, const Progress& progress) {
        const FigureRequest& wanted = output_.figure;
        Caption& caption = picture.caption;
        caption.title = wanted.title.value_or(caption.title);
        if (wanted.credit) {
            caption.credit =
                *wanted.credit + (caption.credit.empty() ? "" : " · " + caption.credit);
        }
        const bool has_warned = maker().has_lacked_characters();
        Figure figure = maker().make(image_of(*picture.raster, progress), caption);
        if (!has_warned && maker().has_lacked_characters()) {
            gdal_context().warn(output_.path,
                                ": its title or credit has characters that no installed font has, "
                                "which are drawn as boxes");
        }
        return figure;
    }

    Image frame_of(Picture picture, const Progress& progress) {
        if (output_.figure.is_wanted) {
            return figure_of(std::move(picture), progress).image;
        }
        Image image = image_of(*picture.raster, progress);
        if (picture.shows_clock) {
            maker().add_clock(picture.caption.time, image);
        }
        return image;
    }

private:
    FigureMaker& maker() { return maker_ ? *maker_ : maker_.emplace(); }

    const PictureOutput& output_;
    std::optional<FigureMaker> maker_;
};

/// The figure of a map lies where the map does.
GDALDatasetUniquePtr placed_like(const Figure& figure, GDALDataset& map) {
    GDALDatasetUniquePtr placed = memory_raster(figure.image);
    if (map.GetSpatialRef() != nullptr) {
        const MapGrid own = MapGrid::of(map);
        GeoTransform moved = own.transform;
        moved[0] = own.to_crs(-figure.picture_corner).x;
        moved[3] = own.to_crs(-figure.picture_corner).y;
        GDALSetGeoTransform(placed.get(), moved.data());
        placed->SetSpatialRef(map.GetSpatialRef());
    }
    return placed;
}

void write_animation(const Animation& animation, const PictureOutput& output,
                     const std::vector<std::string>& inputs, const Progress& progress) {
    const bool is_mp4 = output.motion() == Motion::mp4;
    StagedOutput staged(output.path,
                        is_mp4 ? StagedOutput::Writer::program : StagedOutput::Writer::gdal,
                        output.overwrite, inputs);
    const auto write = [&](const std::string& path) {
        if (is_mp4) {
            return encode_mp4(animation, path);
        }
        const std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file(VSIFOpenL(path.c_str(), "wb"),
                                                                    &VSIFCloseL);
        const ByteSink sink = [&](std::span<const std::uint8_t> bytes) {
            if (!file || VSIFWriteL(bytes.data(), 1, bytes.size(), file.get()) != bytes.size()) {
                throw Error("cannot be written");
            }
        };
        output.motion() == Motion::gif ? encode_gif(animation, sink) : encode_webp(animation, sink);
    };
    staged.write([&](const std::string& path) { about(output.path, [&] { write(path); }); },
                 progress);
}

}  // namespace

Caption map_caption(GDALDataset& map) {
    Caption caption = stored_caption(map);
    if (GeoTransform transform{}; GDALGetGeoTransform(&map, transform.data()) == CE_None) {
        const MapGrid grid = MapGrid::of(map);
        const CrsGeometry geometry(grid, North::true_north);
        const GroundFrame middle = geometry.frame_at(grid.centre_pixel());
        const double pixel_m = glm::length(middle.metres_per_pixel[0]);
        const double top_m = glm::length(
            geometry.frame_at({grid.width / 2.0, grid.height / 10.0}).metres_per_pixel[0]);
        if (middle.is_valid()) {
            const Vec2 north = glm::inverse(middle.metres_per_pixel)[1];
            // Around a pole, north is no one way.
            const auto agrees = [&](Vec2 share) {
                const GroundFrame other = geometry.frame_at(share * Vec2(grid.width, grid.height));
                return !other.is_valid() ||
                       glm::dot(glm::inverse(other.metres_per_pixel)[1], north) > 0;
            };
            if (std::ranges::all_of(
                    std::array{Vec2(0.3, 0.3), Vec2(0.7, 0.3), Vec2(0.3, 0.7), Vec2(0.7, 0.7)},
                    agrees)) {
                caption.north_deg = glm::degrees(std::atan2(north.x, -north.y));
            }
            caption.pixel_m = pixel_m;
            const bool is_square =
                std::abs(glm::length(middle.metres_per_pixel[1]) / pixel_m - 1) < 0.02;
            caption.scale_note =
                concat(std::abs(top_m / pixel_m - 1) < 0.02 ? "" : "at the middle ",
                       is_square ? "" : "across the map");
        }
    }
    return caption;
}

void check_output(const PictureOutput& output, const std::vector<std::string>& inputs) {
    for (const std::string& path : output.paths()) {
        refuse_to_replace(path, output.overwrite, inputs);
    }
    if (output.motion() == Motion::mp4) {
        about(output.path, require_ffmpeg);
    }
}

void write_pictures(const std::function<Picture(int)>& draw, const PictureOutput& output,
                    const std::vector<std::string>& inputs, const Progress& progress) {
    check_output(output, inputs);
    Finisher finisher(output);
    const int count = output.frame_count.value_or(1);
    int done = 0;
    const auto next_share = [&] {
        ++done;
        return progress.part(double(done - 1) / count, double(done) / count);
    };
    if (output.frame_count && output.motion() != Motion::none) {
        const auto draw_frame = [&](int frame) {
            return finisher.frame_of(draw(frame), next_share());
        };
        return write_animation({count, output.frames_per_s, draw_frame}, output, inputs, progress);
    }
    PictureOutput longer = output;
    longer.frame_count = count + 1;
    if (output.frame_count && exists(longer.paths().back())) {
        gdal_context().warn(longer.paths().back(), ": is from a run with more frames, and stays");
    }
    RasterOutput file = output;
    for (const std::string& path : output.paths()) {
        file.path = path;
        const Picture picture = draw(done);
        const Progress own = next_share();
        const bool is_in_colour = output.figure.is_wanted || picture.raster->GetRasterCount() > 1;
        if (output.motion() == Motion::gif && is_in_colour) {
            // GDAL's own driver takes only one band.
            write_animation({1, 1, [&](int) { return finisher.frame_of(picture, own); }}, output,
                            inputs, own);
        } else if (output.figure.is_wanted) {
            const Figure figure =
                about(path, [&] { return finisher.figure_of(picture, own.part(0, 0.8)); });
            write_raster(*placed_like(figure, *picture.raster), file, inputs, own.part(0.8, 1));
        } else {
            write_raster(*picture.raster, file, inputs, own);
        }
    }
}

}  // namespace cesium_terrain
