// Writes an output so that a failure or a cancelled run loses nothing.
#pragma once

#include <gdal_priv.h>

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "gdal_driver/host/gdal_context.hpp"
#include "gdal_driver/host/write_watch.hpp"

namespace cesium_terrain {

/// Throws if `path` is one of `inputs`, or exists without `overwrite`.
void refuse_to_replace(const std::string& path, bool overwrite,
                       const std::vector<std::string>& inputs);

/// An output that appears whole or not at all. It is written, side files and all, in a hidden
/// folder beside its place, and then moved there. For a virtual path, a pipe or a device, that
/// folder is among the temporary files, and is copied. Only /vsistdout/ is written directly.
class StagedOutput {
public:
    /// Throws as refuse_to_replace() does.
    StagedOutput(std::string path, GDALDriver& driver, bool overwrite,
                 const std::vector<std::string>& inputs);
    /// For a file that no driver writes, but GDAL's file functions do, or another program.
    enum class Writer { gdal, program };
    StagedOutput(std::string path, Writer writer, bool overwrite,
                 const std::vector<std::string>& inputs);
    ~StagedOutput();
    StagedOutput(const StagedOutput&) = delete;
    StagedOutput& operator=(const StagedOutput&) = delete;

    /// Has `work` write and close a dataset at the path that it is given, and puts that in its
    /// place, unless a write has failed or `progress` cancels at the last moment.
    void write(const std::function<void(const std::string&)>& work, const Progress& progress);

    /// Throws if a write has failed so far, whether or not the driver has noticed.
    void check() const;

    /// The folder that the driver writes in; empty for standard output.
    const std::string& working_folder() const { return working_folder_; }

    /// Throws unless the disk has so many bytes free.
    void require_room(double bytes) const;

private:
    std::string place_of(const std::string& name) const;
    void commit() const;

    std::string path_;
    bool overwrite_;
    std::vector<std::string> inputs_;
    bool is_copied_ = false;
    std::filesystem::path stage_;  ///< Empty for standard output.
    std::optional<WriteWatch> watch_;
    std::string working_folder_;
    std::string working_name_;
};

}  // namespace cesium_terrain
