#include "gdal_driver/staged_output.hpp"

#include <random>

#include "core/error.hpp"
#include "gdal_driver/files.hpp"

namespace cesium_terrain {

namespace fs = std::filesystem;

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
    for (const std::string& input : inputs) {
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
