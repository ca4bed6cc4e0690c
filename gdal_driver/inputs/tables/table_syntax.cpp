#include "gdal_driver/inputs/tables/table_syntax.hpp"

#include <cpl_vsi.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "core/base/error.hpp"

namespace cesium_terrain {
namespace {

/// If GDAL is to choose among the first line's separators, it allows for each.
class TableScan {
public:
    explicit TableScan(const TableStart& start) : first_line_(start.line), line_(start.line) {
        if (start.separator) {
            separators_.assign(*start.separator == ' ' ? 0 : 1, *start.separator);
        }
    }

    void take(char letter) {
        if (letter == '\0') {
            throw Error("line ", line_, " has a NUL byte; remove it, or save the table as UTF-8");
        }
        if (letter == '"') {
            take_quote();
        } else if (quoted_since_ == 0) {
            take_unquoted(letter);
        } else if (follows_space_ && has_separator() && (letter == '\n' || separates(letter))) {
            // Only some versions of GDAL take that for a quoted cell.
            throw Error("line ", quoted_since_, " has a space before a cell's opening quote");
        }
        line_ += letter == '\r' || (letter == '\n' && last_ != '\r') ? 1 : 0;
        last_ = letter;
    }

    void finish() const {
        if (quoted_since_ != 0) {
            throw Error("line ", quoted_since_, " opens a quote that is never closed");
        }
    }

private:
    using Counts = std::array<int, 4>;

    bool has_separator() const { return first_counts_ != Counts{}; }

    bool separates(char letter) const {
        const std::size_t kind = separators_.find(letter);
        return kind < separators_.size() && (is_first_line_ || first_counts_[kind] > 0);
    }

    void take_quote() {
        if (quoted_since_ == 0 && last_ != '"') {
            if (has_text_) {
                throw Error("line ", line_, " has a quote inside a cell; put the whole cell in ",
                            "quotes, and write that one twice");
            }
            follows_space_ = last_ == ' ';
        }
        quoted_since_ = quoted_since_ == 0 ? line_ : 0;
        note_text();
    }

    void take_unquoted(char letter) {
        if (letter == '\n' || letter == '\r') {
            if (std::exchange(is_first_line_, false)) {
                first_counts_ = counts_;
            }
            counts_ = {};
            has_text_ = false;
        } else if (separates(letter)) {
            ++counts_[separators_.find(letter)];
            has_text_ = false;
        } else if (letter == ' ') {
            has_text_ = has_text_ && has_separator();  // Spaces may be the separator.
        } else {
            note_text();
        }
    }

    void note_text() {
        const auto is_past = [](int count, int first) { return first == 0 || count > first; };
        if (!std::exchange(has_text_, true) && has_separator() &&
            std::equal(counts_.begin(), counts_.end(), first_counts_.begin(), is_past)) {
            throw Error("line ", line_, " has more cells than line ", first_line_,
                        "; a header must ",
                        "name each column, and a cell with the separator in it needs quotes");
        }
    }

    std::string separators_ = ",;\t|";
    std::int64_t first_line_;
    std::int64_t line_;
    std::int64_t quoted_since_ = 0;  ///< The line of the open quote, if there is one.
    bool follows_space_ = false;     ///< That quote does.
    char last_ = '\0';
    bool has_text_ = false;  ///< The cell has.
    Counts counts_{};        ///< Of each separator in the row so far.
    bool is_first_line_ = true;
    Counts first_counts_{};
};

}  // namespace

void check_table_syntax(const std::string& path, const TableStart& start) {
    const std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)> file(VSIFOpenL(path.c_str(), "rb"),
                                                                &VSIFCloseL);
    about(path, [&] {
        TableScan scan(start);
        if (file) {
            VSIFSeekL(file.get(), start.offset, SEEK_SET);
        }
        std::string text(1 << 16, ' ');
        for (bool is_first = true; file && !text.empty(); is_first = false) {
            text.resize(VSIFReadL(text.data(), 1, text.size(), file.get()));
            const int skipped = is_first && text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
            std::for_each(text.begin() + skipped, text.end(),
                          [&scan](char letter) { scan.take(letter); });
        }
        scan.finish();
    });
}

}  // namespace cesium_terrain
