// Rows without a header begin with x and y, unless they begin with an id: "1 7.01 46.99" can be
// read both ways. Such a row makes a table ambiguous, until a row comes that can only be "x y z".
#pragma once

#include <string_view>

namespace cesium_terrain {

class IdColumnCheck {
public:
    explicit IdColumnCheck(bool in_degrees) : in_degrees_(in_degrees) {}

    /// Takes a row's first three cells. Throws if the first can only be an id.
    void take(std::string_view first, std::string_view second, std::string_view third);

    bool is_ambiguous() const { return is_suspected_ && !is_ruled_out_; }
    bool is_ruled_out() const { return is_ruled_out_; }
    void refuse_if_ambiguous() const;

private:
    bool in_degrees_;
    bool is_suspected_ = false;
    bool is_ruled_out_ = false;
};

}  // namespace cesium_terrain
