#include "gdal_driver/sampling/point_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <istream>
#include <ostream>
#include <utility>

#include "core/error.hpp"

namespace cesium_terrain {

const std::vector<std::string> x_column_names = {"lon", "longitude", "lng",  "long",   "lon_deg",
                                                 "x",   "easting",   "east", "xcoord", "point_x"};
const std::vector<std::string> y_column_names = {"lat",      "latitude", "lat_deg", "y",
                                                 "northing", "north",    "ycoord",  "point_y"};

namespace {

constexpr std::size_t batch_size = std::size_t{1} << 20;

/// The columns of a line. A comma separates them unless it is a decimal mark, as in "7,4 43,7".
std::vector<std::string_view> columns_of(std::string_view line) {
    constexpr std::string_view any_separator = " \t;,\"";
    if (line.find('.') != std::string_view::npos) {
        return split(line, any_separator);
    }
    auto columns = split(line, " \t;\"");
    const auto ends_in_comma = [](std::string_view c) {
        return c.starts_with(',') || c.ends_with(',');
    };
    if (columns.size() > 1 && std::none_of(columns.begin(), columns.end(), ends_in_comma)) {
        return columns;
    }
    columns = split(line, any_separator);
    if (columns.size() > 2 && parse_number(columns[2])) {
        throw Error("its commas could be decimal marks or separators; use decimal points");
    }
    return columns;
}

bool is_header(const std::vector<std::string_view>& columns) {
    const auto among = [](std::string_view column, const std::vector<std::string>& names) {
        return std::find(names.begin(), names.end(), lower_case(column)) != names.end();
    };
    return columns.size() >= 2 && among(columns[0], x_column_names) &&
           among(columns[1], y_column_names);
}

void add_point(std::string_view line, const Draper& draper, Vertices& points) {
    const auto columns = columns_of(line);
    if (columns.empty() || columns.front().starts_with('#')) {
        return;
    }
    const auto x = parse_number_with_any_decimal_mark(columns[0]);
    const auto y =
        columns.size() > 1 ? parse_number_with_any_decimal_mark(columns[1]) : std::nullopt;
    if (x && y) {
        draper.check_range(*x, *y);
        points.add(*x, *y);
    } else if (!is_header(columns)) {
        throw Error("expected a longitude and a latitude; for a table, name its file instead");
    }
}

void write_heights(const std::vector<double>& heights_m, std::ostream& out) {
    std::string text;
    for (const double height_m : heights_m) {
        std::array<char, 32> digits{};
        text.append(digits.data(),
                    std::to_chars(digits.data(), digits.data() + digits.size(), height_m).ptr);
        text += '\n';
    }
    if (!(out << text << std::flush)) {
        throw Error("standard output cannot be written");
    }
}

}  // namespace

void sample_lines(const Draper& draper, std::istream& in, std::ostream& out) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    Vertices points;
    std::string line;
    for (std::size_t number = 1; std::getline(in, line); ++number) {
        line.erase(0, line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        try {
            for (const std::string_view part : split(line, "\r")) {
                add_point(part, draper, points);
            }
        } catch (const Error& error) {
            write_heights(draper.heights_m(std::move(points)), out);
            throw Error("standard input, line ", number, ", \"", trim(line).substr(0, 80),
                        "\": ", error.what());
        }
        if (points.x.size() == batch_size || in.rdbuf()->in_avail() <= 0) {
            write_heights(draper.heights_m(std::exchange(points, {})), out);
        }
    }
    write_heights(draper.heights_m(std::move(points)), out);
}

}  // namespace cesium_terrain
