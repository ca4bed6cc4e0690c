#include "gdal_driver/inputs/rasters/datum_tag.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/text.hpp"
#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/inputs/rasters/raster_field.hpp"

namespace cesium_terrain {
namespace {

std::vector<DatumSample> parse_samples(const char* text) {
    std::vector<DatumSample> samples;
    for (const std::string_view item : split(text != nullptr ? text : "", ";")) {
        if (const auto words = split(item, " "); words.size() == 4) {
            const auto number = [&](int i) { return parse_number(words[i]).value_or(no_value); };
            samples.push_back({number(0), number(1), number(2), number(3)});
        }
    }
    return samples;
}

double median_of(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    return *middle;
}

}  // namespace

std::string describe_samples(std::span<const DatumSample> samples) {
    const auto rounded = [](double metres) { return std::round(metres * 100) / 100; };
    std::vector<std::string> items;
    for (const DatumSample& sample : samples) {
        if (std::isfinite(sample.height_m + sample.datum_m)) {
            items.push_back(concat(sample.lon_deg, ' ', sample.lat_deg, ' ',
                                   rounded(sample.height_m), ' ', rounded(sample.datum_m)));
        }
    }
    return join(items, ";");
}

TaggedHeights compare_with_samples(GDALDataset& dem) {
    const std::vector<DatumSample> samples = parse_samples(dem.GetMetadataItem(datum_samples_tag));
    if (samples.empty()) {
        return TaggedHeights::unknown;
    }
    LargeVector<Vec2> places(samples.size());
    std::ranges::transform(samples, places.begin(),
                           [](const DatumSample& s) { return Vec2(s.lon_deg, s.lat_deg); });
    const LargeVector<float> now_m =
        RasterField({&dem, [](GDALDataset*) {}}, coordinates_of(crs_from_epsg(4326)))
            .heights_at(std::move(places), Workers(1));

    // Each change is counted in the datum's own height there, so 1 is a move to the ellipsoid.
    constexpr double least_datum_m = 2;
    std::vector<double> changes;
    for (std::size_t i = 0; i < samples.size(); ++i) {
        const double change = (now_m[i] - samples[i].height_m) / samples[i].datum_m;
        if (std::isfinite(change) && std::abs(samples[i].datum_m) > least_datum_m) {
            changes.push_back(change);
        }
    }
    if (changes.empty()) {
        return TaggedHeights::unknown;
    }
    const auto is_about = [change = median_of(changes)](double expected) {
        return std::abs(change - expected) < 1.0 / 3;
    };
    return is_about(0)    ? TaggedHeights::unchanged
           : is_about(1)  ? TaggedHeights::on_ellipsoid
           : is_about(-1) ? TaggedHeights::lowered_twice
                          : TaggedHeights::changed;
}

}  // namespace cesium_terrain
