#pragma once

#include <string_view>

namespace cesium_terrain {

/// Rows without a header begin with x and y, unless they begin with an id: "1 7.01 46.99" can be
/// read both ways. The doubt arises at such a row, and any row that can only be "x y z" settles it.
class IdDoubt {
public:
    explicit IdDoubt(bool in_degrees) : in_degrees_(in_degrees) {}

    /// Takes a row's first three cells. Throws if the first can only be an id.
    void take(std::string_view first, std::string_view second, std::string_view third);

    bool is_open() const { return is_raised_ && !is_settled_; }
    bool is_settled() const { return is_settled_; }

    /// Throws if the doubt is open.
    void check() const;

private:
    bool in_degrees_;
    bool is_raised_ = false;
    bool is_settled_ = false;
};

}  // namespace cesium_terrain
