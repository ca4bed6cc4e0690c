#include "core/tiler/mosaic_source.hpp"

namespace cesium_terrain {

LonLatBox box_around(const std::vector<const MosaicSource*>& sources,
                     std::vector<LonLatBox> boxes) {
    for (const MosaicSource* source : sources) {
        std::ranges::transform(source->sheets, std::back_inserter(boxes),
                               &MosaicSource::Sheet::bounds);
    }
    std::ranges::sort(boxes, {}, &LonLatBox::west_deg);
    const auto unwrapped_east = [](const LonLatBox& b) {
        return b.east_deg + (b.east_deg < b.west_deg ? 360 : 0);
    };
    const LonLatBox last = *std::ranges::max_element(boxes, {}, unwrapped_east);
    LonLatBox all{-180, 90, 180, -90};
    double widest_gap_deg = 0;
    double reached_deg = unwrapped_east(last) - 360;
    double east_deg = last.east_deg;
    for (const LonLatBox& box : boxes) {
        all.south_deg = std::min(all.south_deg, box.south_deg);
        all.north_deg = std::max(all.north_deg, box.north_deg);
        if (box.west_deg - reached_deg > widest_gap_deg) {
            widest_gap_deg = box.west_deg - reached_deg;
            all.west_deg = box.west_deg;
            all.east_deg = east_deg;
        }
        if (unwrapped_east(box) > reached_deg) {
            reached_deg = unwrapped_east(box);
            east_deg = box.east_deg;
        }
    }
    return all;
}

}  // namespace cesium_terrain
