#include "gdal_driver/host/datasets.hpp"

#include <gdal_utils.h>

#include "core/stores/url.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"

namespace cesium_terrain {
namespace {

bool writes(GDALDriver& driver, const char* capability) {
    const auto has = [&driver](const char* item) {
        return driver.GetMetadataItem(item) != nullptr;
    };
    return has(capability) && (has(GDAL_DCAP_CREATE) ||
                               (EQUAL(capability, GDAL_DCAP_RASTER) && has(GDAL_DCAP_CREATECOPY)));
}

/// GDAL opens a zipped Shapefile by its own name only if that ends in .shp.zip.
std::string vector_name(const std::string& name) {
    const std::string lowered = lower_case(name);
    if (!lowered.ends_with(".zip") || lowered.ends_with(".shp.zip") || is_virtual(name) ||
        is_url(name)) {
        return name;
    }
    const std::vector<std::string> entries = list_folder("/vsizip/" + name);
    const auto is_shapefile = [](const std::string& entry) {
        return lower_case(entry).ends_with(".shp");
    };
    return std::ranges::any_of(entries, is_shapefile) ? "/vsizip/" + name : name;
}

}  // namespace

CPLStringList to_string_list(const std::vector<std::string>& items) {
    CPLStringList list;
    for (const std::string& item : items) {
        list.AddString(item.c_str());
    }
    return list;
}

std::vector<std::string> to_vector(const CPLStringList& list) {
    return {list.List(), list.List() + list.size()};
}

std::vector<std::string> files_of(GDALDataset& dataset) {
    return to_vector(CPLStringList(dataset.GetFileList()));
}

std::optional<std::string> without_prefix(std::string_view name, std::string_view driver) {
    if (lower_case(name.substr(0, driver.size() + 1)) != lower_case(driver) + ':') {
        return std::nullopt;
    }
    name.remove_prefix(driver.size() + 1);
    const bool is_quoted = name.size() >= 2 && name.starts_with('"') && name.ends_with('"');
    return std::string(is_quoted ? name.substr(1, name.size() - 2) : name);
}

std::vector<std::string> field_names(const OGRFeatureDefn& fields) {
    std::vector<std::string> names(fields.GetFieldCount());
    for (int i = 0; i < fields.GetFieldCount(); ++i) {
        names[i] = fields.GetFieldDefn(i)->GetNameRef();
    }
    return names;
}

GDALDatasetUniquePtr open_as_it_is(const std::string& name, unsigned kind,
                                   const std::vector<std::string>& open_options) {
    const ErrorTrap trap;
    GDALDatasetUniquePtr dataset(
        GDALDataset::Open((kind == GDAL_OF_VECTOR ? vector_name(name) : name).c_str(),
                          kind | GDAL_OF_VERBOSE_ERROR | GDAL_OF_INTERNAL, nullptr,
                          to_string_list(open_options).List()));
    if (!dataset) {
        VSIStatBufL status;
        if (!is_url(name) && VSIStatL(name.c_str(), &status) == 0 && VSI_ISREG(status.st_mode) &&
            status.st_size == 0) {
            throw Error(name, ": is empty");
        }
        trap.check_memory();
        throw Error(trap.cause_in(name));
    }

    return dataset;
}

GDALDatasetUniquePtr translate(GDALDataset& source, const std::string& path,
                               const std::vector<std::string>& arguments, Progress progress) {
    const ErrorTrap trap(ErrorTrap::Warnings::pass_on);
    const std::unique_ptr<GDALTranslateOptions, decltype(&GDALTranslateOptionsFree)> options(
        GDALTranslateOptionsNew(to_string_list(arguments).List(), nullptr),
        &GDALTranslateOptionsFree);
    trap.check(options != nullptr);
    const GDALProgressFunc tell = [](double done, const char* /*message*/, void* data) {
        return int(static_cast<Progress*>(data)->allows(done));
    };
    GDALTranslateOptionsSetProgress(options.get(), tell, &progress);
    GDALDatasetUniquePtr result(
        GDALDataset::FromHandle(GDALTranslate(path.c_str(), &source, options.get(), nullptr)));
    trap.check(result != nullptr);
    return result;
}

GDALDriver& output_driver(const std::string& path, const std::string& format,
                          const char* capability) {
    GDALDriverManager& drivers = *GetGDALDriverManager();
    if (!format.empty()) {
        GDALDriver* driver = drivers.GetDriverByName(format.c_str());
        if (driver == nullptr || !writes(*driver, capability)) {
            throw Error('"', format, "\" is not a format that this GDAL can write such data in");
        }
        return *driver;
    }
    const std::string lower_path = lower_case(path);
    if (lower_path.ends_with(".json") && EQUAL(capability, GDAL_DCAP_VECTOR)) {
        return output_driver(path, "GeoJSON", capability);
    }
    if (lower_path.ends_with(".tsv") && EQUAL(capability, GDAL_DCAP_VECTOR)) {
        return output_driver(path, "CSV", capability);
    }
    for (int i = 0; i < drivers.GetDriverCount(); ++i) {
        GDALDriver& driver = *drivers.GetDriver(i);
        const char* extensions = driver.GetMetadataItem(GDAL_DMD_EXTENSIONS);
        for (const std::string_view extension :
             split(extensions != nullptr ? extensions : "", " ")) {
            if (lower_path.ends_with(concat('.', extension)) && writes(driver, capability)) {
                return driver;
            }
        }
    }
    throw Error(path, ": the name does not tell the format; add an extension or give `FORMAT`");
}

GDALDatasetUniquePtr memory_raster(std::span<const Grid<std::uint8_t>> bands) {
    const ErrorTrap trap;
    const int width = bands.front().width();
    const int height = bands.front().height();
    GDALDatasetUniquePtr dataset(GetGDALDriverManager()->GetDriverByName("MEM")->Create(
        "", width, height, int(bands.size()), GDT_Byte, nullptr));
    trap.check(dataset != nullptr);
    for (int i = 0; i < std::ssize(bands); ++i) {
        GDALRasterBand& band = *dataset->GetRasterBand(i + 1);
        band.SetColorInterpretation(bands.size() >= 3 ? GDALColorInterp(GCI_RedBand + i)
                                                      : GCI_GrayIndex);
        trap.check(band.RasterIO(GF_Write, 0, 0, width, height,
                                 const_cast<std::uint8_t*>(bands[i].data()), width, height,
                                 GDT_Byte, 0, 0, nullptr) == CE_None);
    }
    return dataset;
}

LayerName LayerName::of(const std::string& name) {
    const std::size_t colon = name.rfind(':');
    if (colon == std::string::npos || colon < 2 || is_url(name) || is_virtual(name) ||
        exists(name) || !exists(name.substr(0, colon))) {
        return {name, ""};
    }
    return {name.substr(0, colon), name.substr(colon + 1)};
}

bool is_raster(const std::string& name) {
    const ErrorTrap opening_it_will_tell;
    const auto opens_as = [&](unsigned kind) {
        return GDALIdentifyDriverEx(name.c_str(), kind, nullptr, nullptr) != nullptr;
    };
    return !is_url(name) && !name.starts_with("/vsigzip/") && opens_as(GDAL_OF_RASTER) &&
           !opens_as(GDAL_OF_VECTOR);
}

std::string layer_names(const std::vector<OGRLayer*>& layers) {
    std::vector<std::string> names(layers.size());
    std::ranges::transform(layers, names.begin(), [](OGRLayer* layer) { return layer->GetName(); });
    return join(names, ", ");
}

std::vector<OGRLayer*> chosen_layers(GDALDataset& dataset, const std::string& name) {
    std::vector<OGRLayer*> all;
    std::vector<OGRLayer*> chosen;
    for (OGRLayer* layer : dataset.GetLayers()) {
        all.push_back(layer);
        if (name.empty() || lower_case(name) == lower_case(layer->GetName())) {
            chosen.push_back(layer);
        }
    }
    if (all.empty()) {
        throw Error("has no vector layer");
    }
    if (chosen.empty()) {
        throw Error("has no layer \"", name, "\", only ", layer_names(all));
    }
    return chosen;
}

OGRFeatureUniquePtr first_feature(OGRLayer& layer) {
    OGRFeatureUniquePtr feature(layer.GetNextFeature());
    layer.ResetReading();
    return feature;
}

bool takes_condition(OGRLayer& layer, const std::string& where) {
    const ErrorTrap trap;
    const bool is_taken = layer.SetAttributeFilter(where.c_str()) == OGRERR_NONE;
    if (is_taken) {
        first_feature(layer);  // A database only looks at a condition when it is read.
    }
    layer.SetAttributeFilter(nullptr);
    return is_taken && !trap.failed();
}

int find_field(const OGRFeatureDefn& fields, const std::vector<std::string>& names) {
    for (const std::string& name : names) {
        for (int i = 0; i < fields.GetFieldCount(); ++i) {
            if (lower_case(trim(fields.GetFieldDefn(i)->GetNameRef())) == lower_case(name)) {
                return i;
            }
        }
    }
    return -1;
}

int find_field_by_words(const OGRFeatureDefn& fields, const std::string& name) {
    if (name.find('_') == std::string::npos) {
        return find_field(fields, {name});
    }
    std::vector<std::string> spellings(3, name);
    std::ranges::replace(spellings[1], '_', ' ');
    std::ranges::replace(spellings[2], '_', '-');
    return find_field(fields, spellings);
}

}  // namespace cesium_terrain
