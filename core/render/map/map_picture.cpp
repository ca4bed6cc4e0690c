#include "core/render/map/map_picture.hpp"

#include "core/base/vectorize.hpp"
#include "core/light/penumbra.hpp"
#include "core/render/ground_paint.hpp"
#include "core/render/map/map_sky.hpp"

namespace cesium_terrain {
namespace {

/// Rotated-grid supersampling, which gives an edge along either axis four levels of coverage.
constexpr std::array<std::array<double, 2>, 4> sample_shifts = {
    {{-0.125, -0.375}, {0.375, -0.125}, {0.125, 0.375}, {-0.375, 0.125}}};

/// The ground is smooth, so it is sampled once, and only buildings and their shadows four times.
class TilePainter {
public:
    explicit TilePainter(const MapTile& tile)
        : tile_(tile),
          look_(tile.look()),
          solids_(tile.scene().solids),
          ground_m_(tile.ground_m()),
          slopes_(tile.ground_slopes()),
          paint_(paint_ground(tile.scene(), tile.padded_window(), tile.ground_posts(), ground_m_)),
          sky_(tile),
          suns_(tile.frames().sun_at_nodes(look_.sun)) {
        // Outlines would swallow buildings that are only a few pixels across.
        const double legible =
            std::clamp(1.5 - tile.frames().centre().pixel_size_m() / 2, 0.0, 1.0);
        outline_shade_ = look_.outlines ? float(1 - 0.5 * legible) : 1;
        fill(fragments_.to_eye, {0, 0, 1});
        if (look_.contour_interval_m) {
            paint_contours(tile.scene(), ground_m_, paint_);
        }
    }

    TilePixels draw() {
        for (const auto& [x, y] : sample_shifts) {
            if (views_.empty() || views_.front().has_buildings()) {
                views_.push_back(tile_.top_view(ground_m_, solids_, {x, y}, true));
            }
        }
        find_shadows();
        TilePixels pixels = TilePixels::of<std::uint8_t>(4);
        for (int y = 0; y < map_tile_side; ++y) {
            draw_row(y, pixels);
        }
        return pixels;
    }

private:
    /// What every row that crosses a roof's triangle needs of it.
    struct KnownRoof {
        std::uint32_t triangle = no_triangle;
        glm::vec2 slope;
        Colour colour;
        FaceKey face;
    };

    void find_shadows() {
        Grid<float> daylight(map_tile_side, map_tile_side, 1);
        const bool has_shadows = look_.shadows && tile_.mark_night(look_.sun, daylight);
        sunlit_.assign(views_.size(), daylight);
        if (!has_shadows) {
            return;
        }
        const Casters& casters = tile_.scene().casters;
        const Vec3 to_sun = tile_.shadow_ray(look_.sun).to_light;
        const LightRay ray = with_sun_disc(tile_.shadow_ray(look_.sun));

        // All views share one search for shadow tops.
        const float softness_m = least_penumbra_m(tile_.scene(), tile_.window().step.x,
                                                  tile_.frames().centre().pixel_size_m(), to_sun);
        ShadowTops lowest(map_tile_side, map_tile_side);
        for (const TopView& view : views_) {
            lowest.cover(MapTile::inner(view.heights_m), softness_m);
        }
        const SoftShadowTops tops(casters, tile_.grid(), to_sun, lowest, softness_m);
        for (std::size_t i = 0; i < views_.size(); ++i) {
            tops.attenuate(MapTile::inner(views_[i].heights_m), sunlit_[i].view());
            if (views_.front().has_buildings()) {
                casters.attenuate_rest(tile_.receivers(views_[i]), ray, sunlit_[i].view());
            }
        }
        if (views_.front().has_buildings() || !casters.has_rest()) {
            return;
        }
        // Only ground is seen, so the four samples' sunlight can be averaged before shading.
        const Grid<float> before = sunlit_.front();
        for (const auto& [x, y] : sample_shifts) {
            Grid<float> after = before;
            views_.front().shift = {x, y};
            if (casters.attenuate_rest(tile_.receivers(views_.front()), ray, after.view())) {
                for (std::size_t i = 0; i < after.size(); ++i) {
                    sunlit_.front().data()[i] -=
                        (before.data()[i] - after.data()[i]) / sample_shifts.size();
                }
            }
        }
    }

    /// Whether the sample is on a building's rim: next to the ground, or to a lower building.
    bool is_outline(const TopView& view, int x, int y) const {
        const std::uint32_t here = view.triangles.at(x, y);
        if (solids_.owner(here).is_tree()) {
            return false;
        }
        for (const auto& [dx, dy] :
             {std::pair(-1, 0), std::pair(1, 0), std::pair(0, -1), std::pair(0, 1)}) {
            const std::uint32_t other = view.triangles.at(x + dx, y + dy);
            if (other == here) {
                continue;
            }
            if (other == no_triangle) {
                return true;
            }
            const float step_m = view.heights_m.at(x, y) - view.heights_m.at(x + dx, y + dy);
            if (&solids_.owner(other) != &solids_.owner(here) &&
                (step_m > 0 || (step_m == 0 && here < other))) {
                return true;
            }
        }
        return false;
    }

    /// Loads one row. The slopes and the sky come in as the ground's, and are replaced on
    /// buildings.
    void load_fragments(const TopView& view, const Grid<float>& sunlit, int y, FloatBatch slope_x,
                        FloatBatch slope_y, const FloatBatch& open_sky) {
        fragments_.open_sky = open_sky;
        std::array<FaceKey, map_tile_side> faces;
        faces.fill(ground_face);
        for (int c = 0; c < 3; ++c) {
            std::copy_n(MapTile::inner(paint_.colour[c]).row(y), map_tile_side,
                        fragments_.colour[c].begin());
        }
        std::copy_n(MapTile::inner(paint_.gloss).row(y), map_tile_side, fragments_.gloss.begin());
        std::transform(sunlit.row(y), sunlit.row(y) + map_tile_side, fragments_.to_sun[2].begin(),
                       fragments_.sunlit.begin(),
                       [](float lit, float up) { return up >= 0 ? lit : 0; });
        fragments_.is_building.fill(0);

        if (view.has_buildings()) {
            load_roofs(view, y, slope_x, slope_y, faces);
        }
        sky_.attenuate_row(y, faces.data(), fragments_.open_sky);
        tile_.frames().normals(y, slope_x.data(), slope_y.data(), fragments_.normal);
    }

    void load_roofs(const TopView& view, int y, FloatBatch& slope_x, FloatBatch& slope_y,
                    std::array<FaceKey, map_tile_side>& faces) {
        const std::uint32_t* row = view.triangles.row(y + 1) + 1;
        const int stride = view.triangles.width();
        std::array<std::int32_t, map_tile_side> is_inner;
        for (int x = 0; x < map_tile_side; ++x) {
            is_inner[x] = int(row[x] == row[x - 1]) & int(row[x] == row[x + 1]) &
                          int(row[x] == row[x - stride]) & int(row[x] == row[x + stride]);
        }
        for (int begin = 0, end = 0; begin < map_tile_side; begin = end) {
            const std::uint32_t triangle = row[begin];
            end = int(std::find_if(row + begin, row + map_tile_side,
                                   [=](std::uint32_t other) { return other != triangle; }) -
                      row);
            if (triangle == no_triangle) {
                continue;
            }
            KnownRoof& roof = roofs_[triangle % roofs_.size()];
            if (roof.triangle != triangle) {
                const Solid& solid = solids_.owner(triangle);
                roof = {triangle, tile_.slope_of(triangle), solid.paint.roof,
                        face_of(solids_, solid, {0, 0, 1})};
            }
            for (int x = begin; x < end; ++x) {
                slope_x[x] = roof.slope.x;
                slope_y[x] = roof.slope.y;
                set(fragments_.colour, x,
                    roof.colour *
                        (is_inner[x] == 0 && is_outline(view, x + 1, y + 1) ? outline_shade_ : 1));
                fragments_.gloss[x] = look_.building_gloss;
                fragments_.is_building[x] = fragments_.open_sky[x] = 1;
                faces[x] = roof.face;
            }
        }
    }

    VECTORIZED void draw_row(int y, TilePixels& pixels) {
        FrameField::sun_along(suns_, y, fragments_.to_sun);
        FloatBatch slope_x;
        FloatBatch slope_y;
        slopes_.row({1, y + 1}, slope_x, slope_y);
        FloatBatch open_sky;
        sky_.ground_row(y, open_sky);
        VectorBatch sum{};
        FloatBatch covered{};
        VectorBatch light;
        for (std::size_t i = 0; i < views_.size(); ++i) {
            load_fragments(views_[i], sunlit_[i], y, slope_x, slope_y, open_sky);
            shade(fragments_, look_.lighting, Channels::colour, light);
            const float* heights_m = MapTile::inner(views_[i].heights_m).row(y);
            for (int x = 0; x < map_tile_side; ++x) {
                const bool is_covered = !std::isnan(heights_m[x]);
                covered[x] += is_covered ? 1 : 0;
                for (int c = 0; c < 3; ++c) {
                    sum[c][x] += select(-int(is_covered), std::min(1.0F, light[c][x]), 0.0F);
                }
            }
        }
        for (int c = 0; c < 3; ++c) {
            std::array<std::uint8_t, map_tile_side> bytes;
            for (int x = 0; x < map_tile_side; ++x) {
                sum[c][x] = to_display(sum[c][x] / std::max(1.0F, covered[x]));
            }
            std::ranges::transform(sum[c], bytes.begin(), to_byte);
            std::ranges::copy(bytes, pixels.row<std::uint8_t>(y, c));
        }
        std::transform(
            covered.begin(), covered.end(), pixels.row<std::uint8_t>(y, 3),
            [scale = 255 / float(views_.size())](float count) { return to_byte(count * scale); });
    }

    const MapTile& tile_;
    const Look& look_;
    const Solids& solids_;
    Grid<float> ground_m_;
    Slopes slopes_;
    GroundPaint paint_;
    MapSky sky_;
    Grid<glm::vec4> suns_;
    float outline_shade_ = 1;
    std::vector<TopView> views_;
    std::vector<Grid<float>> sunlit_;
    std::array<KnownRoof, 509> roofs_{};
    Fragments fragments_{};
};

}  // namespace

TilePixels draw_picture(MapTile& tile) {
    return TilePainter(tile).draw();
}

}  // namespace cesium_terrain
