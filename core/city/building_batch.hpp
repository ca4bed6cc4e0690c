// Some consecutive buildings with their faces, in a few flat arrays. It is a thread's unit of
// work.
#pragma once

#include <span>
#include <vector>

#include "core/city/building.hpp"

namespace cesium_terrain {

class BuildingBatch {
public:
    bool is_full() const { return buildings_.size() >= 2048 || corners_.size() >= 32768; }

    // A building is added from its corners up.
    void add_corner(const Vec3& corner) { corners_.push_back(corner); }
    void end_ring() { ring_starts_.push_back(std::uint32_t(corners_.size())); }
    void end_face() { face_starts_.push_back(std::uint32_t(ring_starts_.size() - 1)); }
    /// Null if no face has ended since the last building.
    Building* end_building();

    std::span<Building> buildings() { return buildings_; }
    std::span<const Building> buildings() const { return buildings_; }
    std::span<Vec3> corners() { return corners_; }
    std::span<Vec3> corners_of(std::size_t building);
    Box box_of(std::size_t building) const;

    /// Copies them into `faces`, whose memory is used again.
    void get_faces(std::size_t building, std::vector<Face>& faces) const;

private:
    std::uint32_t first_corner(std::size_t building) const {
        return ring_starts_[face_starts_[building_starts_[building]]];
    }

    std::vector<Building> buildings_;
    std::vector<Vec3> corners_;
    // Each indexes the one above it, and has one more entry for the end of the last.
    std::vector<std::uint32_t> ring_starts_{0};
    std::vector<std::uint32_t> face_starts_{0};
    std::vector<std::uint32_t> building_starts_{0};
};

}  // namespace cesium_terrain
