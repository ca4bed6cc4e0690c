// Where a table begins, below the titles, comments and "sep=" lines that people save above it.
// Files and standard input go by the same rules.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cesium_terrain {

/// The names that the columns of a table's coordinates may have, the least ambiguous first.
struct CoordinateNames {
    /// A name that the user gave takes the place of the usual ones.
    explicit CoordinateNames(const std::string& given_x = "", const std::string& given_y = "");

    std::vector<std::string> x;
    std::vector<std::string> y;
};

/// Whether the cell is empty, or says "no value" as R, pandas, spreadsheets and databases do.
bool is_missing(std::string_view cell);

/// Whether the cell is a number or a missing one.
bool may_be_coordinate(std::string_view cell);

bool is_comment(std::string_view line);

/// The cells of one line, without spaces and quotes around them. A run of spaces is one separator.
std::vector<std::string_view> cells_of(std::string_view line, char separator);

/// The index of the cell that has the earliest of `names`, in any letter case.
std::optional<std::size_t> find_cell(const std::vector<std::string_view>& cells,
                                     const std::vector<std::string>& names);

/// The lines of a table down to its first row.
class TableHead {
public:
    /// A line that names the coordinates, or a column of WKT.
    struct Header {
        std::size_t line = 0;  ///< Counted from 0.
        char separator = ',';
        std::size_t cell_count = 0;
        std::size_t x = 0;
        std::size_t y = 0;
        bool has_coordinates = true;
    };

    explicit TableHead(CoordinateNames names) : names_(std::move(names)) {}

    /// Takes the next line. Returns whether the search has ended, at a row or after too many lines.
    bool take(std::string_view line);

    const std::vector<std::string>& lines() const { return lines_; }
    const std::optional<Header>& header() const { return header_; }

    /// From the header, a line such as "sep=;", or a first row with decimal commas.
    std::optional<char> separator() const;

    /// The line of the header. Without one, it is the first that is not plainly a title, since that
    /// may be a header whose names are unknown.
    std::size_t first_line() const;

    /// Whether that line is a row of numbers.
    bool begins_with_row() const { return has_row_ && first_line() + 1 == lines_.size(); }

private:
    std::optional<Header> header_in(std::string_view line) const;
    bool is_title(std::string_view line) const;

    CoordinateNames names_;
    std::vector<std::string> lines_;
    std::optional<Header> header_;
    std::optional<char> declared_;
    bool has_row_ = false;  ///< The last line is one.
};

}  // namespace cesium_terrain
