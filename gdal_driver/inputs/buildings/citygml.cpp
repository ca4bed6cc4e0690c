#include "gdal_driver/inputs/buildings/citygml.hpp"

#include <cpl_minixml.h>

#include <unordered_map>

#include "core/city/height_text.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/length_unit.hpp"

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

/// The metres in a unit such as "ft", "urn:adv:uom:m" or "urn:ogc:def:uom:EPSG::9002". Nothing for
/// one that is no length, such as "m2" or "m/s".
std::optional<double> metres_in_uom(std::string_view uom) {
    const auto pieces = split(uom, uom.starts_with("http") ? ":#/" : ":#");
    const std::string name(pieces.empty() ? "" : pieces.back());
    static const std::map<std::string, double> epsg_units = {
        {"9001", 1}, {"9002", metres_per_foot}, {"9003", 1200.0 / 3937}};
    if (const auto unit = epsg_units.find(name); unit != epsg_units.end()) {
        return unit->second;
    }
    return metres_per_unit(name);
}

/// Doors and windows count, since a model may have them at a finer level than its walls.
bool is_fitting(std::string_view name) {
    static const std::set<std::string_view> fittings = {
        "BuildingInstallation", "BridgeInstallation", "Door", "DoorSurface", "Window",
        "WindowSurface"};
    return fittings.contains(name);
}

/// A wall, a slab or a pier that is a volume of its own.
bool is_element(std::string_view name) {
    return name == "BuildingConstructiveElement" || name == "BridgeConstructiveElement" ||
           name == "BridgeConstructionElement";
}

class CityGmlReader {
public:
    CityGmlReader(const Node& root, std::size_t file_bytes, std::optional<double> lod,
                  double unit_m)
        : lod_(lod), unit_m_(unit_m), budget_(file_bytes) {
        descend(root, [this](const Node& node) {
            if (const std::string_view id = text_in(node, "id"); !id.empty()) {
                by_id_.emplace(id, &node);
            }
            model_.crs = model_.crs.empty() ? text_in(node, "srsName") : model_.crs;
            return true;
        });
        descend(root, [this](const Node& node) {
            if (is_construction(name_of(node))) {
                add_building(node);
                return false;
            }
            note_other_object(model_, name_of(node));
            return true;
        });
    }

    CityModel take() { return std::move(model_); }

private:
    void add_building(const Node& node) {
        CityModel::Object& building = model_.buildings.emplace_back();
        building.attributes[CityModel::id_attribute] = text_in(node, "id");
        followed_.clear();
        add_attributes(node);
        finish_construction(model_, name_of(node), gather(node, 0));
    }

    /// The element's text. A length that names its unit is converted.
    std::string value_of(const Node* node) const {
        const std::string_view text = node != nullptr ? text_in(*node) : "";
        const auto own_m = text.empty() ? std::nullopt : metres_in_uom(text_in(*node, "uom"));
        const auto number = own_m && *own_m != unit_m_ ? parse_number(text) : std::nullopt;
        return own_m && number ? concat(*number * *own_m / unit_m_) : std::string(text);
    }

    /// The last building gets those of the object's attributes that it lacks.
    void add_attributes(const Node& object) {
        static const std::set<std::string_view> codes = {
            "class", "function",        "usage",           "roofType",
            "name",  "stringAttribute", "StringAttribute", "CodeAttribute"};
        const auto add = [this](const Node& node) {
            const bool is_generic = name_of(node).ends_with("Attribute");
            const std::string_view name = is_generic ? text_in(node, "name") : name_of(node);
            const std::string value = value_of(is_generic ? CPLGetXMLNode(&node, "value") : &node);
            if (!value.empty()) {
                model_.buildings.back().attributes.emplace(name, value);
            }
            if (codes.contains(name_of(node))) {
                model_.text_attributes.emplace(name);
            }
        };
        for_each_child(object, [&](const Node& child) {
            if (!name_of(child).starts_with("genericAttribute")) {
                add(child);
                return;
            }
            // Version 3 wraps each generic attribute, and any version may gather them in sets.
            descend(child, [&](const Node& node) {
                if (name_of(node).ends_with("Attribute") && name_of(node) != "genericAttribute") {
                    add(node);
                }
                return true;
            });
        });
        add_height(object);
    }

    /// Version 3 lists heights between reference points in the place of measuredHeight. The
    /// greatest counts, of those from the ground if there are any.
    void add_height(const Node& object) {
        std::pair<bool, double> best(false, 0);
        for_each_child(object, [&](const Node& child) {
            const Node* height =
                name_of(child) == "height" ? CPLGetXMLNode(&child, "Height") : nullptr;
            if (height == nullptr) {
                return;
            }
            const bool is_from_ground =
                lower_case(text_in(*height, "lowReference")).find("ground") != std::string::npos;
            if (const auto value = parse_number(value_of(CPLGetXMLNode(height, "value")))) {
                best = std::max(best, {is_from_ground, *value});
            }
        });
        if (best.second > 0) {
            model_.buildings.back().attributes.emplace("measuredHeight", concat(best.second));
        }
    }

    /// The body of an object, with its parts and fittings.
    Body gather(const Node& object, int depth) {
        if (depth > deepest_nesting) {
            throw Error("the XML is nested more than ", deepest_nesting, " deep");
        }
        static const std::set<std::string_view> indoors = {
            "Room",       "BuildingRoom",         "IntBuildingInstallation",
            "Storey",     "BuildingUnit",         "BuildingFurniture",
            "BridgeRoom", "IntBridgeInstallation"};
        Body parts;
        Body fittings;
        std::multimap<double, const Node*> geometries;
        descend(object, [&](const Node& node) {
            const std::string_view name = name_of(node);
            const auto lod =
                name.starts_with("lod") ? parse_number(name.substr(3, 1)) : std::nullopt;
            const bool has_surfaces = name.ends_with("Solid") || name.ends_with("Surface") ||
                                      name.ends_with("Geometry") || name.ends_with("FootPrint") ||
                                      name.ends_with("RoofEdge") ||
                                      name.ends_with("ImplicitRepresentation");
            if (is_construction(name)) {
                add_attributes(node);
                parts.add(gather(node, depth + 1));
            } else if (is_element(name)) {
                parts.add(gather(node, depth + 1));
            } else if (is_fitting(name)) {
                Body fitting = gather(node, depth + 1);
                fittings.add(is_better_lod(fitting.lod, 0, lod_) ? std::move(fitting) : Body());
            } else if (lod && has_surfaces) {
                geometries.emplace(*lod, &node);
            } else {
                return !lod && !indoors.contains(name);
            }
            return false;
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
        return with_fittings(with_parts(std::move(own), std::move(parts), lod_),
                             std::move(fittings));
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
            const auto target = by_id_.find(link.substr(link.starts_with('#') ? 1 : 0));
            if (target == by_id_.end()) {
                ++model_.left_out["surfaces whose xlink names nothing in this file"];
            } else {
                add_polygons(*target->second, faces, depth + 1);
            }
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
    double unit_m_;
    CornerBudget budget_;
    std::unordered_map<std::string_view, const Node*> by_id_;
    std::set<const Node*> followed_;
    CityModel model_;
};

}  // namespace

CityModel parse_citygml(const std::string& text, std::optional<double> lod, double unit_m) {
    const ErrorTrap trap;
    const CPLXMLTreeCloser tree(CPLParseXMLString(text.c_str()));
    trap.check(tree != nullptr);
    CPLStripXMLNamespace(tree.get(), nullptr, TRUE);
    const Node document{.eType = CXT_Element, .psChild = tree.get()};
    return CityGmlReader(document, text.size(), lod, unit_m).take();
}

}  // namespace cesium_terrain
