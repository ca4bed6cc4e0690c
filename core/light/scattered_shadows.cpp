#include "core/light/scattered_shadows.hpp"

#include "core/base/vectorize.hpp"

namespace cesium_terrain {
namespace {

/// The highest of the tops that are above their ground.
VECTORIZED float highest_shadow_m(const Grid<float>& top_m, const Grid<float>& ground_m) {
    float highest_m = -infinity;
#pragma omp simd reduction(max : highest_m)
    for (std::size_t i = 0; i < top_m.size(); ++i) {
        const float own_m = top_m.data()[i] > ground_m.data()[i] ? top_m.data()[i] : -infinity;
        highest_m = own_m > highest_m ? own_m : highest_m;
    }
    return highest_m;
}

/// The grid around some receivers. Its samples are the centres of pixels, and of every one unless
/// the terrain's posts are far apart.
class GridAround {
public:
    GridAround(const Caster& caster, const HeightPyramid& pyramid, const Receivers& receivers,
               const Box& box)
        : caster_(caster),
          receivers_(receivers),
          step_(std::exp2(std::clamp(std::floor(std::log2(pyramid.terrain().post_spacing() / 1.99)),
                                     0.0, 4.0))),
          grid_{{Vec2(0.5), Vec2(step_)},
                glm::floor(Vec2(box.low) / step_ - 1.0),
                {glm::dmat2(receivers.metres_per_unit) * step_}} {
        const glm::ivec2 size =
            (glm::ivec2(Vec2(box.size()) / step_ + 3.0) / receiver_multiple + 1) *
            receiver_multiple;
        ground_m_ = Grid<float>::unfilled(size.x, size.y);
        pyramid.read(grid_.samples, grid_.first, ground_m_.view());
        std::ranges::replace_if(
            ground_m_, [](float h) { return std::isnan(h); }, float(box.low.z));
    }

    std::size_t sample_count() const { return ground_m_.size(); }

    /// Finds the top over every sample, which suits receivers that are as close as those.
    bool shade_all(const Vec3& to_light, GridView<float> light) const {
        ShadowTops tops(ground_m_.width(), ground_m_.height());
        tops.cover(ground_m_.view().read_only(), infinity);
        caster_.raise_shadow_tops(grid_, to_light, tops);
        const float highest_m = highest_shadow_m(tops.top_m, ground_m_);
        if (std::isinf(highest_m)) {
            return false;
        }
        for_each_lit(light, highest_m, [&](const Placed& receiver) { shade(receiver, tops); });
        return true;
    }

    /// Most receivers are plainly above or below the tops around them, and that is far quicker to
    /// find than the tops themselves.
    void shade_few(const Vec3& to_light, GridView<float> light) const {
        std::vector<Placed> open;
        for_each_lit(light, infinity, [&](const Placed& receiver) { open.push_back(receiver); });
        const ShadowTops rough = rough_tops(open, to_light);
        std::erase_if(open, [&](const Placed& receiver) {
            const auto corners = corners_of(receiver);
            const auto above = std::ranges::count_if(corners, [&](glm::ivec2 at) {
                return rough.top_m.at(at.x, at.y) > receiver.height_m;
            });
            *receiver.light *= above == 4 ? 0 : 1;
            return above % 4 == 0;
        });
        if (!open.empty()) {
            const ShadowTops exact = exact_tops(open, to_light);
            std::ranges::for_each(open, [&](const Placed& receiver) { shade(receiver, exact); });
        }
    }

private:
    struct Placed {
        Vec2 place;  ///< In samples from the grid's first.
        float height_m;
        float* light;
    };

    template <class Visit>
    void for_each_lit(GridView<float> light, float below_m, Visit&& visit) const {
        const Vec2 origin = grid_.samples.at(grid_.first.x, grid_.first.y);
        for (int y = 0; y < light.height; ++y) {
            for (int x = 0; x < light.width; ++x) {
                if (const Vec3 point = receivers_.at(x, y);
                    light.at(x, y) != 0 && point.z < below_m) {
                    const Vec2 place = (Vec2(point) - origin) / step_;
                    visit(Placed{place, std::max(float(point.z), height_between(ground_m_, place)),
                                 &light.at(x, y)});
                }
            }
        }
    }

    static std::array<glm::ivec2, 4> corners_of(const Placed& receiver) {
        const glm::ivec2 first = receiver.place;
        return {first, first + glm::ivec2(1, 0), first + glm::ivec2(0, 1), first + 1};
    }

    /// These tops are told apart only between the heights of their receivers.
    ShadowTops rough_tops(std::span<const Placed> receivers, const Vec3& to_light) const {
        return tops_around(receivers, to_light, [](float ground_m, float receiver_m) {
            return std::pair(std::max(ground_m, receiver_m), std::max(ground_m, receiver_m));
        });
    }

    ShadowTops exact_tops(std::span<const Placed> receivers, const Vec3& to_light) const {
        return tops_around(receivers, to_light,
                           [](float ground_m, float) { return std::pair(ground_m, infinity); });
    }

    /// `range_of(ground_m, receiver_m)` gives the heights between which a corner's top matters.
    template <class RangeOf>
    ShadowTops tops_around(std::span<const Placed> receivers, const Vec3& to_light,
                           RangeOf&& range_of) const {
        ShadowTops tops(ground_m_.width(), ground_m_.height());
        for (const Placed& receiver : receivers) {
            for (const glm::ivec2 at : corners_of(receiver)) {
                const auto [low_m, high_m] = range_of(ground_m_.at(at.x, at.y), receiver.height_m);
                tops.top_m.at(at.x, at.y) = std::min(tops.top_m.at(at.x, at.y), low_m);
                tops.ceiling_m.at(at.x, at.y) = std::max(tops.ceiling_m.at(at.x, at.y), high_m);
            }
        }
        caster_.raise_shadow_tops(grid_, to_light, tops);
        return tops;
    }

    static void shade(const Placed& receiver, const ShadowTops& tops) {
        *receiver.light *= height_between(tops.top_m, receiver.place) > receiver.height_m ? 0 : 1;
    }

    const Caster& caster_;
    const Receivers& receivers_;
    double step_;
    ReceiverGrid grid_;
    Grid<float> ground_m_;
};

}  // namespace

bool attenuate_scattered(const Caster& caster, const HeightPyramid& pyramid,
                         const Receivers& receivers, const Vec3& to_light, GridView<float> light) {
    const Box box = receivers.bounds();
    if (box.empty() || box.low.z >= pyramid.terrain().highest_m() ||
        pyramid.terrain().bounds().empty()) {
        return false;
    }
    const GridAround grid(caster, pyramid, receivers, box);
    if (2 * std::size_t(light.width) * light.height > grid.sample_count()) {
        return grid.shade_all(to_light, light);
    }
    grid.shade_few(to_light, light);
    return true;
}

}  // namespace cesium_terrain
