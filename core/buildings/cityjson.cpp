#include "core/buildings/cityjson.hpp"

#include <cmath>
#include <set>

#include "core/json.hpp"

namespace cesium_terrain {
namespace {

Vec3 parse_triple(const Json& triple, const char* what) {
    if (!triple.is_array() || triple.size() != 3 || !triple[0].is_number() ||
        !triple[1].is_number() || !triple[2].is_number()) {
        throw Error(what, " must be three numbers");
    }
    return {triple[0].get<double>(), triple[1].get<double>(), triple[2].get<double>()};
}

double lod_of(const Json& geometry) {
    return parse_number(remark_of(geometry, "lod")).value_or(0);
}

/// The objects and vertices of one document, or of one feature in a sequence.
class Document {
public:
    Document(const Json& root, const Json& transform, std::optional<double> lod)
        : objects_(member(root, "CityObjects")), lod_(lod) {
        const Json& vertices = member(root, "vertices");
        if (!objects_.is_object() || !vertices.is_array()) {
            throw Error(R"(CityJSON must have "CityObjects" and "vertices")");
        }
        const bool scaled = !transform.is_null();
        const Vec3 scale = scaled ? parse_triple(member(transform, "scale"), "\"scale\"") : Vec3(1);
        const Vec3 shift =
            scaled ? parse_triple(member(transform, "translate"), "\"translate\"") : Vec3(0);
        vertices_.reserve(vertices.size());
        for (const Json& vertex : vertices) {
            vertices_.push_back(parse_triple(vertex, "a vertex") * scale + shift);
        }
    }

    void add_buildings_to(CityModel& model) {
        for (const auto& [name, object] : objects_.items()) {
            if (remark_of(object, "type") != "Building" && !is_orphaned_part(object)) {
                continue;
            }
            CityModel::Object& building = model.buildings.emplace_back();
            building.attributes["id"] = name;
            if (const Json& attributes = member(object, "attributes"); attributes.is_object()) {
                for (const auto& attribute : attributes.items()) {
                    building.attributes[attribute.key()] =
                        remark_of(attributes, attribute.key().c_str());
                }
            }
            about(name, [&, &own = object] { add_with_parts(own, building.faces, 0); });
        }
    }

private:
    bool is_orphaned_part(const Json& object) const {
        const Json& parents = member(object, "parents");
        return remark_of(object, "type") == "BuildingPart" &&
               !(parents.is_array() && !parents.empty() && parents[0].is_string() &&
                 objects_.contains(parents[0].get<std::string>()));
    }

    void add_with_parts(const Json& object, std::vector<Face>& faces, int depth) {
        constexpr int deepest_part = 16;
        if (depth > deepest_part || !visited_.insert(&object).second) {
            return;
        }
        const std::size_t before = faces.size();
        for (const Json& name : member(object, "children")) {
            const Json& child =
                member(objects_, name.is_string() ? name.get<std::string>().c_str() : "");
            if (remark_of(child, "type") == "BuildingPart") {
                add_with_parts(child, faces, depth + 1);
            }
        }
        const Json* best = nullptr;
        for (const Json& geometry : member(object, "geometry")) {
            if (surface_depth(geometry) > 0 &&
                is_better_lod(lod_of(geometry), best ? std::optional(lod_of(*best)) : std::nullopt,
                              lod_)) {
                best = &geometry;
            }
        }
        // A footprint adds nothing to parts that have bodies.
        if (best != nullptr && (lod_of(*best) >= 1 || faces.size() == before)) {
            add_faces(member(*best, "boundaries"), surface_depth(*best), faces);
        }
    }

    /// How many lists deep a geometry's surfaces are; 0 for a geometry without any.
    static int surface_depth(const Json& geometry) {
        const std::string type = remark_of(geometry, "type");
        if (type == "MultiSurface" || type == "CompositeSurface") {
            return 1;
        }
        if (type == "MultiSolid" || type == "CompositeSolid") {
            return 3;
        }
        return type == "Solid" ? 2 : 0;
    }

    void add_faces(const Json& list, int depth, std::vector<Face>& faces) const {
        if (!list.is_array()) {
            throw Error("\"boundaries\" is not nested as its geometry's type requires");
        }
        if (depth > 0) {
            for (const Json& item : list) {
                add_faces(item, depth - 1, faces);
            }
            return;
        }
        Face& face = faces.emplace_back();
        for (const Json& indices : list) {
            Ring& ring = face.emplace_back();
            for (const Json& index : indices) {
                if (!indices.is_array() || !index.is_number_unsigned() ||
                    index.get<std::size_t>() >= vertices_.size()) {
                    throw Error("a ring names something other than one of the ", vertices_.size(),
                                " vertices");
                }
                ring.push_back(vertices_[index.get<std::size_t>()]);
            }
        }
    }

    const Json& objects_;
    std::optional<double> lod_;
    std::vector<Vec3> vertices_;
    std::set<const Json*> visited_;
};

}  // namespace

bool is_better_lod(double candidate, std::optional<double> best, std::optional<double> wanted) {
    // Asking for 2 means any of 2.0 to 2.3.
    const double most =
        !wanted ? infinity : *wanted + (*wanted == std::floor(*wanted) ? 0.9 : 0.01);
    return !best || (*best > most ? candidate < *best : candidate > *best && candidate <= most);
}

CityModel parse_cityjson(std::string_view text, std::optional<double> lod) {
    const bool is_sequence = text.find("\"CityJSONFeature\"") != std::string_view::npos;
    const std::vector<std::string_view> documents =
        is_sequence ? split(text, "\n") : std::vector{text};
    const Json root = parse_json(documents.front());
    if (remark_of(root, "type") != "CityJSON") {
        throw Error(R"("type" is not "CityJSON")");
    }
    CityModel model{.crs = remark_of(member(root, "metadata"), "referenceSystem")};
    Document(root, member(root, "transform"), lod).add_buildings_to(model);
    for (std::size_t line = 1; line < documents.size(); ++line) {
        about(concat("line ", line + 1), [&] {
            Document(parse_json(documents[line]), member(root, "transform"), lod)
                .add_buildings_to(model);
        });
    }
    return model;
}

}  // namespace cesium_terrain
