#include "core/formats/pixel_tile.hpp"

#include "core/geo/geometry.hpp"

namespace cesium_terrain {

/// A place as the pixel centre at or before it, and the share of the way to the next.
struct BetweenCentres {
    explicit BetweenCentres(double place) {
        // This is more than the rounding noise of the deepest level, so a centre has its own value.
        constexpr double noise = 1e-5;
        first = int(std::floor(place - 0.5 + noise));
        share = place - 0.5 - first;
        share = share < noise ? 0 : share;
    }

    int last() const { return first + int(share > 0); }

    int first;
    double share;
};

/// It may be one pixel outside. Where no tile is there, the nearest pixel stands in.
float PixelTile::pixel_m(int x, int y) const {
    const int side = heights_m_->width();
    const int east = int(x >= side) - int(x < 0);
    const int south = int(y >= side) - int(y < 0);
    if (east == 0 && south == 0) {
        return heights_m_->at(x, y);
    }
    for (const auto& [right, down] :
         {std::pair(east, south), std::pair(east, 0), std::pair(0, south)}) {
        if (const auto other =
                neighbours_ && (right | down) != 0 ? neighbours_(right, down) : nullptr) {
            return static_cast<const PixelTile&>(*other).heights_m_->at(
                std::clamp(x - right * side, 0, side - 1),
                std::clamp(y - down * side, 0, side - 1));
        }
    }
    return heights_m_->at(std::clamp(x, 0, side - 1), std::clamp(y, 0, side - 1));
}

double PixelTile::height_m(double column, double row) const {
    const BetweenCentres x(column);
    const BetweenCentres y(row);
    const auto along = [&](int line) {
        const double first_m = pixel_m(x.first, line);
        return first_m + (pixel_m(x.last(), line) - first_m) * x.share;
    };
    const double north_m = along(y.first);
    const double found_m = north_m + (along(y.last()) - north_m) * y.share;
    // Beside nodata, a pixel holds over its own area.
    const int last = heights_m_->width() - 1;
    return std::isnan(found_m)
               ? heights_m_->at(std::min(int(column), last), std::min(int(row), last))
               : found_m;
}

template <class Real>
void PixelTile::fill_with(std::span<const double> columns, std::span<const double> rows,
                          Real nodata, GridView<Real> heights_m) const {
    const std::vector<BetweenCentres> across(columns.begin(), columns.end());
    const auto is_inside = [side = heights_m_->width()](const BetweenCentres& place) {
        return place.first >= 0 && place.last() < side;
    };
    const bool is_copy =
        !across.empty() && std::ranges::all_of(across, [&](const BetweenCentres& x) {
            return x.share == 0 && x.first == across[0].first + (&x - across.data());
        });
    for (int row = 0; row < heights_m.height; ++row) {
        const BetweenCentres y(rows[row]);
        Real* const out = heights_m.row(row);
        if (is_copy && y.share == 0) {
            const float* const own = heights_m_->row(y.first) + across[0].first;
            std::transform(own, own + heights_m.width, out,
                           [nodata](float own_m) { return std::isnan(own_m) ? nodata : own_m; });
            continue;
        }
        for (int column = 0; column < heights_m.width; ++column) {
            const BetweenCentres& x = across[column];
            const auto along = [&](int line) {
                const float* const own = heights_m_->row(line);
                return own[x.first] + (double(own[x.last()]) - own[x.first]) * x.share;
            };
            double found_m = no_value;
            if (is_inside(x) && is_inside(y)) {
                found_m = along(y.first) + (along(y.last()) - along(y.first)) * y.share;
            }
            found_m = std::isnan(found_m) ? height_m(columns[column], rows[row]) : found_m;
            out[column] = std::isnan(found_m) ? nodata : Real(found_m);
        }
    }
}

template void PixelTile::fill_with(std::span<const double>, std::span<const double>, float,
                                   GridView<float>) const;
template void PixelTile::fill_with(std::span<const double>, std::span<const double>, double,
                                   GridView<double>) const;

}  // namespace cesium_terrain
