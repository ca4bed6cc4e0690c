#include "gdal_driver/jobs/sample/point_text.hpp"

#include <charconv>
#include <istream>
#include <ostream>

#include "core/base/error.hpp"
#include "gdal_driver/jobs/sample/ground_sampler.hpp"
#include "gdal_driver/jobs/sample/id_column_check.hpp"

namespace cesium_terrain {
namespace {

constexpr std::size_t batch_size = std::size_t{1} << 20;

using Columns = std::vector<std::string_view>;

/// The filled columns of a line. A comma separates them unless it is a decimal mark, as in
/// "7,4 43,7".
Columns columns_of(std::string_view line) {
    const auto is_coordinate = [](std::string_view column) {
        return !column.starts_with(',') && !column.ends_with(',') && may_be_coordinate(column);
    };
    if (Columns columns = split(line, " \t;\"");
        columns.size() > 1 && is_coordinate(columns[0]) && is_coordinate(columns[1])) {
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
    const CoordinateNames names;
    return columns.size() >= 2 && find_cell({columns[0]}, names.x) &&
           find_cell({columns[1]}, names.y);
}

/// The index that a name such as field_2 stands for, as in a file without a header.
std::optional<std::size_t> numbered_column(std::string_view name) {
    constexpr std::string_view prefix = "field_";
    const auto number =
        name.starts_with(prefix) ? parse_integer(name.substr(prefix.size())) : std::nullopt;
    return number > 0 ? std::optional<std::size_t>(*number - 1) : std::nullopt;
}

class LineSampler {
public:
    LineSampler(const GroundSampler& ground, const SampleRequest& request, std::ostream& out)
        : ground_(ground),
          request_(request),
          out_(out),
          head_(request.coordinate_names()),
          id_check_(ground.crs().IsGeographic() != 0) {}

    void take(std::string_view line, std::size_t number) {
        if (has_begun_) {
            add(line, number);
        } else if (!trim(line).empty()) {
            head_numbers_.push_back(number);
            if (head_.take(line)) {
                begin();
            }
        }
    }

    bool is_full() const { return points_.size() >= batch_size; }

    /// Throws if the rows so far may begin with an id, since no more can be waited for.
    void answer() {
        about("standard input", [this] { id_check_.refuse_if_ambiguous(); });
        std::string text;
        for (const double height_m : ground_.heights_m(std::exchange(points_, {}))) {
            std::array<char, 32> digits{};
            text.append(digits.data(),
                        std::to_chars(digits.data(), digits.data() + digits.size(), height_m).ptr);
            text += '\n';
        }
        if (!(out_ << text << std::flush)) {
            throw Error("standard output cannot be written");
        }
    }

    void finish() {
        if (!has_begun_) {
            begin();
        }
        answer();
    }

private:
    /// Settles the columns, and takes the lines that were held back until then.
    void begin() {
        has_begun_ = true;
        const std::vector<std::string>& lines = head_.lines();
        std::size_t first = head_.first_line();
        if (head_.header() && head_.header()->has_coordinates) {
            header_ = head_.header();
            header_line_ = lines[first++];
        } else if (first < lines.size() &&
                   !(request_.x_column.empty() && request_.y_column.empty())) {
            header_ = numbered_columns(lines.back());
        }
        for (std::size_t i = first; i < lines.size(); ++i) {
            add(lines[i], head_numbers_[i]);
        }
    }

    TableHead::Header numbered_columns(std::string_view row) const {
        const auto x = numbered_column(request_.x_column);
        const auto y = numbered_column(request_.y_column);
        for (const char separator : {';', '\t', '|', ',', ' '}) {
            const Columns cells = cells_of(row, separator);
            if (x && y && std::max(*x, *y) < cells.size() && may_be_coordinate(cells[*x]) &&
                may_be_coordinate(cells[*y])) {
                return {.separator = separator, .cell_count = cells.size(), .x = *x, .y = *y};
            }
        }
        throw Error("standard input has no columns \"", request_.x_column, "\" and \"",
                    request_.y_column,
                    "\"; without a header, they are called field_1, field_2 and so on");
    }

    void add(std::string_view line, std::size_t number) {
        try {
            if (!header_ || !add_by_header(line)) {
                add_first_two(line);
            }
        } catch (const Error& error) {
            if (!id_check_.is_ambiguous()) {
                answer();
            }
            throw Error("standard input, line ", number, ", \"", trim(line).substr(0, 80),
                        "\": ", error.what());
        }
    }

    /// Returns false for a line that does not match the header, but may be read without it.
    bool add_by_header(std::string_view line) {
        const bool come_first = header_->x == 0 && header_->y == 1;
        Columns cells = cells_of(line, header_->separator);
        while (cells.size() > header_->cell_count && cells.back().empty()) {
            cells.pop_back();
        }
        if (cells.size() == header_->cell_count &&
            add_if_point(cells[header_->x], cells[header_->y])) {
            return true;
        }
        if (line == header_line_) {  // Files were joined.
            return true;
        }
        if (come_first || trim(line).empty() || is_comment(line)) {
            return false;
        }
        throw Error("expected ", header_->cell_count, " cells, with numbers in columns ",
                    header_->x + 1, " and ", header_->y + 1);
    }

    void add_first_two(std::string_view line) {
        if (is_comment(line)) {
            return;
        }
        const Columns columns = columns_of(line);
        if (lacks_a_coordinate(line, columns) || (columns.size() == 1 && is_missing(columns[0]))) {
            if (is_header(columns)) {
                throw Error("a header must come first, above every row");
            }
            return points_.push_back(Vec2(no_value));
        }
        if (columns.size() >= 2) {
            id_check_.take(columns[0], columns[1], columns.size() > 2 ? columns[2] : "");
            if (std::ranges::any_of(columns, is_compass_point)) {
                throw Error("write signed decimal degrees, without N, S, E or W");
            }
        }
        if (!columns.empty() && !(columns.size() >= 2 && add_if_point(columns[0], columns[1])) &&
            !is_header(columns)) {
            throw Error("expected a longitude and a latitude, or a header that names them; ",
                        "a title needs such a header below it, or a # before it");
        }
    }

    bool add_if_point(std::string_view x_text, std::string_view y_text) {
        const auto x = parse_number_with_any_decimal_mark(x_text);
        const auto y = parse_number_with_any_decimal_mark(y_text);
        if (x && y) {
            ground_.check_range({*x, *y});
            points_.emplace_back(*x, *y);
        } else if (may_be_coordinate(x_text) && may_be_coordinate(y_text)) {
            points_.emplace_back(no_value);
        } else {
            return false;
        }
        return true;
    }

    const GroundSampler& ground_;
    const SampleRequest& request_;
    std::ostream& out_;
    TableHead head_;
    std::vector<std::size_t> head_numbers_;
    bool has_begun_ = false;
    std::optional<TableHead::Header> header_;
    std::string header_line_;
    IdColumnCheck id_check_;
    LargeVector<Vec2> points_;
};

}  // namespace

void sample_lines(const TerrainInput& terrain, const SampleRequest& request, const Context& context,
                  std::istream& in, std::ostream& out) {
    constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
    const GroundSampler ground(terrain, request.crs, nullptr, context);
    LineSampler sampler(ground, request, out);
    std::string line;
    in.exceptions(std::ios::badbit);  // A failure would otherwise pass for the end.
    for (std::size_t number = 1; std::getline(in, line); ++number) {
        line.erase(0, line.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
        for (std::string_view rest = line; !rest.empty();) {
            const std::size_t end = std::min(rest.find('\r'), rest.size());
            sampler.take(rest.substr(0, end), number);
            rest.remove_prefix(std::min(end + 1, rest.size()));
        }
        if (sampler.is_full() || in.rdbuf()->in_avail() <= 0) {
            sampler.answer();
        }
    }
    sampler.finish();
}

}  // namespace cesium_terrain
