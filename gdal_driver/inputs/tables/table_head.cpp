#include "gdal_driver/inputs/tables/table_head.hpp"

#include <algorithm>
#include <array>

#include "core/base/text.hpp"

namespace cesium_terrain {
namespace {

constexpr std::size_t most_lines = 200;
constexpr std::string_view separators = ",;\t|";
constexpr std::string_view separators_and_space = ",;\t| ";
constexpr std::string_view between_words = ",;\t| \"";

using Cells = std::vector<std::string_view>;

bool is_number(std::string_view cell) {
    return parse_number_with_any_decimal_mark(cell).has_value();
}

/// Excel's way to name the separator. A spreadsheet that saves the line again may pad it.
std::optional<char> declared_in(std::string_view line) {
    constexpr std::string_view key = "sep=";
    line.remove_prefix(line.starts_with('"') ? 1 : 0);
    if (line.size() <= key.size() || lower_case(line.substr(0, key.size())) != key) {
        return std::nullopt;
    }
    const std::string_view value = line.substr(key.size());
    if (value.starts_with("\\t")) {
        return '\t';
    }
    return split(value.substr(1), between_words).empty() ? std::optional(value[0]) : std::nullopt;
}

/// Whether it begins with two coordinates, or has two numbers in cells of their own.
bool is_row(std::string_view line) {
    const Cells words = split(line, between_words);
    const auto has_two_numbers = [line](char separator) {
        const Cells cells = cells_of(line, separator);
        return std::ranges::count_if(cells, is_number) >= 2;
    };
    return words.size() >= 2 && !is_comment(line) &&
           ((may_be_coordinate(words[0]) && may_be_coordinate(words[1])) ||
            std::ranges::any_of(separators, has_two_numbers));
}

/// Any sentence has words with spaces between, so such a header needs a row that bears it out.
bool bears_out(std::string_view line, const TableHead::Header& header) {
    const Cells cells = cells_of(line, ' ');
    return cells.size() == header.cell_count
               ? may_be_coordinate(cells[header.x]) && may_be_coordinate(cells[header.y])
               : std::max(header.x, header.y) == 1 && is_row(line);
}

}  // namespace

CoordinateNames::CoordinateNames(const std::string& given_x, const std::string& given_y)
    : x{"lon", "longitude", "lng", "long", "lon_deg", "x", "easting", "east", "xcoord", "point_x"},
      y{"lat", "latitude", "lat_deg", "y", "northing", "north", "ycoord", "point_y"} {
    if (!given_x.empty()) {
        x = {given_x};
    }
    if (!given_y.empty()) {
        y = {given_y};
    }
}

bool is_missing(std::string_view cell) {
    constexpr auto words = std::to_array<std::string_view>(
        {"",     "na",     "n/a",  "#n/a", "#na", "n.a.",    "n.a",    "<na>", "nan", "-nan",
         "null", "(null)", "none", "nil",  "\\n", "missing", "nodata", "n.d.", "#nv", "#n/d",
         "-",    "--",     "---",  "–",    "—",   ".",       "..",     "?"});
    return std::ranges::find(words, lower_case(trim(cell))) != words.end();
}

bool may_be_coordinate(std::string_view cell) {
    return is_number(cell) || is_missing(cell);
}

bool is_comment(std::string_view line) {
    line = trim(line);
    return line.starts_with('#') && !is_missing(line.substr(0, line.find_first_of(between_words)));
}

std::vector<std::string_view> cells_of(std::string_view line, char separator) {
    Cells cells;
    bool is_quoted = false;
    for (std::size_t begin = 0, end = 0; end <= line.size(); ++end) {
        if (end < line.size() && (is_quoted || line[end] != separator)) {
            is_quoted = is_quoted != (line[end] == '"');
            continue;
        }
        const std::string_view cell = trim(line.substr(begin, end - begin));
        if (cell.size() >= 2 && cell.starts_with('"') && cell.ends_with('"')) {
            cells.push_back(trim(cell.substr(1, cell.size() - 2)));
        } else if (!cell.empty() || separator != ' ') {
            cells.push_back(cell);
        }
        begin = end + 1;
    }
    return cells;
}

std::optional<std::size_t> find_cell(const Cells& cells, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        for (std::size_t i = 0; i < cells.size(); ++i) {
            if (lower_case(cells[i]) == lower_case(name)) {
                return i;
            }
        }
    }
    return std::nullopt;
}

bool TableHead::take(std::string_view line) {
    lines_.emplace_back(line);
    if (const auto declared = header_ ? std::nullopt : declared_in(line)) {
        declared_ = declared;
    } else if (const auto header = header_in(line)) {
        header_ = header;  // An earlier one was a title that lists the columns.
    } else if (!trim(line).empty()) {
        if (header_ && (header_->separator != ' ' || bears_out(line, *header_))) {
            return true;
        }
        header_.reset();
        has_row_ = is_row(line);
    }
    return has_row_ || lines_.size() == most_lines;
}

std::optional<char> TableHead::separator() const {
    if (header_ || declared_ || !begins_with_row()) {
        return header_ ? header_->separator : declared_;
    }
    for (const char separator : {';', '\t'}) {
        const Cells cells = cells_of(lines_.back(), separator);
        if (cells.size() >= 2 && may_be_coordinate(cells[0]) && may_be_coordinate(cells[1])) {
            return separator;
        }
    }
    return std::nullopt;
}

std::size_t TableHead::first_line() const {
    if (header_) {
        return header_->line;
    }
    const auto is_above = [this](std::string_view line) {
        return trim(line).empty() || declared_in(line) || (has_row_ && is_title(line));
    };
    return std::ranges::find_if_not(lines_, is_above) - lines_.begin();
}

std::optional<TableHead::Header> TableHead::header_in(std::string_view line) const {
    if (is_comment(line)) {  // As NumPy writes a header.
        line.remove_prefix(line.find('#') + 1);
    }
    const auto is_wkt = [](std::string_view cell) {
        return lower_case(cell) == "wkt" || lower_case(cell).starts_with("_wkt");
    };
    // A file that was saved again may keep a "sep=" line that no longer holds.
    for (const char separator : concat(declared_.value_or(','), separators_and_space)) {
        const Cells cells = cells_of(line, separator);
        const auto x = find_cell(cells, names_.x);
        const auto y = find_cell(cells, names_.y);
        if ((x && y) || (separator != ' ' && std::ranges::any_of(cells, is_wkt))) {
            return Header{.line = lines_.size() - 1,
                          .separator = separator,
                          .cell_count = cells.size(),
                          .x = x.value_or(0),
                          .y = y.value_or(0),
                          .has_coordinates = x && y};
        }
    }
    return std::nullopt;
}

/// A title is text in the first cell alone, which cannot be a header for the row below it.
bool TableHead::is_title(std::string_view line) const {
    if (is_comment(line)) {
        return true;
    }
    const Cells words = split(line, concat(between_words, "_()[]/:"));
    if (words.empty() || is_missing(words[0]) || words[0].find_first_of("+-.0123456789") == 0 ||
        std::ranges::count(line, '"') % 2 != 0 ||
        (find_cell(words, CoordinateNames().x) && find_cell(words, CoordinateNames().y))) {
        return false;
    }
    const std::string& row = lines_.back();
    const auto fills_a_later_cell = [&](char separator) {
        const Cells cells = cells_of(line, separator);
        return row.find(separator) != std::string::npos &&
               std::any_of(cells.begin() + 1, cells.end(), [](auto cell) { return !cell.empty(); });
    };
    const Cells between_spaces = cells_of(row, ' ');
    const bool may_name_cells = between_spaces.size() == words.size() && words.size() >= 2 &&
                                may_be_coordinate(between_spaces[0]);
    return !may_name_cells && std::ranges::none_of(separators, fills_a_later_cell);
}

}  // namespace cesium_terrain
