// What a check has found, by kind of problem, as text or as JSON.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "core/tiler/tile_draft.hpp"

namespace cesium_terrain {

enum class Problem {
    missing_root,
    missing_parent,
    listed_but_absent,
    present_but_unlisted,
    past_max_zoom,
    outside_grid,
    no_availability,
    wrong_child_mask,
    wrong_format,
    damaged,
    undeclared_gzip,
    wrong_sphere,
    wrong_horizon_point,
    crack,
    // Cesium copes with those below.
    unused_child_mask,
    small_crack,
    suspected_fill,
    gzip_needs_header,
};

struct Advice {
    std::string effect;
    std::string remedy;  ///< If it has a command, that is its end, after ": ".
};

class Report {
public:
    struct Case {
        std::string tile;  ///< z/x/y, as in its file's name.
        std::string detail;
        double size_m = 0;  ///< Of a crack.
    };

    /// The tileset's heights less those of a DEM's pixels.
    struct Accuracy {
        std::string dem;
        ErrorSums errors;
        double sum_m = 0;
        Vec2 worst_place{0};  ///< In degrees.
        std::int64_t pixels_off_tiles = 0;
    };
    std::optional<Accuracy> accuracy;

    /// Only the largest, or else the first, hundred cases of a problem are kept.
    void add(Problem problem, Case found);
    void count_tile() { ++tiles_; }

    /// Asks for advice on each problem that has been found since the last call.
    void advise(const std::function<Advice(Problem)>& advice_on);

    bool has_faults() const;
    std::string text() const;
    std::string json() const;

private:
    struct Finding {
        std::size_t count = 0;
        std::vector<Case> cases;
        Advice advice;
    };

    std::size_t tiles_ = 0;
    std::map<Problem, Finding> findings_;
};

}  // namespace cesium_terrain
