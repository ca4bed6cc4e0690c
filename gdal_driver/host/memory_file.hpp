// Text that GDAL can open as a file.
#pragma once

#include <cpl_vsi.h>

#include <string>
#include <utility>

#include "core/base/text.hpp"

namespace cesium_terrain {

/// A file under /vsimem/, for as long as this lives.
class MemoryFile {
public:
    MemoryFile(std::string text, const char* name)
        : text_(std::move(text)),
          path_(concat("/vsimem/", static_cast<const void*>(this), '-', name)) {
        VSIFCloseL(VSIFileFromMemBuffer(path_.c_str(), reinterpret_cast<GByte*>(text_.data()),
                                        text_.size(), FALSE));
    }
    ~MemoryFile() { VSIUnlink(path_.c_str()); }
    MemoryFile(const MemoryFile&) = delete;
    MemoryFile& operator=(const MemoryFile&) = delete;

    const std::string& path() const { return path_; }

private:
    std::string text_;
    std::string path_;
};

}  // namespace cesium_terrain
