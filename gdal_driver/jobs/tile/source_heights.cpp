#include "gdal_driver/jobs/tile/source_heights.hpp"

#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/inputs/rasters/datum_tag.hpp"
#include "gdal_driver/inputs/rasters/height_unit.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"

namespace cesium_terrain {
namespace {

/// The longitudes and latitudes of samples of a level's posts.
struct PostDegrees {
    std::vector<double> lons;
    std::vector<double> lats;

    PostDegrees(const Tiling& tiling, int level, const SampleWindow& window)
        : lons(window.width), lats(window.height) {
        const double per_root = tiles_per_root(level) * tile_cells;
        std::ranges::generate(
            lons, [&, x = 0]() mutable { return tiling.lon_deg(window.at(x++, 0).x / per_root); });
        std::ranges::generate(
            lats, [&, y = 0]() mutable { return tiling.lat_deg(window.at(0, y++).y / per_root); });
    }

    Grid<double> heights_of(const VerticalDatum& datum) const {
        return datum.offsets_on_lattice_m(lons, lats, VerticalDatum::coarse_step_deg);
    }
};

/// Null where PROJ lacks the grid.
std::shared_ptr<const VerticalDatum> worldwide_geoid() {
    try {
        return std::make_shared<VerticalDatum>("EGM96");
    } catch (const Error&) {
        return nullptr;
    }
}

/// Whether all of a dataset's heights come from SRTM or DTED files, which are above EGM96.
bool is_srtm_or_dted(GDALDataset& dataset, int nestings_left = 8) {
    const auto ends_in = [](const std::string& file, std::initializer_list<const char*> ends) {
        return std::ranges::any_of(
            ends, [name = lower_case(file)](const char* end) { return name.ends_with(end); });
    };
    std::vector<std::string> files = files_of(dataset);
    std::erase_if(files, [&](const std::string& file) {
        return ends_in(file, {".xml", ".ovr", ".msk", ".prj"}) ||
               (file == dataset.GetDescription() && EQUAL(dataset.GetDriverName(), "VRT"));
    });
    const CSLConstList vrt = files.size() == 1 ? dataset.GetMetadata("xml:VRT") : nullptr;
    const bool is_converted =
        vrt != nullptr && *vrt != nullptr &&
        std::string_view(*vrt).find("\"APPLY_VERTICAL_SHIFT\">YES") != std::string_view::npos;
    return !files.empty() && !is_converted &&
           std::ranges::all_of(files, [&](const std::string& file) {
               if (ends_in(file, {".vrt"}) && nestings_left > 0) {
                   const std::shared_ptr<GDALDataset> inner = open_raster(file);
                   const OGRSpatialReference* crs = inner->GetSpatialRef();
                   return (crs == nullptr || crs->GetAxesCount() == 2) &&
                          is_srtm_or_dted(*inner, nestings_left - 1);
               }
               return ends_in(file, {".hgt", ".hgt.zip", ".hgt.gz", ".dt0", ".dt1", ".dt2"});
           });
}

/// What the DEM itself says that its heights are above. The empty text is the ellipsoid.
std::optional<std::string> declared_vertical_crs(GDALDataset& dem, const VrtSources& sources) {
    const OGRSpatialReference* crs = dem.GetSpatialRef();
    const char* tag = dem.GetMetadataItem(datum_tag);
    const TaggedHeights since = tag != nullptr ? compare_with_samples(dem) : TaggedHeights::unknown;
    const auto refuse_if = [&](bool is_wrong, const char* what) {
        if (is_wrong) {
            throw Error("its heights were exported above ", tag, ", and ", what,
                        "; say what they are above now with `VERTICAL_CRS`, which is NONE for the "
                        "ellipsoid");
        }
    };
    refuse_if(since == TaggedHeights::lowered_twice, "have been converted to it a second time");
    if (crs != nullptr && crs->IsVertical() != 0) {
        return definition_of(*crs);
    }
    if (crs != nullptr && crs->GetAxesCount() == 3) {
        refuse_if(since == TaggedHeights::unchanged,
                  "are unchanged, but its CRS has them above the ellipsoid");
        return "";
    }
    if (tag != nullptr) {
        refuse_if(since == TaggedHeights::changed, "have been changed since");
        return since == TaggedHeights::on_ellipsoid ? "" : tag;
    }
    // This driver's exports name the format of their tiles.
    const char* format = dem.GetMetadataItem("FORMAT");
    if (format != nullptr && std::ranges::any_of(codecs(), [format](const Codec* codec) {
            return EQUAL(format, codec->name) && !codec->is_above_sea_level;
        })) {
        return "";
    }
    const bool is_rgb = format != nullptr && rgb_codec_named(format) != &unknown_rgb_codec;
    return is_rgb || is_srtm_or_dted(sources.innermost()) ? std::optional("EGM96") : std::nullopt;
}

double unit_of(GDALDataset& dem, const HeightOptions& given, const HeightOptions& usual,
               const VerticalDatum* given_datum) {
    if (given.unit_m || (usual.unit_m && !declares_height_unit(dem))) {
        return given.unit_m ? *given.unit_m : *usual.unit_m;
    }
    const HeightUnit unit = height_unit_of(dem);
    // A CRS in metres may have been given only for its geoid, so only another unit is believed.
    if (given_datum != nullptr && given_datum->unit_m() != 1 &&
        *dem.GetRasterBand(1)->GetUnitType() == '\0') {
        return given_datum->unit_m();
    }
    if (!unit.doubt.empty()) {
        throw Error(unit.doubt,
                    "; give the unit of the heights as `UNIT=m`, `UNIT=ft` or `UNIT=us-ft`");
    }
    return unit.metres;
}

bool holds_depths(GDALDataset& dem) {
    const char* positive = dem.GetRasterBand(1)->GetMetadataItem("positive");  // As in netCDF.
    const OGRSpatialReference* crs = dem.GetSpatialRef();
    return (positive != nullptr && EQUAL(positive, "down")) ||
           (crs != nullptr && points_down(*crs));
}

}  // namespace

void shift_posts(const VerticalDatum* datum, const Tiling& tiling, int level,
                 const SampleWindow& window, GridView<float> heights_m, double sign) {
    if (datum == nullptr || !has_any_height(heights_m.read_only())) {
        return;
    }
    const PostDegrees posts(tiling, level, window);
    const Grid<double> datum_m = posts.heights_of(*datum);
    for (int y = 0; y < heights_m.height; ++y) {
        for (int x = 0; x < heights_m.width; ++x) {
            heights_m.at(x, y) = float(datum->shifted(heights_m.at(x, y), sign * datum_m.at(x, y),
                                                      posts.lons[x], posts.lats[y]));
        }
    }
}

std::shared_ptr<const VerticalDatum> Datums::operator()(const std::string& vertical_crs) {
    const std::lock_guard lock(mutex_);
    auto& datum = opened_[vertical_crs];
    return datum || vertical_crs.empty() ? datum
                                         : datum = std::make_shared<VerticalDatum>(vertical_crs);
}

SourceHeights SourceHeights::of(GDALDataset& dem, const VrtSources& sources,
                                const HeightOptions& given, const HeightOptions& usual,
                                Datums& datums) {
    check_value_type(dem);
    const auto declared = given.vertical_crs ? std::nullopt : declared_vertical_crs(dem, sources);
    const auto known = given.vertical_crs ? given.vertical_crs
                       : declared         ? declared
                                          : usual.vertical_crs;
    SourceHeights heights{.vertical_crs = known.value_or(""), .is_datum_known = known.has_value()};
    try {
        heights.datum = datums(heights.vertical_crs);
    } catch (const Error& error) {
        throw Error(error.what(),
                    "; `VERTICAL_CRS=NONE` takes the heights to be above the ellipsoid");
    }
    const VerticalDatum* given_datum = declared ? nullptr : heights.datum.get();
    const bool is_down = holds_depths(dem) || (given_datum != nullptr && given_datum->is_depth());
    heights.unit_m = unit_of(dem, given, usual, given_datum) * (is_down ? -1 : 1);
    return heights;
}

void SourceHeights::set_sea_level(TileSettings& settings) const {
    if (!datum) {
        return;
    }
    struct Fallback {
        std::once_flag found;
        std::shared_ptr<const VerticalDatum> geoid;
    };
    settings.sea_level_epsg = datum->epsg_code();
    settings.datum_heights_m = [own = datum, tiling = settings.tiling,
                                fallback = std::make_shared<Fallback>()](const TileKey& first,
                                                                         int side) {
        const PostDegrees posts(tiling, first.level,
                                {Vec2(first.x, first.y) * double(tile_cells), Vec2(1), side, side});
        Grid<double> datum_m = posts.heights_of(*own);
        // A country's datum ends at its grid, and the world's geoid goes on from there.
        if (std::ranges::any_of(datum_m, [](double height_m) { return std::isnan(height_m); })) {
            std::call_once(fallback->found, [&] { fallback->geoid = worldwide_geoid(); });
            const Grid<double> geoid_m =
                fallback->geoid ? posts.heights_of(*fallback->geoid) : Grid<double>(side, side);
            std::ranges::transform(datum_m, geoid_m, datum_m.begin(), [](double a, double b) {
                return !std::isnan(a) ? a : std::isnan(b) ? 0 : b;
            });
        }
        return datum_m;
    };
}

std::string unknown_datum_warning(const std::string& subject, const LonLatBox& bounds) {
    const double across = bounds.west_deg > bounds.east_deg ? 180 : 0;
    const std::array lon{std::remainder((bounds.west_deg + bounds.east_deg) / 2 + across, 360)};
    const std::array lat{(bounds.south_deg + bounds.north_deg) / 2};
    const auto geoid = worldwide_geoid();
    const double geoid_m = geoid ? geoid->offsets_m(lon, lat).front() : no_value;
    return concat(
        subject,
        " does not say what its heights are above, so they were taken to be above the "
        "ellipsoid. ",
        std::isnan(geoid_m) ? "The geoid may be 100 m from that (PROJ lacks the grid to tell)"
                            : concat("The geoid is ", std::round(std::abs(geoid_m) * 10) / 10,
                                     " m ", geoid_m < 0 ? "below" : "above", " that there"),
        ": if they are above sea level, write again with `VERTICAL_CRS=EGM96`. `VERTICAL_CRS=NONE` "
        "confirms the ellipsoid");
}

}  // namespace cesium_terrain
