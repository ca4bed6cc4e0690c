#include "core/light/tree_caster.hpp"

#include "core/light/solid_shadows.hpp"

namespace cesium_terrain {
namespace {

class TreeCaster final : public Caster {
public:
    TreeCaster(const Solids& solids, Transmittance transmittance)
        : solids_(solids), transmittance_(transmittance) {}

    bool attenuate(const Receivers& receivers, const LightRay& ray,
                   GridView<float> light) const override {
        const auto share_through = [&](const Solid& solid) {
            const double in_leaf = solid.kind == SolidKind::evergreen ? 1 : ray.in_leaf;
            return solid.is_tree()
                       ? float(std::lerp(transmittance_.bare, transmittance_.in_leaf, in_leaf))
                       : 1;
        };
        return cast_solids(solids_, share_through, receivers, ray, light);
    }

private:
    const Solids& solids_;
    Transmittance transmittance_;
};

}  // namespace

std::unique_ptr<const Caster> tree_caster(const Solids& solids, Transmittance transmittance) {
    return std::make_unique<TreeCaster>(solids, transmittance);
}

}  // namespace cesium_terrain
