#include "core/base/html.hpp"

#include <cmath>
#include <iomanip>

#include "core/base/json.hpp"

namespace cesium_terrain {

std::string escape_html(std::string_view text) {
    std::string safe;
    for (const char letter : as_utf8(text)) {
        safe += std::string_view("<>&\"'").find(letter) != std::string_view::npos
                    ? concat("&#", int(letter), ';')
                    : std::string(1, letter);
    }
    return safe;
}

std::string readable(double number, int decimals) {
    std::string text = concat(std::fixed, std::setprecision(decimals), std::abs(number));
    for (auto at = std::min(text.find('.'), text.size()); at > 3; at -= 3) {
        text.insert(at - 3, ",");
    }
    return number < 0 && text.find_first_of("123456789") != std::string::npos ? "−" + text : text;
}

std::string html_table(const std::vector<std::string>& head,
                       const std::vector<std::vector<std::string>>& rows, int text_columns) {
    const auto row_of = [&](const char* tag, const std::vector<std::string>& cells) {
        std::string row = "<tr>";
        for (int column = 0; const std::string& cell : cells) {
            row += concat('<', tag, column++ < text_columns ? "" : " class=number", '>', cell, "</",
                          tag, '>');
        }
        return row + "</tr>\n";
    };
    std::string table =
        head.empty() ? "<table>" : "<table><thead>" + row_of("th", head) + "</thead>";
    for (const std::vector<std::string>& cells : rows) {
        table += row_of("td", cells);
    }
    return table + "</table>\n";
}

}  // namespace cesium_terrain
