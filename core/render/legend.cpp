#include "core/render/legend.hpp"

namespace cesium_terrain {
namespace {

Ramp ramp_of(std::initializer_list<std::uint32_t> codes) {
    std::vector<Colour> stops(codes.size());
    std::ranges::transform(codes, stops.begin(), rgb);
    return Ramp(std::move(stops));
}

}  // namespace

Ramp viridis() {
    return ramp_of(
        {0x440154, 0x472D7B, 0x3B528B, 0x2C728E, 0x21918C, 0x28AE80, 0x5EC962, 0xADDC30, 0xFDE725});
}

Ramp cividis() {
    return ramp_of(
        {0x00224E, 0x1A386F, 0x434E6C, 0x61656F, 0x7D7C78, 0x9B9476, 0xBCAE6C, 0xDEC958, 0xFEE838});
}

Ramp inferno() {
    return ramp_of(
        {0x210C4A, 0x57106E, 0x8A226A, 0xBC3754, 0xE45A31, 0xF98E09, 0xF9CB35, 0xF3EC6B});
}

Ramp loss_ramp() {
    return ramp_of({0xF4F2EE, 0xFDD08E, 0xFB9A62, 0xE45A62, 0xAB337C, 0x66197E, 0x2A1158});
}

double round_step(double value) {
    const double power = std::pow(10.0, std::floor(std::log10(value)));
    const double digit = value / power - 1e-9;
    return power * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}

}  // namespace cesium_terrain
