#include "gdal_driver/inputs/tables/tables.hpp"

#include <cpl_csv.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "core/base/native_path.hpp"
#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/inputs/tables/table_syntax.hpp"

namespace cesium_terrain {
namespace {

using File = std::unique_ptr<VSILFILE, decltype(&VSIFCloseL)>;

std::string with_extension(const std::string& path, const char* extension) {
    return path_text(native_path(path).replace_extension(extension));
}

/// Gives the file's first lines to `head`, and returns where each of them begins.
std::vector<std::size_t> read_head(VSILFILE* file, TableHead& head) {
    std::string text(1 << 18, ' ');
    text.resize(VSIFReadL(text.data(), 1, text.size(), file));
    std::vector<std::size_t> offsets = {text.starts_with("\xEF\xBB\xBF") ? 3U : 0U};
    for (bool has_ended = false; !has_ended && offsets.back() < text.size();) {
        const std::size_t begin = offsets.back();
        const std::size_t end = std::min(text.find_first_of("\r\n", begin), text.size());
        has_ended = head.take(std::string_view(text).substr(begin, end - begin));
        offsets.push_back(end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1));
    }
    return offsets;
}

/// Copies the rest of a table with commas between its cells, and the side files that GDAL reads.
void copy_with_commas(const std::string& path, VSILFILE* rest, char separator,
                      const std::string& copy_path) {
    const File copy(VSIFOpenL(copy_path.c_str(), "wb"), &VSIFCloseL);
    std::size_t header_size = 0;
    for (std::size_t number = 0; char** const parsed = CSVReadParseLine2L(rest, separator);
         ++number) {
        std::vector<std::string> cells = to_vector(CPLStringList(parsed));
        if (separator == ' ') {
            std::erase(cells, "");
            header_size = number == 0 ? cells.size() : header_size;
            if (cells.size() > header_size) {
                throw Error(path, ": row ", number, " has more cells than the header, which must ",
                            "name each column; a cell with a space in it needs quotes");
            }
        }
        for (std::string& cell : cells) {
            cell = take_text(CPLEscapeString(cell.c_str(), -1, CPLES_CSV));
        }
        const std::string row = join(cells, ",") + '\n';
        if (VSIFWriteL(row.data(), 1, row.size(), copy.get()) != row.size()) {
            throw std::bad_alloc();
        }
    }
    for (const char* extension : {"csvt", "prj"}) {
        if (const auto side_file = read_file(with_extension(path, extension), 1 << 20)) {
            write_file(with_extension(copy_path, extension), *side_file);
        }
    }
}

}  // namespace

bool is_table(const std::string& name) {
    const std::string lowered = lower_case(name);
    const bool is_gzipped = name.starts_with("/vsigzip/");
    const auto has = [&](const char* extension) {
        return lowered.ends_with(concat(extension, is_gzipped ? ".gz" : ""));
    };
    return lowered.starts_with("csv:") || has(".csv") || has(".tsv") || has(".psv");
}

GDALDatasetUniquePtr open_table(const std::string& name, const CoordinateNames& names,
                                std::vector<std::string> open_options) {
    const std::string path = without_prefix(name, "CSV").value_or(name);
    const ErrorTrap opening_gives_the_reason;
    const File file(is_folder(path) ? nullptr : VSIFOpenL(path.c_str(), "rb"), &VSIFCloseL);
    TableHead head(names);
    const auto offsets = file ? read_head(file.get(), head) : std::vector<std::size_t>();
    const std::size_t first = head.first_line();
    if (first == head.lines().size()) {
        return open_as_it_is(name, GDAL_OF_VECTOR, open_options);
    }
    // GDAL would take a header with a number in it, such as a year, for a row.
    open_options.emplace_back(head.begins_with_row() ? "HEADERS=NO" : "HEADERS=YES");

    const std::string& line = head.lines()[first];
    const std::size_t indent =
        head.header() && is_comment(line) && line.find_first_of(",;\t|") != line.find('#') + 1
            ? line.find_first_not_of("# ")
            : 0;
    const char guess = CSVDetectSeperator(line.c_str());
    const char separator = head.separator().value_or(guess);
    const bool is_plain = first == 0 && indent == 0 &&
                          (!head.separator() || separator == ',' ||
                           (separator == guess && separator != ' ' && separator != '|'));
    const TableStart start{offsets[first] + indent, std::int64_t(first) + 1,
                           is_plain ? std::nullopt : std::optional(separator)};
    check_table_syntax(path, start);
    if (is_plain) {
        return open_as_it_is(name, GDAL_OF_VECTOR, open_options);
    }

    // GDAL reads a table from its first byte and, before 3.8, cannot be told the separator. The
    // copy for it lasts while it is open, and has the file's name since the layer takes that.
    const std::string folder = concat("/vsimem/table-", static_cast<const void*>(&head));
    const std::unique_ptr<const char, decltype(&VSIRmdirRecursive)> remover(folder.c_str(),
                                                                            &VSIRmdirRecursive);
    const std::string copy = join_path(folder, with_extension(CPLGetFilename(path.c_str()), "csv"));
    make_folders(folder);
    VSIFSeekL(file.get(), start.offset, SEEK_SET);
    copy_with_commas(path, file.get(), separator, copy);
    return about(name, [&] { return open_as_it_is(copy, GDAL_OF_VECTOR, open_options); });
}

GDALDatasetUniquePtr open_dataset(const std::string& name, unsigned kind,
                                  const std::vector<std::string>& open_options) {
    if (is_table(name) && kind == GDAL_OF_VECTOR) {
        return open_table(name, CoordinateNames(), open_options);
    }
    if (is_table(name)) {
        check_table_syntax(name);
    }
    return open_as_it_is(name, kind, open_options);
}

std::shared_ptr<GDALDataset> open_raster(const std::string& name,
                                         const std::vector<std::string>& options) {
    std::shared_ptr<GDALDataset> dataset = open_dataset(name, GDAL_OF_RASTER, options);
    if (dataset->GetRasterCount() == 0) {
        throw Error(name, ": has no band; name one of its subdatasets");
    }
    return dataset;
}

}  // namespace cesium_terrain
