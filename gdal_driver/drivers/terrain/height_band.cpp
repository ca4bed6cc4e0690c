#include "gdal_driver/drivers/terrain/height_band.hpp"

#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {

namespace {

template <class Real>
void lower_to_datum(const SurfaceView& view, Lattice lattice, GridView<Real> heights_m) {
    const VerticalDatum& datum = *view.datum;
    const Tiling& tiling = view.surface->tiling();
    // The geoid is interpolated between columns, so each side of 180 degrees is done by itself.
    std::vector<double>& easts = lattice.easts;
    if (const auto seam = std::is_sorted_until(easts.begin(), easts.end()); seam != easts.end()) {
        const int count = int(seam - easts.begin());
        lower_to_datum(view, {{seam, easts.end()}, lattice.souths},
                       heights_m.part(count, 0, heights_m.width - count, heights_m.height));
        easts.resize(count);
        heights_m = heights_m.part(0, 0, count, heights_m.height);
    }
    std::vector<double> lons = std::move(easts);
    std::vector<double> lats = std::move(lattice.souths);
    std::ranges::transform(lons, lons.begin(), [&](double east) {
        return std::clamp(tiling.lon_deg(east), -180.0, 180.0);
    });
    std::ranges::transform(lats, lats.begin(), [&](double south) {
        return std::clamp(tiling.lat_deg(south), -90.0, 90.0);
    });
    const Grid<double> offsets_m = datum.offsets_on_lattice_m(
        lons, lats,
        view.is_datum_rough ? VerticalDatum::coarse_step_deg : VerticalDatum::fine_step_deg);
    for (int y = 0; y < heights_m.height; ++y) {
        for (int x = 0; x < heights_m.width; ++x) {
            if (Real& height_m = heights_m.at(x, y); height_m != Real(HeightBand::nodata)) {
                const double offset_m = offsets_m.at(x, y);
                height_m = Real(view.is_datum_rough && std::isnan(offset_m)
                                    ? HeightBand::nodata
                                    : datum.shifted(height_m, -offset_m, lons[x], lats[y]));
            }
        }
    }
}

}  // namespace

HeightBand::HeightBand(const SurfaceView& view)
    : SurfaceBand(view, GDT_Float32),
      posts_{view.frame.position(0.5, 0.5),
             view.frame.position(nRasterXSize - 0.5, nRasterYSize - 0.5)} {
    if (view.frame.crosses_180) {
        posts_.south_east.east = view.frame.x.place(nRasterXSize - 0.5);
    }
}

double HeightBand::GetNoDataValue(int* success) {
    if (success != nullptr) {
        *success = TRUE;
    }
    return nodata;
}

GDALDataType HeightBand::sample_type(GDALDataType buffer_type) const {
    return buffer_type == GDT_Float64 || buffer_type == GDT_CFloat64 ? GDT_Float64 : GDT_Float32;
}

void HeightBand::sample(const Lattice& lattice, Detail detail, GDALDataType type, void* values,
                        std::ptrdiff_t row_stride) const {
    if (type == GDT_Float64) {
        sample_as(lattice, detail, static_cast<double*>(values), row_stride);
    } else {
        sample_as(lattice, detail, static_cast<float*>(values), row_stride);
    }
}

template <class Real>
void HeightBand::sample_as(const Lattice& lattice, Detail detail, Real* values,
                           std::ptrdiff_t row_stride) const {
    const Surface& surface = *view().surface;

    const GridView<Real> out{values, int(lattice.easts.size()), int(lattice.souths.size()),
                             row_stride};
    sample_heights(surface, lattice, detail, Real(nodata), out);

    // The raster reaches half a pixel past its outermost posts. Where the surface ends with them,
    // they hold over that rim, so that an enlarged tile has no frame of nodata.
    const Position first = posts_.north_west;
    const Position last = posts_.south_east;
    const RasterFrame& frame = view().frame;
    const auto hold_rim = [&](int x, int y) {
        if (out.at(x, y) == Real(nodata)) {
            const double east = frame.onto_raster(lattice.easts[x]);
            const double height_m =
                surface.height_m({frame.onto_map(std::clamp(east, first.east, last.east)),
                                  std::clamp(lattice.souths[y], first.south, last.south)},
                                 detail.level);
            out.at(x, y) = Real(std::isnan(height_m) ? nodata : height_m);
        }
    };
    for (int x = 0; x < out.width; ++x) {
        const double east = frame.onto_raster(lattice.easts[x]);
        const bool on_rim = east < first.east || east > last.east;
        for (int y = 0; on_rim && y < out.height; ++y) {
            hold_rim(x, y);
        }
    }
    for (int y = 0; y < out.height; ++y) {
        const bool on_rim = lattice.souths[y] < first.south || lattice.souths[y] > last.south;
        for (int x = 0; on_rim && x < out.width; ++x) {
            hold_rim(x, y);
        }
    }
    if (view().datum) {
        lower_to_datum(view(), lattice, out);
    }
}

#if HAS_INTERPOLATE_AT_POINT
CPLErr HeightBand::InterpolateAtPoint(double pixel, double line, GDALRIOResampleAlg resampling,
                                      double* real, double* imaginary) const {
    if (resampling != GRIORA_NearestNeighbour && resampling != GRIORA_Bilinear) {
        return SurfaceBand::InterpolateAtPoint(pixel, line, resampling, real, imaginary);
    }
    if (!(pixel >= 0 && pixel <= nRasterXSize && line >= 0 && line <= nRasterYSize)) {
        return CE_Failure;
    }
    return guarded(CE_Failure, [&] {
        const Position position = view().frame.position(pixel, line);
        sample_as({{position.east}, {position.south}}, view().detail, real, 1);
        if (imaginary != nullptr) {
            *imaginary = 0;
        }
        return *real == nodata ? CE_Failure : CE_None;  // GDAL's way to say nodata: no CPLError.
    });
}
#endif

const char* HeightBand::GetMetadataItem(const char* name, const char* domain) {
    if (name != nullptr && domain != nullptr && EQUAL(domain, "LocationInfo")) {
        return guarded<const char*>(nullptr, [&] { return location_info(name); });
    }
    return SurfaceBand::GetMetadataItem(name, domain);
}

const char* HeightBand::location_info(std::string_view pixel_name) {
    constexpr std::string_view prefix = "pixel_";
    const std::size_t middle = pixel_name.rfind('_');
    if (lower_case(pixel_name.substr(0, prefix.size())) != prefix || middle < prefix.size()) {
        return nullptr;
    }
    const auto x = parse_integer(pixel_name.substr(prefix.size(), middle - prefix.size()));
    const auto y = parse_integer(pixel_name.substr(middle + 1));
    if (!x || !y || *x < 0 || *y < 0 || *x >= nRasterXSize || *y >= nRasterYSize) {
        return nullptr;
    }
    const Surface& surface = *view().surface;
    const PlacedTile placed = surface.tile_at(
        view().frame.position(double(*x) + 0.5, double(*y) + 0.5), view().detail.level);
    if (!placed.tile) {
        return nullptr;
    }
    // gdallocationinfo asks this for every point, even where it prints only values.
    if (constexpr std::size_t most_kept = 1 << 16; location_infos_.size() > most_kept) {
        location_infos_.clear();
    }
    std::string& info = location_infos_[placed.key];
    if (info.empty()) {
        const std::string file = surface.source().name(placed.key);
        info = "<LocationInfo><File>" + take_text(CPLEscapeString(file.c_str(), -1, CPLES_XML)) +
               "</File></LocationInfo>";
    }
    return info.c_str();
}

}  // namespace cesium_terrain
