#include "gdal_driver/jobs/sample/ground_sampler.hpp"

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// Over this many cells, a straight line in any CRS is straight on the terrain's grid too.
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

void append_vertices(const OGRSimpleCurve& line, LargeVector<Vec2>& vertices) {
    for (int i = 0; i < line.getNumPoints(); ++i) {
        vertices.emplace_back(line.getX(i), line.getY(i));
    }
}

/// Inserts vertices into each segment i at the fractions that `cuts_of(i)` returns, in order.
template <class Cuts>
void subdivide(OGRSimpleCurve& line, Cuts&& cuts_of) {
    std::vector<OGRRawPoint> vertices;
    std::vector<double> measures;
    for (int i = 0; i < line.getNumPoints(); ++i) {
        vertices.emplace_back(line.getX(i), line.getY(i));
        measures.push_back(line.getM(i));
        for (const double t : i + 1 < line.getNumPoints() ? cuts_of(i) : std::vector<double>()) {
            vertices.emplace_back(std::lerp(line.getX(i), line.getX(i + 1), t),
                                  std::lerp(line.getY(i), line.getY(i + 1), t));
            measures.push_back(std::lerp(line.getM(i), line.getM(i + 1), t));
        }
        if (measures.size() > most_vertices_per_line) {
            throw Error("a draped line would have over ", most_vertices_per_line,
                        " vertices; choose a coarser `LEVEL` or DEM");
        }
    }
    line.setPoints(int(measures.size()), vertices.data(), nullptr,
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

GroundSampler::GroundSampler(const TerrainInput& terrain, const std::string& given_crs,
                             const OGRSpatialReference* own_crs, const Context& context)
    : crs_is_assumed_(given_crs.empty() && own_crs == nullptr),
      crs_(crs_is_assumed_
               ? crs_from_epsg(4326)
               : horizontal_part(given_crs.empty() ? *own_crs : crs_from_user(given_crs))),
      field_(terrain.height_field(coordinates_of(crs_), context, PointReach::all_tiles)),
      workers_(context.workers()) {}

void GroundSampler::check_range(Vec2 point) const {
    if (crs_is_assumed_ && (std::abs(point.x) > 180 || std::abs(point.y) > 90)) {
        throw Error(point.x, ", ", point.y,
                    " is not a longitude (-180 to 180) and a latitude (-90 to 90); name another "
                    "CRS with `CRS`");
    }
}

void GroundSampler::add_crossings(OGRSimpleCurve& line) const {
    LargeVector<Vec2> cells;
    const auto measure = [&] {
        cells.clear();
        append_vertices(line, cells);
        field_->to_cells(cells);
    };
    const auto length = [&](int i) { return glm::distance(cells[i], cells[i + 1]); };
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
            const Vec2 from = cells[i];
            const Vec2 to = cells[i + 1];
            add_whole_numbers(from.x, to.x, cuts);
            add_whole_numbers(from.y, to.y, cuts);
            add_whole_numbers(from.x + from.y, to.x + to.y, cuts);
        }
        std::ranges::sort(cuts);
        const auto same = [](double a, double b) { return b - a < 1e-9; };
        cuts.erase(std::unique(cuts.begin(), cuts.end(), same), cuts.end());
        return cuts;
    });
}

std::size_t GroundSampler::drape(std::span<std::unique_ptr<OGRGeometry>> geometries) const {
    std::vector<std::unique_ptr<OGRGeometry>> draped;
    std::vector<std::size_t> ends;
    LargeVector<Vec2> vertices;
    PartVisitor collect([&](OGRPoint& point) { vertices.emplace_back(point.getX(), point.getY()); },
                        [&](OGRSimpleCurve& line) {
                            add_crossings(line);
                            append_vertices(line, vertices);
                        });
    for (const auto& geometry : geometries) {
        draped.emplace_back(geometry ? geometry->getLinearGeometry() : nullptr);
        if (geometry) {
            draped.back()->accept(&collect);
        }
        ends.push_back(vertices.size());
    }
    std::ranges::for_each(vertices, [this](Vec2 vertex) { check_range(vertex); });

    const LargeVector<double> heights = heights_m(std::move(vertices));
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
