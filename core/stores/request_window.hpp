// Congestion control for the requests to one server.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>

namespace cesium_terrain {

/// How many requests may be under way at once. As in TCP Vegas, the number grows while replies
/// come as quickly as ever, and shrinks when they begin to queue.
class RequestWindow {
public:
    /// What any server is taken to bear. CesiumJS itself makes 18.
    static constexpr std::size_t least = 16;

    std::size_t size() const { return std::size_t(size_); }

    /// Notes a reply. `is_full` says whether other requests were waiting for room.
    void note_reply(double seconds, bool is_full) {
        quickest_s_ = std::min(quickest_s_, seconds);
        if (seconds > std::max(1.0, 20 * quickest_s_)) {
            note_trouble();
        } else if (seconds > 2.5 * quickest_s_) {
            size_ = std::max<double>(least, size_ - 0.25);
        } else if (is_full && !has_met_trouble_) {
            size_ += 1;
        }
    }

    /// After one request is denied or fails, the window stays at its least.
    void note_trouble() {
        has_met_trouble_ = true;
        size_ = least;
    }

private:
    double size_ = least;
    double quickest_s_ = std::numeric_limits<double>::infinity();
    bool has_met_trouble_ = false;
};

}  // namespace cesium_terrain
