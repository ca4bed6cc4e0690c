#include "gdal_driver/jobs/sample/id_column_check.hpp"

#include <algorithm>
#include <cmath>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

bool has_fraction(double value) {
    return value != std::floor(value);
}

}  // namespace

void IdColumnCheck::take(std::string_view first, std::string_view second, std::string_view third) {
    const auto id = is_ruled_out_ ? std::nullopt : parse_number_with_any_decimal_mark(first);
    if (!id) {
        return;
    }
    if (*id < 0 || has_fraction(*id)) {
        is_ruled_out_ = true;
        return;
    }
    const auto a = parse_number_with_any_decimal_mark(second);
    const auto b = parse_number_with_any_decimal_mark(third);
    if (!a || !b) {
        return;
    }
    // An id that is written as 1.0, a latitude before a longitude and a small northing are unusual,
    // so they are suspected only where the id alone is a whole number.
    constexpr double past_any_height_m = 12'000;
    const bool is_usual =
        parse_integer(first) && (in_degrees_ ? std::abs(*a) <= 180 && std::abs(*b) <= 90
                                             : std::abs(*b) > past_any_height_m);
    const bool is_possible = has_fraction(*a) && has_fraction(*b) &&
                             (!in_degrees_ || std::max(std::abs(*a), std::abs(*b)) <= 180);
    (is_usual || is_possible ? is_suspected_ : is_ruled_out_) = true;
    if (in_degrees_ && *id > 180) {
        refuse_if_ambiguous();
    }
}

void IdColumnCheck::refuse_if_ambiguous() const {
    if (is_ambiguous()) {
        throw Error("the first column could be an id or a coordinate; add a header such as ",
                    "id,lon,lat or lon,lat,z, or name the columns, as in `X_COLUMN=field_2` ",
                    "`Y_COLUMN=field_3`");
    }
}

}  // namespace cesium_terrain
