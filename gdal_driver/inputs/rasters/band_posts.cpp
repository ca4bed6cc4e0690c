#include "gdal_driver/inputs/rasters/band_posts.hpp"

#include "core/base/large_vector.hpp"
#include "core/base/vectorize.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

/// `first` is the corner of a block, and `values` end with a block or with the band.
void read_blocks(GDALRasterBand& band, glm::ivec2 first, GridView<float> values, const char* name) {
    glm::ivec2 block;
    band.GetBlockSize(&block.x, &block.y);
    assert(first % block == glm::ivec2(0));
    const GDALDataType type = band.GetRasterDataType();
    const int value_bytes = GDALGetDataTypeSizeBytes(type);
    const std::size_t row_bytes = std::size_t(block.x) * value_bytes;
    LargeVector<std::byte> stored;
    const ErrorTrap trap;
    for (int top = 0; top < values.height; top += block.y) {
        for (int left = 0; left < values.width; left += block.x) {
            const int rows = std::min(block.y, values.height - top);
            const bool fits =
                type == GDT_Float32 && values.row_stride == block.x && rows == block.y;
            stored.resize(fits ? 0 : row_bytes * block.y);
            if (band.ReadBlock((first.x + left) / block.x, (first.y + top) / block.y,
                               fits ? static_cast<void*>(values.row(top)) : stored.data()) !=
                CE_None) {
                throw Error(trap.cause_in(name));
            }
            for (int y = 0; y < rows && !fits; ++y) {
                GDALCopyWords(&stored[y * row_bytes], type, value_bytes, &values.at(left, top + y),
                              GDT_Float32, sizeof(float), std::min(block.x, values.width - left));
            }
        }
    }
}

/// Shrinks, if need be, to the nearest pixels.
void read_into(GDALRasterBand& band, const PostWindow& window, GridView<float> values,
               const char* name) {
    const glm::ivec2 full_size(band.GetXSize(), band.GetYSize());
    const auto in_pixels = [&](glm::ivec2 post) {
        return Vec2(post) * Vec2(full_size) / Vec2(window.size);
    };
    const Vec2 from = in_pixels(window.first);
    const Vec2 to = in_pixels(window.first + glm::ivec2(values.width, values.height));
    GDALRasterIOExtraArg extra;
    INIT_RASTERIO_EXTRA_ARG(extra);
    extra.bFloatingPointWindowValidity = window.size != full_size ? TRUE : FALSE;
    extra.dfXOff = from.x;
    extra.dfYOff = from.y;
    extra.dfXSize = to.x - from.x;
    extra.dfYSize = to.y - from.y;
    const glm::ivec2 corner(from);
    const glm::ivec2 whole = glm::min(glm::ivec2(glm::ceil(to)), full_size) - corner;
    const ErrorTrap trap;
    if (band.RasterIO(GF_Read, corner.x, corner.y, whole.x, whole.y, values.data, values.width,
                      values.height, GDT_Float32, sizeof(float), values.row_stride * sizeof(float),
                      &extra) != CE_None) {
        throw Error(trap.cause_in(name));
    }
}

/// GDAL makes a mask of an alpha band only for some types, and only without a nodata value.
GDALRasterBand* alpha_of(GDALRasterBand& band) {
    GDALDataset& dataset = *band.GetDataset();
    GDALRasterBand* last = dataset.GetRasterBand(dataset.GetRasterCount());
    return dataset.GetRasterCount() == 2 && last != &band &&
                   last->GetColorInterpretation() == GCI_AlphaBand
               ? last
               : nullptr;
}

void hide_where_zero(GDALRasterBand& mask, const PostWindow& window, GridView<float> values,
                     const char* name) {
    auto shown = Grid<float>::unfilled(values.width, values.height);
    read_into(mask, window, shown.view(), name);
    for (int y = 0; y < values.height; ++y) {
        std::transform(shown.row(y), shown.row(y) + values.width, values.row(y), values.row(y),
                       [](float share, float value) { return share > 0 ? value : no_value; });
    }
}

/// How many pixels the raster is read as, for an average: an overview's, or all of its own, but no
/// more than is worth the time.
glm::ivec2 size_to_average(GDALRasterBand& band, glm::ivec2 size) {
    constexpr double most_per_post = 8;
    glm::ivec2 finer(band.GetXSize(), band.GetYSize());
    for (int i = 0; i < band.GetOverviewCount(); ++i) {
        GDALRasterBand* overview = band.GetOverview(i);
        const glm::ivec2 own =
            overview != nullptr ? glm::ivec2(overview->GetXSize(), overview->GetYSize()) : finer;
        finer = own.x >= size.x && own.y >= size.y && own.x < finer.x ? own : finer;
    }
    return glm::min(Vec2(finer), most_per_post * Vec2(size));
}

/// Those of `count` pixels that a post covers, if it begins at `start` and is `width` of them wide.
struct Covered {
    double from;
    double to;
    int begin;
    int end;

    Covered(double start, double width, int count)
        : from(start),
          to(start + width),
          begin(int(std::clamp<double>(from, 0, count))),
          end(int(std::clamp<double>(std::ceil(to), 0, count))) {}

    double share_of(int pixel) const {
        return std::min<double>(pixel + 1, to) - std::max<double>(pixel, from);
    }
};

}  // namespace

VECTORIZED void BandUnits::apply(GridView<float> values) const {
    constexpr float below_any_ground = -20'000;
    const BandUnits own = *this;  // The compiler knows that the loop cannot overwrite a copy.
    for (int y = 0; y < values.height; ++y) {
        float* row = values.row(y);
        for (int x = 0; x < values.width; ++x) {
            const float value = row[x] * own.scale + own.offset;
            const int is_missing = int(row[x] == own.nodata) | int(row[x] == -9999) |
                                   int(row[x] == -32767) | int(row[x] == -32768) |
                                   int(!(std::abs(row[x]) <= 1e30F)) |
                                   int(value < below_any_ground);
            row[x] = is_missing != 0 ? no_value : value;
        }
    }
}

void add_averages(GDALRasterBand& band, const SampleWindow& posts, double unit,
                  const VrtSources* sources, GridView<Vec2> totals) {
    constexpr int rows_at_once = 64;
    const Vec2 full_size(band.GetXSize(), band.GetYSize());
    const glm::ivec2 size = size_to_average(band, glm::ceil(full_size / posts.step - 1e-6));
    const Vec2 scale = Vec2(size) / full_size;
    const Vec2 ratio = posts.step * scale;
    for (int top = 0; top < totals.height; top += rows_at_once) {
        const Vec2 corner = posts.at(0, top) * scale;
        const glm::ivec2 run(totals.width, std::min(rows_at_once, totals.height - top));
        const glm::ivec2 first = glm::clamp(corner, Vec2(0), Vec2(size));
        const glm::ivec2 count =
            glm::ivec2(glm::clamp(glm::ceil(corner + Vec2(run) * ratio), Vec2(0), Vec2(size))) -
            first;
        if (count.x == 0 || count.y == 0) {
            continue;
        }
        auto pixels = Grid<float>::unfilled(count.x, count.y);
        read_posts(band, {size, first, GRIORA_NearestNeighbour, sources}, unit, pixels.view())
            .apply(pixels.view());
        for (int y = 0; y < run.y; ++y) {
            // Each column's sum of values, and of the shares that they have in this row of posts.
            std::vector<float> sums(count.x);
            std::vector<float> shares(count.x);
            const Covered rows(corner.y - first.y + y * ratio.y, ratio.y, count.y);
            for (int row = rows.begin; row < rows.end; ++row) {
                const auto share = float(rows.share_of(row));
                const float* const own = pixels.row(row);
                for (int x = 0; x < count.x; ++x) {
                    sums[x] += std::isnan(own[x]) ? 0 : share * own[x];
                    shares[x] += std::isnan(own[x]) ? 0 : share;
                }
            }
            for (int x = 0; x < run.x; ++x) {
                const Covered columns(corner.x - first.x + x * ratio.x, ratio.x, count.x);
                for (int column = columns.begin; column < columns.end; ++column) {
                    totals.at(x, top + y) += columns.share_of(column) / (ratio.x * ratio.y) *
                                             Vec2(sums[column], shares[column]);
                }
            }
        }
    }
}

void finish_averages(const Grid<Vec2>& totals, GridView<float> values) {
    for (int y = 0; y < values.height; ++y) {
        std::transform(totals.row(y), totals.row(y) + values.width, values.row(y), [](Vec2 total) {
            return total.y > 1e-9 ? float(total.x / total.y) : no_value;
        });
    }
}

BandUnits read_posts(GDALRasterBand& band, const PostWindow& window, double unit,
                     GridView<float> values) {
    const glm::ivec2 full_size(band.GetXSize(), band.GetYSize());
    if (window.shrinking == GRIORA_Average && window.size != full_size) {
        const Vec2 step = Vec2(full_size) / Vec2(window.size);
        Grid<Vec2> totals(values.width, values.height, Vec2(0));
        add_averages(band, {Vec2(window.first) * step, step}, unit, window.sources, totals.view());
        finish_averages(totals, values);
        return {};
    }
    const char* const name = band.GetDataset()->GetDescription();
    window.is_whole_blocks ? read_blocks(band, window.first, values, name)
                           : read_into(band, window, values, name);
    BandUnits units{.scale = float(band.GetScale() * unit),
                    .offset = float(band.GetOffset() * unit)};
    int has_nodata = 0;
    if (const double exact = band.GetNoDataValue(&has_nodata); has_nodata != 0) {
        GDALCopyWords(&exact, GDT_Float64, 0, &units.nodata, GDT_Float32, 0, 1);
    }
    const int flags = band.GetMaskFlags();
    if (flags != GMF_NODATA && flags != GMF_ALL_VALID) {
        hide_where_zero(*band.GetMaskBand(), window, values, name);
    }
    if (GDALRasterBand* alpha = (flags & GMF_ALPHA) == 0 ? alpha_of(band) : nullptr) {
        hide_where_zero(*alpha, window, values, name);
    }
    if (window.sources != nullptr) {
        const Vec2 step = Vec2(full_size) / Vec2(window.size);
        window.sources->hide_gaps({(Vec2(window.first) + 0.5) * step, step}, values);
    }
    return units;
}

}  // namespace cesium_terrain
