#include "gdal_driver/jobs/sample/draper.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// Over this many cells, a straight line in any CRS is straight on the tiles too.
constexpr double straight_cells = 16;
constexpr std::size_t most_vertices_per_line = 20'000'000;

/// Calls one function for each point and line of a geometry, rings included.
class PartVisitor final : public OGRDefaultGeometryVisitor {
public:
    PartVisitor(std::function<void(OGRPoint&)> on_point,
                std::function<void(OGRSimpleCurve&)> on_line)
        : on_point_(std::move(on_point)), on_line_(std::move(on_line)) {}

    using OGRDefaultGeometryVisitor::visit;
    void visit(OGRPoint* point) override {
        if (point->IsEmpty() == 0) {
            on_point_(*point);
        }
    }
    void visit(OGRLineString* line) override { on_line_(*line); }
    void visit(OGRTriangle* /*triangle*/) override { refuse(); }
    void visit(OGRPolyhedralSurface* /*solid*/) override { refuse(); }

private:
    [[noreturn]] static void refuse() { throw Error("solids and TINs cannot be draped"); }

    std::function<void(OGRPoint&)> on_point_;
    std::function<void(OGRSimpleCurve&)> on_line_;
};

void append_vertices(const OGRSimpleCurve& line, Vertices& vertices) {
    for (int i = 0; i < line.getNumPoints(); ++i) {
        vertices.add(line.getX(i), line.getY(i));
    }
}

/// Inserts vertices into each segment i at the fractions that `cuts_of(i)` returns, in order.
template <class Cuts>
void subdivide(OGRSimpleCurve& line, Cuts&& cuts_of) {
    Vertices vertices;
    std::vector<double> measures;
    for (int i = 0; i < line.getNumPoints(); ++i) {
        vertices.add(line.getX(i), line.getY(i));
        measures.push_back(line.getM(i));
        for (const double t : i + 1 < line.getNumPoints() ? cuts_of(i) : std::vector<double>()) {
            vertices.add(std::lerp(line.getX(i), line.getX(i + 1), t),
                         std::lerp(line.getY(i), line.getY(i + 1), t));
            measures.push_back(std::lerp(line.getM(i), line.getM(i + 1), t));
        }
        if (measures.size() > most_vertices_per_line) {
            throw Error("a draped line would have over ", most_vertices_per_line,
                        " vertices; choose a coarser --level");
        }
    }
    line.setPoints(int(measures.size()), vertices.x.data(), vertices.y.data(), nullptr,
                   line.IsMeasured() != 0 ? measures.data() : nullptr);
}

/// Adds the fractions of the way from `from` to `to` at which a whole number is passed.
void add_whole_numbers(double from, double to, std::vector<double>& cuts) {
    constexpr double margin = 1e-6;  // No second vertex beside one that is on the edge already.
    const auto first = std::int64_t(std::ceil(std::min(from, to) + margin));
    for (std::int64_t whole = first; double(whole) < std::max(from, to) - margin; ++whole) {
        cuts.push_back((double(whole) - from) / (to - from));
    }
}

}  // namespace

Draper::Draper(const TilesetDataset& terrain, const OGRSpatialReference* crs)
    : terrain_(terrain),
      crs_is_assumed_(crs == nullptr),
      crs_(crs != nullptr ? horizontal_part(*crs) : crs_from_epsg(4326)),
      to_lon_lat_(crs_, crs_is_assumed_ ? crs_ : crs_from_epsg(4326)) {}

void Draper::check_range(double x, double y) const {
    if (crs_is_assumed_ && (std::abs(x) > 180 || std::abs(y) > 90)) {
        throw Error(x, ", ", y, " is not a longitude (-180 to 180) and a latitude (-90 to 90); ",
                    "name another CRS with --crs");
    }
}

std::vector<double> Draper::heights_m(Vertices points) const {
    to_lon_lat_.apply(points.x, points.y);
    std::vector<double> heights(points.x.size());
    terrain_.sample(points.x, points.y, heights);
    return heights;
}

Vertices Draper::in_cells(Vertices points) const {
    to_lon_lat_.apply(points.x, points.y);
    const Surface& surface = terrain_.placed_surface();
    const double tiles = tiles_per_root(terrain_.level());
    for (std::size_t i = 0; i < points.x.size(); ++i) {
        const Position position{surface.tiling().east_of(points.x[i]),
                                surface.tiling().south_of(points.y[i])};
        points.x[i] =
            surface.is_on_map(position) ? position.east * tiles * surface.cells_across() : NAN;
        points.y[i] = position.south * tiles * surface.cells_down();
    }
    return points;
}

void Draper::add_crossings(OGRSimpleCurve& line) const {
    Vertices cells;
    const auto measure = [&] {
        Vertices vertices;
        append_vertices(line, vertices);
        cells = in_cells(std::move(vertices));
    };
    const auto length = [&](int i) {
        return std::hypot(cells.x[i + 1] - cells.x[i], cells.y[i + 1] - cells.y[i]);
    };
    measure();
    subdivide(line, [&](int i) {
        std::vector<double> cuts;
        if (length(i) > straight_cells) {
            const double pieces = std::ceil(length(i) / straight_cells);
            add_whole_numbers(0, std::min<double>(pieces, most_vertices_per_line + 2), cuts);
        }
        return cuts;
    });
    measure();
    subdivide(line, [&](int i) {
        std::vector<double> cuts;
        if (length(i) < 8 * straight_cells) {  // Not off the map, nor over the antimeridian.
            add_whole_numbers(cells.x[i], cells.x[i + 1], cuts);
            add_whole_numbers(cells.y[i], cells.y[i + 1], cuts);
            add_whole_numbers(cells.x[i] + cells.y[i], cells.x[i + 1] + cells.y[i + 1], cuts);
        }
        std::sort(cuts.begin(), cuts.end());
        const auto same = [](double a, double b) { return b - a < 1e-9; };
        cuts.erase(std::unique(cuts.begin(), cuts.end(), same), cuts.end());
        return cuts;
    });
}

std::size_t Draper::drape(std::span<std::unique_ptr<OGRGeometry>> geometries) const {
    std::vector<std::unique_ptr<OGRGeometry>> draped;
    std::vector<std::size_t> ends;
    Vertices vertices;
    PartVisitor collect([&](OGRPoint& point) { vertices.add(point.getX(), point.getY()); },
                        [&](OGRSimpleCurve& line) {
                            add_crossings(line);
                            append_vertices(line, vertices);
                        });
    for (const auto& geometry : geometries) {
        draped.emplace_back(geometry ? geometry->getLinearGeometry() : nullptr);
        if (geometry) {
            draped.back()->accept(&collect);
        }
        ends.push_back(vertices.x.size());
    }
    for (std::size_t i = 0; i < vertices.x.size(); ++i) {
        check_range(vertices.x[i], vertices.y[i]);
    }

    const std::vector<double> heights = heights_m(std::move(vertices));
    auto next = heights.begin();
    PartVisitor lift([&](OGRPoint& point) { point.setZ(*next++); },
                     [&](OGRSimpleCurve& line) {
                         for (int i = 0; i < line.getNumPoints(); ++i) {
                             line.setZ(i, *next++);
                         }
                     });
    std::size_t off_terrain = 0;
    for (std::size_t i = 0; i < draped.size(); ++i) {
        const auto end = heights.begin() + std::ptrdiff_t(ends[i]);
        if (std::any_of(next, end, [](double height) { return std::isnan(height); })) {
            ++off_terrain;
        } else if (draped[i]) {
            draped[i]->set3D(TRUE);
            draped[i]->accept(&lift);
            geometries[i] = std::move(draped[i]);
        }
        next = end;
    }
    return off_terrain;
}

}  // namespace cesium_terrain
