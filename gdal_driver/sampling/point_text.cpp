#include "gdal_driver/sampling/point_text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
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

using Columns = std::vector<std::string_view>;

/// The filled columns of a line. A comma separates them unless it is a decimal mark, as in
/// "7,4 43,7".
Columns columns_of(std::string_view line) {
    const auto is_number = [](std::string_view column) {
        return !column.starts_with(',') && !column.ends_with(',') &&
               parse_number_with_any_decimal_mark(column);
    };
    if (Columns columns = split(line, " \t;\"");
        columns.size() > 1 && is_number(columns[0]) && is_number(columns[1])) {
        return columns;
    }
    Columns columns = split(line, " \t;,\"");
    const auto is_whole = [](std::string_view column) {
        return column.find('.') == std::string_view::npos && parse_number(column);
    };
    if (columns.size() > 2 && std::all_of(columns.begin(), columns.begin() + 3, is_whole)) {
        throw Error("its commas could be decimal marks or separators; use decimal points");
    }
    return columns;
}

/// Whether either of the first two cells is empty, as a spreadsheet saves a missing value.
bool lacks_a_coordinate(std::string_view line, const Columns& columns) {
    const auto before = [&](std::size_t column, std::string_view separators) {
        const char* const end =
            column < columns.size() ? columns[column].data() : line.data() + line.size();
        const char* const begin =
            column > 0 ? columns[column - 1].data() + columns[column - 1].size() : line.data();
        return std::count_if(begin, end,
                             [&](char c) { return separators.find(c) != std::string_view::npos; });
    };
    if (columns.empty() || before(0, ",;") > 0) {
        return before(0, ",;") > 0;
    }
    if (columns.size() > 1 && before(1, "\t") > 0 && before(0, "\t") + before(1, "\t") > 1) {
        throw Error("its tabs could stand for an empty cell; put one between the two numbers");
    }
    return before(1, ",;") > (columns.size() > 1 ? 1 : 0);
}

bool is_compass_point(std::string_view column) {
    return column.size() == 1 && std::string_view("NSEW").find(column[0]) != std::string_view::npos;
}

bool is_header(const Columns& columns) {
    const auto among = [](std::string_view column, const std::vector<std::string>& names) {
        return std::find(names.begin(), names.end(), lower_case(column)) != names.end();
    };
    return columns.size() >= 2 && among(columns[0], x_column_names) &&
           among(columns[1], y_column_names);
}

void add_point(std::string_view line, const Draper& draper, Vertices& points) {
    if (trim(line).starts_with('#')) {
        return;
    }
    const Columns columns = columns_of(line);
    if (lacks_a_coordinate(line, columns)) {
        if (is_header(columns)) {
            throw Error("the longitude and latitude must come first; for a table, name its file");
        }
        return points.add(NAN, NAN);
    }
    if (columns.empty()) {
        return;
    }
    const auto x = parse_number_with_any_decimal_mark(columns[0]);
    const auto y =
        columns.size() > 1 ? parse_number_with_any_decimal_mark(columns[1]) : std::nullopt;
    if (x && y && std::any_of(columns.begin(), columns.end(), is_compass_point)) {
        throw Error("write signed decimal degrees, without N, S, E or W");
    }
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
            for (std::string_view rest = line; !rest.empty();) {
                const std::size_t end = std::min(rest.find('\r'), rest.size());
                add_point(rest.substr(0, end), draper, points);
                rest.remove_prefix(std::min(end + 1, rest.size()));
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
