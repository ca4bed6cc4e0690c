#include "core/render/view/patch_texture.hpp"

#include "core/base/vectorize.hpp"
#include "core/render/ground_paint.hpp"

namespace cesium_terrain {
namespace {

constexpr int texels_across = patch_texels + 1;

Vec2 middle_of(const SampleWindow& window) {
    return raster_to_graticule(window.at(patch_texels / 2.0, patch_texels / 2.0));
}

ReceiverGrid grid_of(const TileKey& key) {
    const SampleWindow window = PatchShape::window_of(key);
    return {{Vec2(0), window.step},
            glm::ivec2(key.x, key.y) * patch_texels,
            patch_frame(window, middle_of(window).y)};
}

/// The graticule's east, north and up at each texel of a patch, as directions in the world.
class TexelAxes {
public:
    TexelAxes(const World& world, const SampleWindow& window) {
        const glm::dmat3 from_equator = glm::transpose(axes_at(0, 0));
        for (int i = 0; i < texels_across; ++i) {
            const Vec2 degrees = raster_to_graticule(window.at(i, i));
            meridians_[i] = world.graticule_axes({degrees.x, 0});
            tilts_[i] = from_equator * axes_at(0, degrees.y);
        }
    }

    glm::vec3 to_world(int x, int y, const glm::vec3& local) const {
        return meridians_[x] * (tilts_[y] * local);
    }

private:
    std::array<glm::mat3, texels_across> meridians_;
    std::array<glm::mat3, texels_across> tilts_;
};

/// The metres that a patch gains per texel, for where it bridges a void and the terrain cannot say.
glm::vec2 own_slope(const Grid<float>& heights_m, glm::ivec2 place) {
    const glm::ivec2 low = glm::max(place - 2, 0);
    const glm::ivec2 high = glm::min(place + 2, patch_texels);
    const glm::vec2 rise_m(heights_m.at(high.x, place.y) - heights_m.at(low.x, place.y),
                           heights_m.at(place.x, high.y) - heights_m.at(place.x, low.y));
    return std::isnan(rise_m.x + rise_m.y) ? glm::vec2(0) : rise_m / glm::vec2(high - low);
}

/// Gives the texels just past the end of the ground the value of one before it, so that nothing
/// else is blended in along that edge.
template <class Value>
void extend_past_edge(const Grid<float>& heights_m, Grid<Value>& values) {
    for (int y = 0; y < texels_across; ++y) {
        for (int x = 0; x < texels_across; ++x) {
            for (int i = 0; i < 9 && std::isnan(heights_m.at(x, y)); ++i) {
                const glm::ivec2 from =
                    glm::clamp(glm::ivec2(x + i % 3 - 1, y + i / 3 - 1), 0, patch_texels);
                if (!std::isnan(heights_m.at(from.x, from.y))) {
                    values.at(x, y) = values.at(from.x, from.y);
                }
            }
        }
    }
}

}  // namespace

PatchTextures::PatchTextures(const Scene& scene, const World& world, const Context& context)
    : scene_(scene),
      world_(world),
      materials_(context.memory_share(1.0 / 3)),
      sunlight_(context.memory_share(1.0 / 8), CacheBound::own),
      skies_(context.memory_share(1.0 / 32)) {}

PatchTexture PatchTextures::of(const PatchShape& shape, const Vec3& to_sun) const {
    return {materials_.get(shape.key,
                           [&] { return std::make_shared<PatchMaterial>(material_of(shape)); }),
            sunlight_.get(shape.key, [&] {
                return std::make_shared<PatchSunlight>(sunlight_on(shape, to_sun));
            })};
}

Grid<float> PatchTextures::sky_over(const TileKey& key) const {
    Grid<float> shares(texels_across, texels_across, 1);
    if (!scene_.look.shadows || !scene_.look.lighting.has_sky() ||
        scene_.terrain->bounds().empty()) {
        return shares;
    }
    // It is found for an ancestor, and no more finely than the terrain's posts are spaced.
    const double finest = std::ceil(-std::log2(scene_.terrain->post_spacing()) - 1e-3);
    const int up = key.level - int(std::clamp(finest, 0.0, std::max(0.0, key.level - 3.0)));
    const TileKey ancestor{key.level - up, key.x >> up, key.y >> up};
    const auto sky = skies_.get(ancestor, [&] {
        return std::make_shared<SkyOverGround>(scene_, grid_of(ancestor), patch_texels);
    });
    const double step = std::ldexp(1.0, -up);
    const Vec2 first =
        (Vec2(key.x, key.y) * step - Vec2(ancestor.x, ancestor.y)) * double(patch_texels);
    for (int y = 0; y < texels_across; ++y) {
        sky->row(first + Vec2(0, y * step), step, {shares.row(y), texels_across});
    }
    return shares;
}

VECTORIZED PatchMaterial PatchTextures::material_of(const PatchShape& shape) const {
    const SampleWindow window = PatchShape::window_of(shape.key);
    const SourceWindow ground = scene_.terrain->source_window(window);
    const Slopes slopes(ground, scene_.look.normals, glm::ivec2(texels_across));
    const GroundPaint paint = paint_ground(scene_, window, ground, shape.heights_m);
    const Grid<float> sky = sky_over(shape.key);
    const TexelAxes axes(world_, window);
    auto texels = Grid<PatchMaterial::Texel>::unfilled(texels_across, texels_across);
    for (int y = 0; y < texels_across; ++y) {
        const glm::dmat2 metres =
            patch_frame(window, raster_to_graticule(window.at(0, y)).y).metres_per_pixel;
        const glm::vec2 per_metre = world_.exaggeration() / Vec2(metres[0].x, metres[1].y);
        std::array<float, texels_across> slope_x;
        std::array<float, texels_across> slope_y;
        slopes.row({0, y}, slope_x, slope_y);
        for (int x = 0; x < texels_across; ++x) {
            glm::vec2 rise = glm::vec2(slope_x[x], slope_y[x]) * per_metre;
            if (std::isnan(rise.x + rise.y)) {
                rise = own_slope(shape.heights_m, {x, y}) * per_metre;
            }
            const glm::vec3 normal = axes.to_world(x, y, glm::normalize(glm::vec3(-rise, 1)));
            texels.at(x, y) = {paint.colour[0].at(x, y),
                               paint.colour[1].at(x, y),
                               paint.colour[2].at(x, y),
                               paint.gloss.at(x, y),
                               normal.x,
                               normal.y,
                               normal.z,
                               sky.at(x, y)};
        }
    }
    if (!shape.edges.empty()) {
        extend_past_edge(shape.heights_m, texels);
    }
    return {std::move(texels)};
}

PatchSunlight PatchTextures::sunlight_on(const PatchShape& shape, const Vec3& to_sun) const {
    const SampleWindow window = PatchShape::window_of(shape.key);
    const ReceiverGrid grid = grid_of(shape.key);
    Vec3 local = to_sun * world_.graticule_axes(middle_of(window));
    const double texel_m = -grid.frame.metres_per_pixel[1].y;
    const double patch_rad = patch_texels * texel_m / earth_radius_m;
    PatchSunlight light{{texels_across, texels_across, 1}};
    if (scene_.look.shadows && local.z > -patch_rad && !scene_.terrain->bounds().empty()) {
        // Tops must be exact up to the roofs, and there may be buildings that float.
        const double tallest_m =
            150 + std::max(0.0, scene_.solids.bounds().size().z) / world_.exaggeration();
        ShadowTops lowest(patch_texels + receiver_multiple, patch_texels + receiver_multiple);
        lowest.cover(shape.heights_m.view(), float(tallest_m));
        const Vec3 ray =
            glm::normalize(Vec3(Vec2(local), std::max(local.z, 1e-3) / world_.exaggeration()));
        light.tops = {scene_.casters, grid, ray, lowest,
                      least_penumbra_m(scene_, window.step.y, texel_m, ray)};
        light.tops.attenuate(shape.heights_m.view(), light.shares.view());
    }
    if (local.z < patch_rad) {
        const TexelAxes axes(world_, window);
        for (int y = 0; y < texels_across; ++y) {
            for (int x = 0; x < texels_across; ++x) {
                const bool is_day = glm::dot(axes.to_world(x, y, {0, 0, 1}), glm::vec3(to_sun)) > 0;
                light.shares.at(x, y) *= is_day ? 1 : 0;
            }
        }
    }
    if (!shape.edges.empty()) {
        extend_past_edge(shape.heights_m, light.shares);
    }
    return std::ranges::all_of(light.shares, [](float share) { return share == 1; })
               ? PatchSunlight()
               : std::move(light);
}

}  // namespace cesium_terrain
