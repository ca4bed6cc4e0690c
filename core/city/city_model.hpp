// The buildings of a CityJSON or CityGML file, each with its parts.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/city/building.hpp"

namespace cesium_terrain {

struct CityModel {
    /// The attribute that holds a building's own name in the file.
    static constexpr const char* id_attribute = "object_id";
    /// The attribute that tells a Building from a Bridge or an OtherConstruction.
    static constexpr const char* type_attribute = "object_type";

    struct Object {
        std::map<std::string, std::string> attributes;
        std::vector<Face> faces;
    };

    std::string crs;  ///< As the file writes it; empty if it has none.
    std::vector<Object> buildings;
    std::set<std::string> text_attributes{id_attribute};  ///< Text, even if they look like numbers.
    std::map<std::string, std::size_t> left_out;  ///< What users may miss, and how many of each.
};

/// Links and templates let a small file stand for any number of faces. This refuses far more than
/// it could have spelt out.
class CornerBudget {
public:
    explicit CornerBudget(std::size_t file_bytes) : limit_(20'000'000 + file_bytes) {}

    /// Throws past the limit.
    void spend(std::size_t corners);

private:
    std::size_t limit_;
    std::size_t spent_ = 0;
};

/// Moves a copy of a template's faces into place: through a 4 by 4 matrix, given row by row, and
/// then to the anchor.
void place_instance(std::span<Face> faces, const std::vector<double>& matrix, const Vec3& anchor);

/// Whether `candidate` is a better level of detail than `best`, given the most that is wanted.
/// Where an object has nothing coarse enough, its coarsest is the best.
bool is_better_lod(double candidate, std::optional<double> best, std::optional<double> wanted);

/// The faces of an object, or of several, and the finest level of detail among them.
struct Body {
    std::vector<Face> faces;
    double lod = 0;

    void add(Body other);
};

/// An object's own body with that of its parts. Where they are two levels of detail of the same
/// thing, only the better one is kept.
Body with_parts(Body own, Body parts, std::optional<double> wanted_lod);

/// A body with its chimneys, dormers and the like, which never change its level of detail. A mere
/// footprint stays as it is, unless the fittings cover it and so are the building.
Body with_fittings(Body body, Body fittings);

/// Whether objects of this type are drawn, or are parts of one that is.
bool is_construction(std::string_view type);

/// Gives the last building its type and its body. The outline of a bridge is no footprint to raise.
void finish_construction(CityModel& model, std::string_view type, Body body);

/// Counts an object that is not drawn, if its type leaves open that it is a building.
void note_other_object(CityModel& model, std::string_view type);

}  // namespace cesium_terrain
