// A band's statistics and histograms, kept between runs in GDAL's own .aux.xml file.
#pragma once

#include <gdal_priv.h>

#include <memory>
#include <string>

#include "gdal_driver/drivers/vrt/open_request.hpp"
#include "gdal_driver/inputs/tilesets/tileset.hpp"

namespace cesium_terrain {

/// The file has an entry for each raster that the tileset was opened as. An entry is dropped once
/// the tileset's files have changed. Nothing is read until somebody asks.
class KeptStatistics {
public:
    /// Null for a tileset that has no place for the file, as on a server. `content` tells the
    /// heights from the water mask.
    static std::unique_ptr<KeptStatistics> of(GDALRasterBand& band, const TilesetFiles& files,
                                              const std::string& content,
                                              const OpenRequest& request);

    KeptStatistics(GDALRasterBand& band, TilesetFiles files, std::string path, std::string entry);
    ~KeptStatistics();

    /// A band with the same pixels, whose metadata and histograms are the kept ones. Whoever may
    /// add to them uses the second.
    GDALRasterBand& to_read();
    GDALRasterBand& to_change();

    /// Writes the file, if anything was added.
    void save();
    void clear();

    std::string file_name() const { return path_ + ".aux.xml"; }

private:
    class Sidecar;

    std::string stamp() const;

    GDALRasterBand& band_;
    TilesetFiles files_;
    std::string path_;
    std::string entry_;
    std::unique_ptr<Sidecar> sidecar_;
};

}  // namespace cesium_terrain
