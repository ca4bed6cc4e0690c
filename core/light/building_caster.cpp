#include "core/light/building_caster.hpp"

#include "core/light/solid_shadows.hpp"

namespace cesium_terrain {
namespace {

class BuildingCaster final : public Caster {
public:
    explicit BuildingCaster(const Solids& solids) : solids_(solids) {}

    bool attenuate(const Receivers& receivers, const LightRay& ray,
                   GridView<float> light) const override {
        const auto share_through = [](const Solid& solid) { return solid.is_tree() ? 1.0F : 0.0F; };
        return cast_solids(solids_, share_through, receivers, ray, light);
    }

private:
    const Solids& solids_;
};

}  // namespace

std::unique_ptr<const Caster> building_caster(const Solids& solids) {
    return std::make_unique<BuildingCaster>(solids);
}

}  // namespace cesium_terrain
