#include "gdal_driver/scene/citygml.hpp"

#include <cpl_minixml.h>

#include <cmath>
#include <set>
#include <unordered_map>
#include <utility>

#include "gdal_driver/errors.hpp"

namespace cesium_terrain {
namespace {

using Node = CPLXMLNode;

constexpr int deepest_nesting = 200;

std::string_view name_of(const Node& node) {
    return node.pszValue;
}

std::string_view text_in(const Node& node, const char* path = nullptr) {
    return trim(CPLGetXMLValue(&node, path, ""));
}

template <class Visit>
void for_each_child(const Node& node, Visit&& visit) {
    for (const Node* child = node.psChild; child != nullptr; child = child->psNext) {
        if (child->eType == CXT_Element) {
            visit(*child);
        }
    }
}

/// Goes down from `node`, but not below an element for which `visit` returns false.
template <class Visit>
void descend(const Node& node, Visit&& visit, int depth = 0) {
    if (depth > deepest_nesting) {
        throw Error("the XML is nested more than ", deepest_nesting, " deep");
    }
    for_each_child(node, [&](const Node& child) {
        if (visit(child)) {
            descend(child, visit, depth + 1);
        }
    });
}

Ring parse_ring(const Node& boundary) {
    Ring ring;
    descend(boundary, [&](const Node& node) {
        if (name_of(node) != "posList" && name_of(node) != "pos" &&
            name_of(node) != "coordinates") {
            return true;
        }
        const std::size_t dimensions = text_in(node, "srsDimension") == "2" ? 2 : 3;
        const std::vector<std::string_view> words = split(text_in(node), " \t\r\n,");
        for (std::size_t i = 0; i < words.size(); ++i) {
            const auto number = parse_number(words[i]);
            if (!number || words.size() % dimensions != 0) {
                throw Error("a ring's coordinates are not groups of ", dimensions, " numbers");
            }
            (i % dimensions == 0 ? ring.emplace_back(0) : ring.back())[int(i % dimensions)] =
                *number;
        }
        return false;
    });
    return ring;
}

class Reader {
public:
    Reader(const Node& root, std::size_t file_bytes, std::optional<double> lod)
        : lod_(lod), budget_(file_bytes) {
        descend(root, [this](const Node& node) {
            if (const std::string_view id = text_in(node, "id"); !id.empty()) {
                by_id_.emplace(id, &node);
            }
            model_.crs = model_.crs.empty() ? text_in(node, "srsName") : model_.crs;
            return true;
        });
        descend(root, [this](const Node& node) {
            if (name_of(node) == "Building") {
                add_building(node);
            }
            return name_of(node) != "Building";
        });
    }

    CityModel take() { return std::move(model_); }

private:
    void add_building(const Node& node) {
        CityModel::Object& building = model_.buildings.emplace_back();
        building.attributes[CityModel::id_attribute] = text_in(node, "id");
        followed_.clear();
        building.faces = gather(node).faces;
    }

    void add_attributes(const Node& object) {
        static const std::set<std::string_view> codes = {"class",    "function", "usage",
                                                         "roofType", "name",     "stringAttribute"};
        for_each_child(object, [&](const Node& child) {
            const bool is_generic = name_of(child).ends_with("Attribute");
            const std::string_view name = is_generic ? text_in(child, "name") : name_of(child);
            const std::string_view value = is_generic ? text_in(child, "value") : text_in(child);
            if (!value.empty()) {
                model_.buildings.back().attributes.emplace(name, value);
            }
            if (codes.contains(name_of(child))) {
                model_.text_attributes.emplace(name);
            }
        });
    }

    /// The body of an object and its parts. The last building gets those of their attributes that
    /// it lacks.
    Body gather(const Node& object) {
        add_attributes(object);
        static const std::set<std::string_view> indoors = {
            "Room", "BuildingRoom", "IntBuildingInstallation", "Storey", "BuildingUnit"};
        Body parts;
        std::multimap<double, const Node*> geometries;
        descend(object, [&](const Node& node) {
            const std::string_view name = name_of(node);
            const auto lod =
                name.starts_with("lod") ? parse_number(name.substr(3, 1)) : std::nullopt;
            const bool has_surfaces = name.ends_with("Solid") || name.ends_with("Surface") ||
                                      name.ends_with("Geometry") || name.ends_with("FootPrint") ||
                                      name.ends_with("RoofEdge") ||
                                      name.ends_with("ImplicitRepresentation");
            if (name == "BuildingPart") {
                parts.add(gather(node));
            } else if (lod && has_surfaces) {
                geometries.emplace(*lod, &node);
            }
            return name != "BuildingPart" && !lod && !indoors.contains(name);
        });
        std::optional<double> best;
        for (const auto& [lod, geometry] : geometries) {
            best = is_better_lod(lod, best, lod_) ? lod : best;
        }
        Body own{.lod = best.value_or(0)};
        for (const auto& [lod, geometry] : geometries) {
            if (lod == best && (lod >= 1 || own.faces.empty())) {  // One outline is enough.
                add_polygons(*geometry, own.faces, 0);
            }
        }
        return with_parts(std::move(own), std::move(parts), lod_);
    }

    /// A polygon that both a solid and a wall surface name is added once.
    void add_polygons(const Node& node, std::vector<Face>& faces, int depth) {
        if (depth > deepest_nesting || !followed_.insert(&node).second) {
            return;
        }
        budget_.spend(1);
        const std::string_view name = name_of(node);
        if (name == "ImplicitGeometry") {
            add_instance(node, faces, depth);
        } else if (name == "Polygon" || name == "PolygonPatch" || name == "Triangle" ||
                   name == "Rectangle") {
            Face& face = faces.emplace_back();
            for_each_child(node, [&](const Node& boundary) {
                if (Ring ring = parse_ring(boundary); !ring.empty()) {
                    budget_.spend(ring.size());
                    face.push_back(std::move(ring));
                }
            });
        } else if (const std::string_view link = text_in(node, "href"); !link.empty()) {
            const auto target = link.starts_with('#') ? by_id_.find(link.substr(1)) : by_id_.end();
            if (target == by_id_.end()) {
                throw Error("the xlink \"", link, "\" names nothing in this file");
            }
            add_polygons(*target->second, faces, depth + 1);
        } else {
            for_each_child(node, [&](const Node& child) { add_polygons(child, faces, depth + 1); });
        }
    }

    /// One whose template is a file of its own, in some other format, has no polygons.
    void add_instance(const Node& instance, std::vector<Face>& faces, int depth) {
        const std::size_t first = faces.size();
        auto followed_outside = std::exchange(followed_, {&instance});
        std::vector<double> matrix;
        Ring anchor;
        for_each_child(instance, [&](const Node& child) {
            if (name_of(child).starts_with("relative")) {
                add_polygons(child, faces, depth + 1);
            } else if (name_of(child) == "referencePoint") {
                anchor = parse_ring(child);
            }
        });
        for (const std::string_view word :
             split(text_in(instance, "transformationMatrix"), " \t\r\n")) {
            matrix.push_back(parse_number(word).value_or(NAN));
        }
        followed_ = std::move(followed_outside);
        if (anchor.size() != 1) {
            throw Error("an ImplicitGeometry needs one referencePoint");
        }
        const std::vector<double> unmoved = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1};
        place_instance(std::span(faces).subspan(first), matrix.empty() ? unmoved : matrix,
                       anchor.front());
    }

    std::optional<double> lod_;
    CornerBudget budget_;
    std::unordered_map<std::string_view, const Node*> by_id_;
    std::set<const Node*> followed_;
    CityModel model_;
};

}  // namespace

CityModel parse_citygml(const std::string& text, std::optional<double> lod) {
    const ErrorTrap trap;
    const CPLXMLTreeCloser tree(CPLParseXMLString(text.c_str()));
    trap.check(tree != nullptr);
    CPLStripXMLNamespace(tree.get(), nullptr, TRUE);
    const Node document{.eType = CXT_Element, .psChild = tree.get()};
    return Reader(document, text.size(), lod).take();
}

}  // namespace cesium_terrain
