#include "gdal_driver/scene/band_posts.hpp"

#include <algorithm>
#include <cmath>

#include "core/vectorize.hpp"
#include "gdal_driver/errors.hpp"

namespace cesium_terrain {
namespace {

template <class T>
void read_into(GDALRasterBand& band, const PostWindow& window, GridView<T> values,
               GDALDataType type, const char* name) {
    const glm::ivec2 full_size(band.GetXSize(), band.GetYSize());
    const auto in_pixels = [&](glm::ivec2 post) {
        return Vec2(post) * Vec2(full_size) / Vec2(window.size);
    };
    const Vec2 from = in_pixels(window.first);
    const Vec2 to = in_pixels(window.first + glm::ivec2(values.width, values.height));
    GDALRasterIOExtraArg extra;
    INIT_RASTERIO_EXTRA_ARG(extra);
    extra.bFloatingPointWindowValidity = window.size != full_size ? TRUE : FALSE;
    extra.eResampleAlg = window.shrinking;
    extra.dfXOff = from.x;
    extra.dfYOff = from.y;
    extra.dfXSize = to.x - from.x;
    extra.dfYSize = to.y - from.y;
    const glm::ivec2 corner(from);
    const glm::ivec2 whole = glm::min(glm::ivec2(glm::ceil(to)), full_size) - corner;
    const ErrorTrap trap;
    if (band.RasterIO(GF_Read, corner.x, corner.y, whole.x, whole.y, values.data, values.width,
                      values.height, type, sizeof(T), values.row_stride * sizeof(T),
                      &extra) != CE_None) {
        throw Error(trap.cause_in(name));
    }
}

/// Values that no height has stand for nodata, whether or not the band says so.
bool is_absurd(float value) {
    return !(std::abs(value) <= 1e30F);
}

/// One undeclared NaN spoils GDAL's average, so those are made again from a finer read.
void mend_averages(GDALRasterBand& band, const PostWindow& window, float nodata,
                   GridView<float> values) {
    constexpr int finer = 4;
    for (int y = 0; y < values.height; ++y) {
        float* const row = values.row(y);
        const auto is_spoilt = [nodata](float value) {
            return is_absurd(value) && value != nodata;
        };
        if (std::none_of(row, row + values.width, is_spoilt)) {
            continue;
        }
        auto fine = Grid<float>::unfilled(finer * values.width, finer);
        read_into(band, {finer * window.size, finer * (window.first + glm::ivec2(0, y))},
                  fine.view(), GDT_Float32, band.GetDataset()->GetDescription());
        for (int x = 0; x < values.width; ++x) {
            double sum = 0;
            int count = 0;
            for (int i = 0; i < finer * finer && is_spoilt(row[x]); ++i) {
                if (const float value = fine.at(finer * x + i % finer, i / finer);
                    !is_absurd(value) && value != nodata) {
                    sum += value;
                    ++count;
                }
            }
            row[x] = count > 0 ? float(sum / count) : row[x];
        }
    }
}

}  // namespace

VECTORIZED void BandUnits::apply(GridView<float> values) const {
    const BandUnits own = *this;  // A copy cannot be among what is written.
    for (int y = 0; y < values.height; ++y) {
        float* row = values.row(y);
        for (int x = 0; x < values.width; ++x) {
            const bool is_missing = row[x] == own.nodata || is_absurd(row[x]);
            row[x] = is_missing ? no_value : row[x] * own.scale + own.offset;
        }
    }
}

BandUnits read_posts(GDALRasterBand& band, const PostWindow& window, double unit,
                     GridView<float> values) {
    const char* const name = band.GetDataset()->GetDescription();
    read_into(band, window, values, GDT_Float32, name);
    BandUnits units{.scale = float(band.GetScale() * unit),
                    .offset = float(band.GetOffset() * unit)};
    if (band.GetMaskFlags() == GMF_NODATA) {
        const double exact = band.GetNoDataValue();
        GDALCopyWords(&exact, GDT_Float64, 0, &units.nodata, GDT_Float32, 0, 1);
    }
    if (window.shrinking == GRIORA_Average && std::max(window.size.x, window.size.y) < 1 << 29 &&
        window.size != glm::ivec2(band.GetXSize(), band.GetYSize()) &&
        (band.GetMaskFlags() != GMF_NODATA || !std::isnan(units.nodata))) {
        mend_averages(band, window, units.nodata, values);
    }
    if (band.GetMaskFlags() != GMF_NODATA && band.GetMaskFlags() != GMF_ALL_VALID) {
        Grid<std::uint8_t> valid(values.width, values.height);
        read_into(*band.GetMaskBand(), window, valid.view(), GDT_Byte, name);
        for (int y = 0; y < values.height; ++y) {
            std::transform(valid.row(y), valid.row(y) + values.width, values.row(y), values.row(y),
                           [](std::uint8_t is_valid, float value) {
                               return is_valid != 0 ? value : no_value;
                           });
        }
    }
    return units;
}

}  // namespace cesium_terrain
