#include "gdal_driver/host/staged_output.hpp"

#include <cerrno>
#include <cmath>
#include <cstdio>
#include <fstream>
#include <random>
#include <set>

#include "core/base/native_path.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"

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

/// Whether the path is a pipe or a device, which must be written to and never replaced.
bool is_stream(const std::string& path) {
    std::error_code absent;
    return fs::is_other(native_path(path), absent) || path == "/dev/stdout" ||
           path.starts_with("/dev/fd/");
}

/// netCDF only reads virtual files. Like the other libraries that cannot, it checks its own writes.
bool writes_virtual_files(GDALDriver& driver) {
    return driver.GetMetadataItem(GDAL_DCAP_VIRTUALIO) != nullptr &&
           !EQUAL(driver.GetDescription(), "netCDF");
}

/// Newer GDALs seek in every file that they write, which a pipe does not allow.
bool copy_to_stream(const fs::path& from, const std::string& to) {
    std::ifstream in(from, std::ios::binary);
    std::ofstream out(native_path(to), std::ios::binary);
    if (in.peek() != EOF) {
        out << in.rdbuf();
    }
    return in.is_open() && in.peek() == EOF && out.flush().good();
}

void copy_out(const fs::path& from, const std::string& to) {
    if (fs::is_directory(from)) {
        for (const std::string& name : list_folder(path_text(from))) {
            copy_out(from / native_path(name), join_path(to, name));
        }
        return;
    }
    const ErrorTrap trap;
    errno = 0;
    const bool is_copied = is_stream(to) ? copy_to_stream(from, to)
                                         : CPLCopyFile(to.c_str(), path_text(from).c_str()) == 0;
    if (!is_copied || trap.failed()) {
        throw Error(to, ": cannot be written: ", trap.cause(VSIStrerror(errno != 0 ? errno : EIO)));
    }
}

}  // namespace

StagedOutput::StagedOutput(std::string path, GDALDriver& driver, bool overwrite,
                           const std::vector<std::string>& inputs)
    : StagedOutput(std::move(path), writes_virtual_files(driver) ? Writer::gdal : Writer::program,
                   overwrite, inputs) {
    if (EQUAL(driver.GetDescription(), "CSV") && !lower_case(path_).ends_with(".csv")) {
        working_name_ += ".csv";  // The driver would make a folder of any other name.
    }
}

StagedOutput::StagedOutput(std::string path, Writer writer, bool overwrite,
                           const std::vector<std::string>& inputs)
    : path_(std::move(path)), overwrite_(overwrite), inputs_(inputs) {
    refuse_to_replace(path_, overwrite_, inputs_);
    if (path_.starts_with("/vsistdout")) {
        std::clearerr(stdout);
        return;
    }
    is_copied_ = is_virtual(path_) || is_stream(path_);
    working_name_ = path_text(native_path(path_).filename());
    const fs::path stage =
        (is_copied_ ? fs::temp_directory_path() : native_path(folder_of(path_))) /
        concat(".partial-", std::random_device()());
    working_folder_ =
        writer == Writer::gdal ? watch_.emplace(path_text(stage)).path() : path_text(stage);
    if (std::error_code error; !fs::create_directory(stage, error)) {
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
        if (std::error_code ignored;
            input == path || fs::equivalent(native_path(input), native_path(path), ignored)) {
            throw Error(path, ": is an input too; choose another name for the output");
        }
    }
    if (is_folder(path)) {
        throw Error(path, ": is a folder; name the file to write");
    }
    if (!overwrite) {
        throw Error(path, ": exists; give `OVERWRITE` to replace it");
    }
}

void StagedOutput::write(const std::function<void(const std::string&)>& work,
                         const Progress& progress) {
    try {
        work(stage_.empty() ? path_ : join_path(working_folder_, working_name_));
    } catch (const Error& error) {
        check();  // A failed write is the cause of whatever the driver says then.
        std::string message = error.what();
        if (const std::size_t at = message.find(working_folder_);
            !stage_.empty() && at != std::string::npos) {
            message.replace(at, working_folder_.size(), folder_of(path_));
        }
        throw Error(message);
    }
    check();
    progress.report(1);
    if (!stage_.empty()) {
        commit();
    }
}

void StagedOutput::check() const {
    if (stage_.empty() && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
        throw Error("standard output cannot be written");
    }
    if (watch_ && watch_->error_number() != 0) {
        throw Error(path_, ": cannot be written",
                    is_copied_ ? " by way of " + path_text(stage_.parent_path()) : "", ": ",
                    VSIStrerror(watch_->error_number()));
    }
}

void StagedOutput::require_room(double bytes) const {
    std::error_code unknown;
    if (const auto free_bytes = double(fs::space(stage_, unknown).available);
        !unknown && free_bytes < bytes) {
        throw Error(path_, ": needs ", std::ceil(bytes / 1e6), " MB, but the disk has ",
                    std::floor(free_bytes / 1e6), " MB free");
    }
}

std::string StagedOutput::place_of(const std::string& name) const {
    return name == working_name_ ? path_ : join_path(folder_of(path_), name);
}

void StagedOutput::commit() const {
    if (is_stream(path_)) {
        return copy_out(stage_ / native_path(working_name_), path_);
    }
    const std::vector<std::string> names = list_folder(path_text(stage_));
    for (const std::string& name : names) {
        if (!name.ends_with(".aux.xml")) {
            refuse_to_replace(place_of(name), overwrite_, inputs_);
        }
    }
    // Old side files would describe the old pixels or features.
    std::vector<std::string> stale = {path_ + ".aux.xml", path_ + ".ovr", path_ + ".msk"};
    if (lower_case(path_).ends_with(".shp")) {
        for (const char* extension : {"prj", "cpg", "qix", "sbn", "sbx"}) {
            stale.push_back(path_text(native_path(path_).replace_extension(extension)));
        }
    }
    for (const std::string& file : stale) {
        if (exists(file)) {
            remove_file(file);
        }
    }
    for (const std::string& name : names) {
        if (is_copied_) {
            copy_out(stage_ / native_path(name), place_of(name));
        } else {
            move_file(path_text(stage_ / native_path(name)), place_of(name));
        }
    }
}

}  // namespace cesium_terrain
