#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cesium_terrain {

/// Throws if `path` is one of `inputs`, or exists without `overwrite`.
void refuse_to_replace(const std::string& path, bool overwrite,
                       const std::vector<std::string>& inputs);

/// An output that appears whole or not at all. It is written, side files and all, in a hidden
/// folder beside its place, and moved there by commit(). Virtual paths are written directly.
class StagedOutput {
public:
    /// Throws as refuse_to_replace() does.
    StagedOutput(std::string path, bool overwrite, const std::vector<std::string>& inputs);
    ~StagedOutput();
    StagedOutput(const StagedOutput&) = delete;
    StagedOutput& operator=(const StagedOutput&) = delete;

    std::string working_path() const;
    void commit() const;

private:
    std::string path_;
    bool overwrite_;
    std::vector<std::string> inputs_;
    std::filesystem::path stage_;  ///< Empty for a virtual path.
};

}  // namespace cesium_terrain
