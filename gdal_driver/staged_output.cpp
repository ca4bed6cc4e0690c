#include "gdal_driver/staged_output.hpp"

#include <random>
#include <set>

#include "gdal_driver/datasets.hpp"
#include "gdal_driver/errors.hpp"
#include "gdal_driver/files.hpp"

namespace cesium_terrain {

namespace {

namespace fs = std::filesystem;

/// Adds the files that the VRTs among them read, at any depth.
std::set<std::string> with_sources(std::set<std::string> files) {
    const ErrorTrap what_fails_has_no_sources;
    for (std::vector<std::string> to_open(files.begin(), files.end()); !to_open.empty();) {
        const std::string name = std::move(to_open.back());
        to_open.pop_back();
        const GDALDatasetUniquePtr mosaic(
            lower_case(name).ends_with(".vrt") ? GDALDataset::Open(name.c_str()) : nullptr);
        for (const std::string& file : mosaic ? files_of(*mosaic) : std::vector<std::string>()) {
            if (files.insert(absolute_path(file)).second) {
                to_open.push_back(absolute_path(file));
            }
        }
    }
    return files;
}

}  // namespace

StagedOutput::StagedOutput(std::string path, bool overwrite, const std::vector<std::string>& inputs)
    : path_(std::move(path)), overwrite_(overwrite), inputs_(inputs) {
    refuse_to_replace(path_, overwrite_, inputs_);
    if (is_virtual(path_)) {
        return;
    }
    const fs::path stage = fs::path(folder_of(path_)) / concat(".partial-", std::random_device()());
    std::error_code error;
    if (!fs::create_directory(stage, error)) {
        throw Error(path_, ": cannot be written: ", error.message());
    }
    stage_ = stage;
}

StagedOutput::~StagedOutput() {
    std::error_code ignored;
    fs::remove_all(stage_, ignored);
}

void refuse_to_replace(const std::string& path, bool overwrite,
                       const std::vector<std::string>& inputs) {
    if (path.starts_with("/vsistdout") || !exists(path)) {
        return;
    }
    for (const std::string& input : with_sources({inputs.begin(), inputs.end()})) {
        if (std::error_code ignored; input == path || fs::equivalent(input, path, ignored)) {
            throw Error(path, ": is an input too; choose another name for the output");
        }
    }
    if (is_folder(path)) {
        throw Error(path, ": is a folder; name the file to write");
    }
    if (!overwrite) {
        throw Error(path, ": exists; give --overwrite to replace it");
    }
}

std::string StagedOutput::working_path() const {
    return stage_.empty() ? path_ : (stage_ / fs::path(path_).filename()).string();
}

void StagedOutput::commit() const {
    if (stage_.empty()) {
        return;
    }
    const fs::path folder = stage_.parent_path();
    const std::vector<std::string> names = list_folder(stage_.string());
    for (const std::string& name : names) {
        if (!name.ends_with(".aux.xml")) {
            refuse_to_replace((folder / name).string(), overwrite_, inputs_);
        }
    }
    // Old side files would describe the old pixels or features.
    for (const char* suffix : {".aux.xml", ".ovr", ".msk"}) {
        fs::remove(path_ + suffix);
    }
    if (lower_case(path_).ends_with(".shp")) {
        for (const char* extension : {"prj", "cpg", "qix", "sbn", "sbx"}) {
            fs::remove(fs::path(path_).replace_extension(extension));
        }
    }
    for (const std::string& name : names) {
        fs::rename(stage_ / name, folder / name);
    }
}

}  // namespace cesium_terrain
