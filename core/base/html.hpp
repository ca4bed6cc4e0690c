// Text and numbers for a web page.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cesium_terrain {

/// Any bytes as text that is safe between tags and within quotes.
std::string escape_html(std::string_view text);

/// With so many decimals, and with commas between the thousands.
std::string readable(double number, int decimals = 0);

/// The cells are HTML already. The first `text_columns` are set to the left, and the rest to the
/// right.
std::string html_table(const std::vector<std::string>& head,
                       const std::vector<std::vector<std::string>>& rows, int text_columns = 1);

}  // namespace cesium_terrain
