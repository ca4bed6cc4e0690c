// The maps of a study's report, as pictures with a palette.
#pragma once

#include "core/render/study/ground_loss.hpp"

namespace cesium_terrain {

/// What a pixel of such a map shows. The first few come in pairs: on the ground, and on a roof.
enum class Ink : std::uint8_t {
    sun = 0,
    old_shadow = 2,
    new_shadow = 4,
    freed = 6,  ///< It gains sun, since a building goes.
    loss = 8,   ///< The first pair of one for each of `loss_steps_h`.
    nothing = 18,
    outline,
    tree,
    removed,
    proposed
};

/// The least hours lost that each class of a map of losses begins with.
inline constexpr std::array<float, 5> loss_steps_h = {GroundLoss::least_h, 0.5, 1, 2, 3};

/// As 0xRRGGBB, in the order of Ink. They stay apart in grey print and for the colour-blind.
inline constexpr std::array<std::uint32_t, 23> ink_colours = {
    0xFCFBF6, 0xE9E4DA, 0xB4BCCB, 0xA3A9B5, 0xE8590C, 0xCF4F0B, 0x56B4E9, 0x4DA2D2,
    0xFEE3A2, 0xEED28F, 0xFDB44F, 0xEBA544, 0xF07818, 0xDC6D15, 0xC2400A, 0xAF3909,
    0x7A1F06, 0x6B1B05, 0xFFFFFF, 0x6B6F78, 0x4F8A55, 0xD9C8E6, 0x3B1F5E};

/// Old and new shadow at one moment, at the samples of `window`.
Grid<std::uint8_t> draw_shadows(const Comparison& comparison, const SampleWindow& window,
                                const Sun& sun, const Workers& workers);

/// The hours lost on a day.
Grid<std::uint8_t> draw_losses(const Comparison& comparison, const SampleWindow& window,
                               const StudyDay& day, const Workers& workers);

}  // namespace cesium_terrain
