#include "core/city/building_batch.hpp"

namespace cesium_terrain {

Building* BuildingBatch::end_building() {
    const auto faces = std::uint32_t(face_starts_.size() - 1);
    if (faces == building_starts_.back()) {
        return nullptr;
    }
    building_starts_.push_back(faces);
    return &buildings_.emplace_back();
}

std::span<Vec3> BuildingBatch::corners_of(std::size_t building) {
    return {corners_.data() + first_corner(building), corners_.data() + first_corner(building + 1)};
}

Box BuildingBatch::box_of(std::size_t building) const {
    Box box;
    for (std::uint32_t i = first_corner(building); i < first_corner(building + 1); ++i) {
        box.add(corners_[i]);
    }
    return box;
}

void BuildingBatch::get_faces(std::size_t building, std::vector<Face>& faces) const {
    std::uint32_t next_face = building_starts_[building];
    faces.resize(building_starts_[building + 1] - next_face);
    for (Face& face : faces) {
        std::uint32_t next_ring = face_starts_[next_face++];
        face.resize(face_starts_[next_face] - next_ring);
        for (Ring& ring : face) {
            ring.assign(corners_.begin() + ring_starts_[next_ring],
                        corners_.begin() + ring_starts_[next_ring + 1]);
            ++next_ring;
        }
    }
}

}  // namespace cesium_terrain
