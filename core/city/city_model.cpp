#include "core/city/city_model.hpp"

#include <glm/gtc/type_ptr.hpp>

#include <iterator>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// Whether, seen from above, the box around `upper` holds nearly all of that around `lower`.
bool stands_in_for(const Body& upper, const Body& lower) {
    const Box over = box_of(upper.faces);
    const Box under = box_of(lower.faces);
    const Vec3 shared =
        glm::max(glm::min(over.high, under.high) - glm::max(over.low, under.low), 0.0);
    return shared.x * shared.y >= 0.8 * under.size().x * under.size().y;
}

}  // namespace

bool is_better_lod(double candidate, std::optional<double> best, std::optional<double> wanted) {
    // Asking for 2 means any of 2.0 to 2.3.
    const double most =
        !wanted ? infinity : *wanted + (*wanted == std::floor(*wanted) ? 0.9 : 0.01);
    return !best || (*best > most ? candidate < *best : candidate > *best && candidate <= most);
}

void Body::add(Body other) {
    lod = other.faces.empty() ? lod : std::max(lod, other.lod);
    std::ranges::move(other.faces, std::back_inserter(faces));
}

Body with_parts(Body own, Body parts, std::optional<double> wanted_lod) {
    // A footprint adds nothing to parts.
    if (own.faces.empty() || (own.lod < 1 && !parts.faces.empty())) {
        return parts;
    }
    if (!parts.faces.empty() && std::floor(own.lod) != std::floor(parts.lod)) {
        const bool prefers_parts = is_better_lod(parts.lod, own.lod, wanted_lod);
        if (prefers_parts ? stands_in_for(parts, own) : stands_in_for(own, parts)) {
            return prefers_parts ? parts : own;
        }
    }
    own.add(std::move(parts));
    return own;
}

Body with_fittings(Body body, Body fittings) {
    if (body.lod < 1 && !body.faces.empty() && !fittings.faces.empty()) {
        return stands_in_for(fittings, body) ? fittings : body;
    }
    fittings.lod = body.faces.empty() ? fittings.lod : body.lod;
    body.add(std::move(fittings));
    return body;
}

bool is_construction(std::string_view type) {
    return type == "Building" || type == "BuildingPart" || type == "Bridge" ||
           type == "BridgePart" || type == "OtherConstruction";
}

void finish_construction(CityModel& model, std::string_view type, Body body) {
    CityModel::Object& building = model.buildings.back();
    building.attributes.emplace(CityModel::type_attribute, type);
    if (body.lod >= 1 || !type.starts_with("Bridge")) {
        building.faces = std::move(body.faces);
    }
}

void note_other_object(CityModel& model, std::string_view type) {
    if (type == "GenericCityObject" || type == "GenericOccupiedSpace") {
        ++model.left_out[concat("objects of the type ", type)];
    }
}

void CornerBudget::spend(std::size_t corners) {
    spent_ += corners;
    if (spent_ > limit_) {
        throw Error("its links and templates come to more than the limit of ", limit_, " corners");
    }
}

void place_instance(std::span<Face> faces, const std::vector<double>& matrix, const Vec3& anchor) {
    if (matrix.size() != 16 ||
        std::ranges::any_of(matrix, [](double value) { return std::isnan(value); })) {
        throw Error("a transformationMatrix must be 16 numbers");
    }
    const glm::dmat4 transform = glm::transpose(glm::make_mat4(matrix.data()));
    for_each_corner(
        faces, [&](Vec3& corner) { corner = Vec3(transform * glm::dvec4(corner, 1)) + anchor; });
}

}  // namespace cesium_terrain
