#include "core/city/cityjson.hpp"

#include "core/base/json.hpp"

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
    return parse_number(optional_text_of(geometry, "lod")).value_or(0);
}

std::vector<Vec3> parse_vertices(const Json& list, const Json& transform) {
    const bool scaled = !transform.is_null();
    const Vec3 scale = scaled ? parse_triple(member(transform, "scale"), "\"scale\"") : Vec3(1);
    const Vec3 shift =
        scaled ? parse_triple(member(transform, "translate"), "\"translate\"") : Vec3(0);
    std::vector<Vec3> vertices;
    vertices.reserve(list.size());
    for (const Json& vertex : list) {
        vertices.push_back(parse_triple(vertex, "a vertex") * scale + shift);
    }
    return vertices;
}

/// The item of `list` that `index` names. `what` is what the items are.
template <class List>
const auto& item_at(const List& list, const Json& index, const char* what) {
    if (!index.is_number_unsigned() || index.get<std::size_t>() >= list.size()) {
        throw Error("a geometry names something other than one of the ", list.size(), ' ', what);
    }
    return list[index.get<std::size_t>()];
}

/// What the features of a sequence take from its first line.
struct Shared {
    Shared(const Json& root, std::size_t file_bytes)
        : transform(member(root, "transform")), budget(file_bytes) {
        const Json& all = member(root, "geometry-templates");
        for (const Json& geometry : member(all, "templates")) {
            templates.push_back(&geometry);
        }
        template_vertices = parse_vertices(member(all, "vertices-templates"), {});
    }

    const Json& transform;
    std::vector<const Json*> templates;
    std::vector<Vec3> template_vertices;
    CornerBudget budget;
};

/// The objects and vertices of one document, or of one feature in a sequence.
class Document {
public:
    Document(const Json& root, Shared& shared, std::optional<double> lod)
        : objects_(member(root, "CityObjects")), shared_(shared), lod_(lod) {
        const Json& vertices = member(root, "vertices");
        if (!objects_.is_object() || !vertices.is_array()) {
            throw Error(R"(CityJSON must have "CityObjects" and "vertices")");
        }
        vertices_ = parse_vertices(vertices, shared.transform);
    }

    void add_buildings_to(CityModel& model) {
        for (const auto& [name, object] : objects_.items()) {
            const std::string type = type_of(object);
            if (!is_construction(type)) {
                note_other_object(model, type);
            } else if (!type.ends_with("Part") || is_orphan(object)) {
                model.buildings.emplace_back().attributes[CityModel::id_attribute] = name;
                finish_construction(
                    model, type, about(name, [&, &own = object] { return gather(own, model, 0); }));
            }
        }
    }

private:
    /// An extension's kind of building, such as "+NoiseBuilding", counts as what it extends.
    static std::string type_of(const Json& object) {
        std::string own = optional_text_of(object, "type");
        const std::size_t base = own.rfind("Building");
        return own.starts_with('+') && base != std::string::npos ? own.substr(base) : own;
    }

    const Json& object_named(const Json& name) const {
        return member(objects_, name.is_string() ? name.get_ref<const std::string&>().c_str() : "");
    }

    bool is_orphan(const Json& object) const {
        const Json& parents = member(object, "parents");
        return std::ranges::none_of(parents, [this](const Json& name) {
            return is_construction(type_of(object_named(name)));
        });
    }

    /// The body of an object and all that belongs to it. The model's last building gets those of
    /// their attributes that it lacks.
    Body gather(const Json& object, CityModel& model, int depth) {
        constexpr int deepest_part = 16;
        if (depth > deepest_part || !visited_.insert(&object).second) {
            return {};
        }
        add_attributes(member(object, "attributes"), model);
        Body own = best_body_of(object);
        Body parts;
        Body fittings;
        for (const Json& name : member(object, "children")) {
            const Json& child = object_named(name);
            const std::string type = type_of(child);
            if (is_construction(type) && type.ends_with("Part")) {
                parts.add(gather(child, model, depth + 1));
            } else if (type.ends_with("Element") || type.ends_with("Installation")) {
                Body fitting = visited_.insert(&child).second ? best_body_of(child) : Body();
                fittings.add(is_better_lod(fitting.lod, 0, lod_) ? std::move(fitting) : Body());
            }
        }
        return with_fittings(with_parts(std::move(own), std::move(parts), lod_),
                             std::move(fittings));
    }

    static void add_attributes(const Json& attributes, CityModel& model) {
        for (auto next = attributes.begin(); attributes.is_object() && next != attributes.end();
             ++next) {
            model.buildings.back().attributes.emplace(
                next.key(), optional_text_of(attributes, next.key().c_str()));
            if (next->is_string() && !next->get_ref<const std::string&>().empty()) {
                model.text_attributes.insert(next.key());
            }
        }
    }

    /// Every geometry of the object's best level of detail.
    Body best_body_of(const Json& object) {
        std::optional<double> best;
        for (const Json& geometry : member(object, "geometry")) {
            const Json& shape = shape_of(geometry);
            if (surface_depth(shape) > 0 && is_better_lod(lod_of(shape), best, lod_)) {
                best = lod_of(shape);
            }
        }
        Body body{.lod = best.value_or(0)};
        for (const Json& geometry : member(object, "geometry")) {
            const Json& shape = shape_of(geometry);
            if (surface_depth(shape) > 0 && lod_of(shape) == best) {
                const bool is_instance = &shape != &geometry;
                const std::size_t first = body.faces.size();
                add_faces(member(shape, "boundaries"), surface_depth(shape),
                          is_instance ? shared_.template_vertices : vertices_, body.faces);
                if (is_instance) {
                    place(geometry, std::span(body.faces).subspan(first));
                }
            }
        }
        return body;
    }

    /// The geometry itself, or the template that it is an instance of.
    const Json& shape_of(const Json& geometry) const {
        return optional_text_of(geometry, "type") == "GeometryInstance"
                   ? *item_at(shared_.templates, member(geometry, "template"), "templates")
                   : geometry;
    }

    void place(const Json& instance, std::span<Face> faces) const {
        std::vector<double> matrix;
        for (const Json& number : member(instance, "transformationMatrix")) {
            matrix.push_back(number.is_number() ? number.get<double>() : NAN);
        }
        const Json& anchor = member(instance, "boundaries");
        place_instance(faces, matrix,
                       item_at(vertices_, anchor.empty() ? anchor : anchor.front(), "vertices"));
    }

    /// How many lists deep a geometry's surfaces are; 0 for a geometry without any.
    static int surface_depth(const Json& geometry) {
        const std::string type = optional_text_of(geometry, "type");
        if (type == "MultiSurface" || type == "CompositeSurface") {
            return 1;
        }
        if (type == "MultiSolid" || type == "CompositeSolid") {
            return 3;
        }
        return type == "Solid" ? 2 : 0;
    }

    void add_faces(const Json& list, int depth, const std::vector<Vec3>& vertices,
                   std::vector<Face>& faces) {
        admit(list);
        if (depth > 0) {
            for (const Json& item : list) {
                add_faces(item, depth - 1, vertices, faces);
            }
            return;
        }
        Face& face = faces.emplace_back();
        for (const Json& indices : list) {
            admit(indices);
            Ring& ring = face.emplace_back();
            for (const Json& index : indices) {
                ring.push_back(item_at(vertices, index, "vertices"));
            }
        }
    }

    void admit(const Json& list) {
        if (!list.is_array()) {
            throw Error("\"boundaries\" is not nested as its geometry's type requires");
        }
        shared_.budget.spend(list.size());
    }

    const Json& objects_;
    Shared& shared_;
    std::optional<double> lod_;
    std::vector<Vec3> vertices_;
    std::set<const Json*> visited_;
};

}  // namespace

CityModel parse_cityjson(std::string_view text, std::optional<double> lod) {
    // Inside one document, a line that ends an object is never followed by one that begins another.
    const std::string_view all = trim(text);
    const std::size_t line_end = std::min(all.find('\n'), all.size());
    const bool is_sequence =
        trim(all.substr(0, line_end)).ends_with('}') && trim(all.substr(line_end)).starts_with('{');
    const std::vector<std::string_view> documents =
        is_sequence ? split(text, "\n") : std::vector{text};
    const Json root = parse_json(documents.front());
    if (optional_text_of(root, "type") != "CityJSON") {
        throw Error(R"("type" is not "CityJSON")");
    }
    CityModel model{.crs = optional_text_of(member(root, "metadata"), "referenceSystem")};
    Shared shared(root, text.size());
    Document(root, shared, lod).add_buildings_to(model);
    for (std::size_t line = 1; line < documents.size(); ++line) {
        about(concat("line ", line + 1),
              [&] { Document(parse_json(documents[line]), shared, lod).add_buildings_to(model); });
    }
    return model;
}

}  // namespace cesium_terrain
