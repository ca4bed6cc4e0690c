#include "gdal_driver/drivers/vrt/stored_grids.hpp"

#include <cstring>

#include <cmath>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <set>

#include "core/base/error.hpp"
#include "core/base/native_path.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

constexpr const char* vrt_signature = "<VRTDataset";

/// A VRT that this process has opened or built.
struct NotedVrt {
    std::string name;                 ///< A path or the XML itself; if it was built, its source.
    std::optional<StoredGrid> built;  ///< The grid that it was built on.
    std::set<std::string> opened;     ///< The sources that it has opened already.
};

struct Notes {
    std::mutex mutex;  ///< Also guards each VRT's `opened`.
    std::vector<std::shared_ptr<NotedVrt>> vrts;
};

Notes& notes() {
    static Notes all;
    return all;
}

void note(NotedVrt vrt) {
    constexpr std::size_t most_vrts = 1024;
    const std::lock_guard lock(notes().mutex);
    auto& vrts = notes().vrts;
    std::erase_if(vrts, [&](const auto& other) { return other->name == vrt.name; });
    if (vrts.size() == most_vrts) {
        vrts.erase(vrts.begin());
    }
    vrts.push_back(std::make_shared<NotedVrt>(std::move(vrt)));
}

std::string real_path(const std::string& name) {
    std::error_code failure;
    const std::string path =
        path_text(std::filesystem::weakly_canonical(native_path(name), failure));
    return failure ? name : path;
}

/// The same text for every way to write one source.
std::string key_of(const OpenRequest& source) {
    std::set<std::string> options;
    for (const std::string& option : source.options) {
        if (const std::string name = option_name(option); name != "overview_level") {
            options.insert(concat(name, '=', option_value(option)));
        }
    }
    return concat(real_path(source.name), '\n',
                  join(std::vector(options.begin(), options.end()), "\n"));
}

double number_in(const CPLXMLNode& node, const char* path) {
    return CPLAtof(CPLGetXMLValue(&node, path, "0"));
}

/// `element` is a source of a band, or the options of a warp.
StoredGrid grid_in(CPLXMLNode& element, const OpenRequest& source) {
    StoredGrid grid;
    for (const std::string& option : source.options) {
        if (option_name(option) == "overview_level" && lower_case(option_value(option)) != "none") {
            grid.overview = int(CPLAtof(option_value(option).c_str()));
        }
    }
    if (const int width = int(number_in(element, "SourceProperties.RasterXSize")); width > 0) {
        grid.size = {width, int(number_in(element, "SourceProperties.RasterYSize"))};
    }
    grid.window_end = {number_in(element, "SrcRect.xOff") + number_in(element, "SrcRect.xSize"),
                       number_in(element, "SrcRect.yOff") + number_in(element, "SrcRect.ySize")};
    const CPLXMLNode* transform = CPLSearchXMLNode(&element, "SrcGeoTransform");
    if (const auto numbers = split(CPLGetXMLValue(transform, "", ""), ","); numbers.size() == 6) {
        std::transform(
            numbers.begin(), numbers.end(), grid.transform.emplace().begin(),
            [](std::string_view number) { return parse_number(trim(number)).value_or(0); });
    }
    return grid;
}

/// The source that `element` names, if it names one. `folder` is the VRT's.
std::optional<OpenRequest> source_in(CPLXMLNode& element, const std::string& folder) {
    const CPLXMLNode* file = CPLGetXMLNode(&element, "SourceFilename");
    file = file != nullptr ? file : CPLGetXMLNode(&element, "SourceDataset");
    if (file == nullptr) {
        return std::nullopt;
    }
    OpenRequest source{CPLGetXMLValue(file, "", "")};
    if (number_in(*file, "relativeToVRT") != 0) {
        source.name = CPLProjectRelativeFilename(folder.c_str(), source.name.c_str());
    }
    const CPLXMLNode* options = CPLGetXMLNode(&element, "OpenOptions");
    for (const CPLXMLNode* option = options != nullptr ? options->psChild : nullptr;
         option != nullptr; option = option->psNext) {
        source.options.push_back(
            concat(CPLGetXMLValue(option, "key", ""), '=', CPLGetXMLValue(option, "", "")));
    }
    return source;
}

void collect_grids(CPLXMLNode* first, const std::string& folder, const std::string& key,
                   std::vector<StoredGrid>& grids) {
    for (CPLXMLNode* node = first; node != nullptr; node = node->psNext) {
        if (node->eType != CXT_Element) {
            continue;
        }
        if (const auto source = source_in(*node, folder); !source) {
            collect_grids(node->psChild, folder, key, grids);
        } else if (key_of(*source) == key) {
            grids.push_back(grid_in(*node, *source));
        }
    }
}

std::vector<StoredGrid> grids_in(const NotedVrt& vrt, const std::string& key) {
    if (vrt.built) {
        return std::vector<StoredGrid>(vrt.name == key ? 1 : 0, *vrt.built);
    }
    const ErrorTrap the_vrt_may_have_gone;
    const bool is_text = vrt.name.find(vrt_signature) != std::string::npos;
    CPLXMLTreeCloser tree(is_text ? CPLParseXMLString(vrt.name.c_str())
                                  : CPLParseXMLFile(vrt.name.c_str()));
    std::vector<StoredGrid> grids;
    collect_grids(tree.get(), is_text ? "" : folder_of(real_path(vrt.name)), key, grids);
    return grids;
}

}  // namespace

bool StoredGrid::fits(GDALDataset& dataset) const {
    GDALRasterBand* band = dataset.GetRasterBand(1);
    band = overview < 0 ? band : band->GetOverview(overview);
    if (band == nullptr) {
        return false;
    }
    const std::array own_size{band->GetXSize(), band->GetYSize()};
    if (transform) {
        GeoTransform own{};
        GDALGetGeoTransform(&dataset, own.data());
        const double step = own[1] * dataset.GetRasterXSize() / own_size[0];
        const auto& stored = *transform;
        return std::hypot(stored[0] - own[0], stored[3] - own[3]) < 1e-3 * std::abs(step) &&
               std::abs(stored[1] / step - 1) < 1e-9;
    }
    return size ? *size == own_size
                : window_end[0] <= own_size[0] + 1 && window_end[1] <= own_size[1] + 1;
}

void note_if_vrt(const GDALOpenInfo& file) {
    if (std::strstr(file.pszFilename, vrt_signature) != nullptr) {
        note({file.pszFilename});
    } else if (file.nHeaderBytes > 0 && std::strstr(reinterpret_cast<const char*>(file.pabyHeader),
                                                    vrt_signature) != nullptr) {
        note({absolute_path(file.pszFilename)});
    }
}

void note_new_vrt(const OpenRequest& source, GDALDataset& dataset) {
    note({key_of(source),
          StoredGrid{.size = std::array{dataset.GetRasterXSize(), dataset.GetRasterYSize()}}});
}

std::vector<StoredGrid> stored_grids_of(const OpenRequest& source) {
    const std::string key = key_of(source);
    std::unique_lock lock(notes().mutex);
    const auto vrts = notes().vrts;
    lock.unlock();

    // A VRT opens each source once, unless it has so many that GDAL must close some. So a VRT
    // that has yet to open this one is taken to be the one that asks.
    std::vector<StoredGrid> of_waiting;
    std::vector<StoredGrid> of_others;
    for (const auto& vrt : vrts) {
        if (const std::vector<StoredGrid> grids = grids_in(*vrt, key); !grids.empty()) {
            const std::lock_guard marking(notes().mutex);
            auto& list = vrt->opened.insert(key).second ? of_waiting : of_others;
            list.insert(list.end(), grids.begin(), grids.end());
        }
    }
    return of_waiting.empty() ? of_others : of_waiting;
}

}  // namespace cesium_terrain
