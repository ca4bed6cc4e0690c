// The height field of DEMs whose pixels lie on one lattice, as the sheets of a survey do. They are
// read as one raster, so the surface runs on across their edges. That raster begins at a fixed
// place in the CRS, so no height depends on sheets that are far away.
#pragma once

#include "core/base/cache.hpp"
#include "core/geo/box_tree.hpp"
#include "gdal_driver/inputs/rasters/gridded_field.hpp"
#include "gdal_driver/inputs/rasters/vrt_sources.hpp"

namespace cesium_terrain {

/// Where a raster lies on a lattice that all rasters with such pixels share.
struct LatticePlace {
    MapGrid lattice;
    glm::ivec2 first;

    /// Nothing for a raster that is turned, or that reaches past 180 degrees or around the globe.
    static std::optional<LatticePlace> of(const MapGrid& grid);
};

/// A DEM that is open only while it is needed.
struct Sheet {
    std::function<std::shared_ptr<GDALDataset>()> open;
    glm::ivec2 first{0};  ///< On its lattice.
    glm::ivec2 size{0};
    double unit_m = 1;
};

/// Keeps the sheets open that were used last. Safe to use from several threads.
class OpenSheets {
public:
    struct Open {
        std::shared_ptr<GDALDataset> dataset;
        VrtSources sources{*dataset};
        mutable std::mutex mutex = {};  ///< Guards both.

        static std::size_t memory_bytes() { return 1 << 20; }  ///< It only counts them.
    };

    std::shared_ptr<const Open> get(const Sheet& sheet) const {
        return cache_.get(&sheet,
                          [&] { return std::shared_ptr<const Open>(new Open{sheet.open()}); });
    }

private:
    static constexpr std::size_t most_open = 64;

    mutable Cache<const Sheet*, Open> cache_{most_open * Open::memory_bytes(), CacheBound::own};
};

class SheetField final : public GriddedField {
public:
    /// Where sheets overlap, the later one counts. They and `files` outlive this.
    SheetField(const MapGrid& lattice, const MapGrid& scene, std::span<const Sheet> sheets,
               const OpenSheets& files);

private:
    void read_inside(int band, glm::ivec2 shrunk_size, glm::ivec2 first,
                     GridView<float> posts) const override;
    std::optional<double> pixels_per_post_in(const Box& pixels) const override;
    float find_highest_m() const override { return infinity; }

    std::vector<std::uint32_t> sheets_in(const Box& pixels) const;

    std::span<const Sheet> sheets_;
    const OpenSheets& files_;
    BoxTree boxes_;
};

}  // namespace cesium_terrain
