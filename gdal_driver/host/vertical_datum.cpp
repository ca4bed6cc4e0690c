#include "gdal_driver/host/vertical_datum.hpp"

#include <cmath>
#include <limits>
#include <set>

#include "gdal_driver/host/crs.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/proj_context.hpp"

namespace cesium_terrain {
namespace {

/// For an error: the grids that PROJ would use to reach a CRS, and does not have.
std::string missing_grids(const std::string& wkt) {
    const ProjContext context = new_proj_context();
    PJ_CONTEXT* const c = context.get();
    const auto source = owned(proj_create(c, "EPSG:4979"), &proj_destroy);
    const auto target = owned(proj_create(c, wkt.c_str()), &proj_destroy);
    const auto factory = owned(proj_create_operation_factory_context(c, nullptr),
                               &proj_operation_factory_context_destroy);
    proj_operation_factory_context_set_grid_availability_use(c, factory.get(),
                                                             PROJ_GRID_AVAILABILITY_IGNORED);
    proj_operation_factory_context_set_spatial_criterion(
        c, factory.get(), PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION);
    const auto operations = owned(
        proj_create_operations(c, source.get(), target.get(), factory.get()), &proj_list_destroy);

    constexpr std::size_t enough = 4;
    std::set<std::string> names;
    for (int i = 0;
         operations && i < proj_list_get_count(operations.get()) && names.size() < enough; ++i) {
        const auto operation = owned(proj_list_get(c, operations.get(), i), &proj_destroy);
        for (int g = 0; g < proj_coordoperation_get_grid_used_count(c, operation.get()); ++g) {
            const char* name = nullptr;
            int available = 0;
            proj_coordoperation_get_grid_used(c, operation.get(), g, &name, nullptr, nullptr,
                                              nullptr, nullptr, nullptr, &available);
            if (available == 0) {
                names.insert(name);
            }
        }
    }
    return names.empty()
               ? ""
               : concat("; it lacks the grid ", join({names.begin(), names.end()}, " or "),
                        ", which projsync can fetch");
}

/// Indices of some of the places, first and last among them, at most `apart_deg` apart.
std::vector<std::size_t> nodes_along(std::span<const double> degrees, double apart_deg) {
    std::vector<std::size_t> nodes = {0};
    for (std::size_t i = 1; i < degrees.size(); ++i) {
        if (i + 1 == degrees.size() ||
            std::abs(degrees[i + 1] - degrees[nodes.back()]) > apart_deg) {
            nodes.push_back(i);
        }
    }
    return nodes;
}

/// Fills in the values between the nodes of a row.
void interpolate_between(const std::vector<std::size_t>& nodes, double* row) {
    for (std::size_t n = 1; n < nodes.size(); ++n) {
        const double step = (row[nodes[n]] - row[nodes[n - 1]]) / double(nodes[n] - nodes[n - 1]);
        for (std::size_t i = nodes[n - 1] + 1; i < nodes[n]; ++i) {
            row[i] = row[i - 1] + step;
        }
    }
}

}  // namespace

VerticalDatum::VerticalDatum(const std::string& definition) {
    const std::string word = lower_case(definition);
    const ErrorTrap trap;
    OGRSpatialReference crs;
    crs.SetFromUserInput(word == "egm96"     ? "EPSG:5773"
                         : word == "egm2008" ? "EPSG:3855"
                                             : definition.c_str());
    crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    if (crs.IsVertical() == 0) {
        throw Error('"', definition,
                    "\" is not a vertical CRS; write one such as EGM96 or EPSG:5773");
    }
    name_ = crs.GetName();
    unit_m_ = crs.GetTargetLinearUnits("VERT_CS");
    if (const char* authority = crs.GetAuthorityName("VERT_CS");
        authority != nullptr && EQUAL(authority, "EPSG")) {
        epsg_code_ = int(parse_number(crs.GetAuthorityCode("VERT_CS")).value_or(0));
    }
    if (crs.IsCompound() == 0) {
        const OGRSpatialReference vertical = crs;
        const OGRSpatialReference horizontal = crs_from_epsg(4326);
        crs.SetCompoundCS(name_.c_str(), &horizontal, &vertical);
        crs.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
    }
    is_depth_ = points_down(crs);
    const OGRSpatialReference ellipsoid = crs_from_epsg(4979);
    OGRCoordinateTransformationOptions options;
    options.SetBallparkAllowed(false);  // PROJ would otherwise pass heights through unchanged.
    from_ellipsoid_.reset(OGRCreateCoordinateTransformation(&ellipsoid, &crs, options));
    wkt_ = to_wkt(crs);
    if (!from_ellipsoid_) {
        throw Error("PROJ cannot convert between ellipsoid heights and ", name_,
                    missing_grids(wkt_));
    }
}

std::vector<double> VerticalDatum::offsets_m(std::span<const double> lon_deg,
                                             std::span<const double> lat_deg) const {
    std::vector<double> x(lon_deg.begin(), lon_deg.end());
    std::vector<double> y(lat_deg.begin(), lat_deg.end());
    std::vector<double> z(x.size());
    std::vector<int> converted(x.size());
    {
        const std::lock_guard lock(mutex_);
        const ErrorTrap trap;
        from_ellipsoid_->Transform(int(x.size()), x.data(), y.data(), z.data(), converted.data());
    }
    for (std::size_t i = 0; i < z.size(); ++i) {
        z[i] = converted[i] != 0 && std::isfinite(z[i]) ? z[i] * (is_depth_ ? unit_m_ : -unit_m_)
                                                        : std::numeric_limits<double>::quiet_NaN();
    }
    return z;
}

Grid<double> VerticalDatum::offsets_on_lattice_m(std::span<const double> lon_deg,
                                                 std::span<const double> lat_deg,
                                                 double step_deg) const {
    const std::vector<std::size_t> columns = nodes_along(lon_deg, step_deg);
    const std::vector<std::size_t> rows = nodes_along(lat_deg, step_deg);
    std::vector<double> lons(columns.size());
    std::ranges::transform(columns, lons.begin(), [&](std::size_t i) { return lon_deg[i]; });
    Grid<double> offsets(int(lon_deg.size()), int(lat_deg.size()));
    for (const std::size_t y : rows) {
        const std::vector<double> found =
            offsets_m(lons, std::vector<double>(lons.size(), lat_deg[y]));
        double* const row = offsets.row(int(y));
        for (std::size_t i = 0; i < columns.size(); ++i) {
            row[columns[i]] = found[i];
        }
        interpolate_between(columns, row);
    }
    for (std::size_t n = 1; n < rows.size(); ++n) {
        const double* const above = offsets.row(int(rows[n - 1]));
        const double* const below = offsets.row(int(rows[n]));
        for (std::size_t y = rows[n - 1] + 1; y < rows[n]; ++y) {
            const double share = double(y - rows[n - 1]) / double(rows[n] - rows[n - 1]);
            std::transform(above, above + offsets.width(), below, offsets.row(int(y)),
                           [share](double a, double b) { return a + share * (b - a); });
        }
    }
    return offsets;
}

void VerticalDatum::refuse_place(double lon_deg, double lat_deg) const {
    throw Error("PROJ has no ", name_, " at longitude ", lon_deg, ", latitude ", lat_deg,
                missing_grids(wkt_));
}

}  // namespace cesium_terrain
