#include "gdal_driver/drivers/terrain/terrain_dataset.hpp"

#include "core/stores/url.hpp"
#include "core/terrain/sample_points.hpp"
#include "gdal_driver/drivers/terrain/height_band.hpp"
#include "gdal_driver/drivers/terrain/water_band.hpp"
#include "gdal_driver/drivers/vrt/open_source.hpp"
#include "gdal_driver/host/errors.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/rasters/datum_tag.hpp"
#include "gdal_driver/inputs/tilesets/raster_choice.hpp"

namespace cesium_terrain {
namespace {

constexpr std::string_view water_suffix = ":water_mask";

/// Overviews go on until both sides are at most this long.
constexpr int thumbnail_side = 128;

/// A mesh's raster has 256 cells to a tile, but producers give a tile the detail of a heightmap,
/// because Cesium assumes that when it chooses a level.
constexpr int mesh_detail_cells = 64;

/// Whether any of a few tiles of each level has water. Only heightmaps may have it undeclared.
bool shows_water(const Surface& surface) {
    if (!surface.options().format.codec->has_masks) {
        return false;
    }
    std::vector<TileKey> keys;
    for (int level = 0; const TileRegion& region : surface.availability().levels()) {
        const auto some = region.keys(level++, surface.options().waits_on_network ? 1 : 5);
        keys.insert(keys.end(), some.begin(), some.end());
    }
    std::atomic<bool> found = false;
    surface.workers().for_each(keys.size(), [&](std::size_t i) {
        try {
            if (const auto tile = found ? nullptr : surface.tile(keys[i]);
                tile && tile->has_water()) {
                found = true;
            }
        } catch (const Error&) {
            return;  // It is an error for whoever needs that tile.
        }
    });
    return found;
}

}  // namespace

std::unique_ptr<TerrainDataset> TerrainDataset::open(const std::string& name,
                                                     CSLConstList open_options) {
    return open_as_vrt_source<TerrainDataset>(name, open_options);
}

OpenRequest TerrainDataset::with_grid_version(OpenRequest request, int version) {
    request.options.push_back(concat("GRID_VERSION=", version));
    return request;
}

std::unique_ptr<TerrainDataset> TerrainDataset::open_plainly(const OpenRequest& request) {
    const std::string& name = request.name;
    const bool is_mask =
        without_prefix(name, driver_name) && lower_case(name).ends_with(water_suffix);
    auto dataset = open_heights(name.substr(0, name.size() - (is_mask ? water_suffix.size() : 0)),
                                to_string_list(request.options).List());
    if (is_mask) {
        dataset.reset(static_cast<TerrainDataset*>(dataset->water_mask().release()));
    }
    dataset->band().keep_statistics(KeptStatistics::of(
        dataset->band(), dataset->files_, is_mask ? "water mask" : "heights", request));
    return dataset;
}

std::unique_ptr<TerrainDataset> TerrainDataset::open_heights(const std::string& name,
                                                             CSLConstList open_options) {
    const std::string path = tileset_path_in(name);
    const std::string shown_name = without_secrets(path);
    const TileOptions options =
        about(shown_name, [&] { return parse_request<TileOptions>(open_options); });
    Tileset tileset = open_tileset(path, options, gdal_context());

    auto dataset = about(shown_name, [&] {
        const Surface& surface = *tileset.surface;
        const auto [level, extent, depends_on_version] = choose_raster(tileset, options);
        if (options.vertical_crs && surface.options().format.codec->is_above_sea_level) {
            throw Error(surface.options().format.codec->is_rgb ? "RGB terrain's" : "ArcGIS",
                        " heights are above sea level already, so VERTICAL_CRS does not apply");
        }
        const auto datum =
            options.vertical_crs ? std::make_shared<VerticalDatum>(*options.vertical_crs) : nullptr;
        const std::int64_t oversample = options.oversample == TileOptions::oversample_max
                                            ? largest_oversample(surface, extent, level)
                                            : options.oversample;
        const SurfaceView view{tileset.surface,
                               RasterFrame::on_posts(surface, extent, level, oversample),
                               {level, level},
                               datum};
        std::unique_ptr<TerrainDataset> heights(
            new TerrainDataset(view, Content::heights, tileset.is_placed));
        heights->extent_ = extent;
        heights->has_given_extent_ = options.extent.has_value();
        heights->depends_on_grid_version_ = depends_on_version;
        heights->point_level_ = options.level.value_or(surface.availability().deepest_level());
        if (datum) {
            // A missing grid is better met now than at the first read.
            const Position middle =
                view.frame.position(view.frame.x.size / 2.0, view.frame.y.size / 2.0);
            const std::array lon{surface.tiling().lon_deg(middle.east)};
            const std::array lat{surface.tiling().lat_deg(middle.south)};
            datum->shifted(0, datum->offsets_m(lon, lat).front(), lon[0], lat[0]);
            heights->tag_datum(*options.vertical_crs);
        }
        heights->add_overviews(oversample, options.grid_version.value_or(2));
        return heights;
    });
    dataset->shown_name_ = shown_name;
    dataset->files_ = std::move(tileset.files);
    dataset->describe(tileset.manifest);
    return dataset;
}

std::unique_ptr<TilesetDataset> TerrainDataset::water_mask() const {
    int mask_level = level();
    while (!RasterFrame::water_mask_fits(extent_, mask_level)) {
        --mask_level;
    }
    const SurfaceView view{view_.surface,
                           RasterFrame::on_water_mask(*view_.surface, extent_, mask_level),
                           {mask_level, mask_level}};
    std::unique_ptr<TerrainDataset> mask(new TerrainDataset(view, Content::water_mask, is_placed_));
    mask->extent_ = extent_;
    mask->files_ = files_;
    mask->depends_on_grid_version_ = depends_on_grid_version_;
    mask->add_overviews(1);
    return mask;
}

std::unique_ptr<TilesetDataset> TerrainDataset::widened() const {
    constexpr int deepest_worldwide = 20;  // Any deeper, the water mask would be too wide for GDAL.
    const Extent extent = has_given_extent_ || ends_with_its_data_ || level() > deepest_worldwide
                              ? extent_
                              : view_.surface->tiling().world();
    SurfaceView view = view_;
    view.frame = RasterFrame::on_posts(*view.surface, extent, level(), 1);
    std::unique_ptr<TerrainDataset> wide(new TerrainDataset(view, Content::heights, is_placed_));
    wide->SetDescription(GetDescription());
    wide->extent_ = extent;
    wide->add_overviews(1);
    return wide;
}

std::unique_ptr<TilesetDataset> TerrainDataset::above(
    std::shared_ptr<const VerticalDatum> datum) const {
    const auto twin_of = [&](const TerrainDataset& original) {
        SurfaceView view = original.view_;
        view.datum = datum;
        view.is_datum_rough = true;
        return std::unique_ptr<TerrainDataset>(new TerrainDataset(view, content_, is_placed_));
    };
    std::unique_ptr<TerrainDataset> twin = twin_of(*this);
    twin->SetDescription(GetDescription());
    for (const auto& overview : overviews_) {
        twin->band().add_overview(twin->overviews_.emplace_back(twin_of(*overview))->band());
    }
    return twin;
}

TerrainDataset::TerrainDataset(SurfaceView view, Content content, bool is_placed)
    : view_(std::move(view)), content_(content), is_placed_(is_placed) {
    nRasterXSize = view_.frame.x.size;
    nRasterYSize = view_.frame.y.size;
    if (is_placed) {
        place(view_.frame.geotransform());
    }
    if (content == Content::heights) {
        SetBand(1, new HeightBand(view_));
    } else {
        SetBand(1, new WaterBand(view_));
    }
}

void TerrainDataset::add_overviews(std::int64_t oversample, int grid_version) {
    // An overview takes the coarsest level whose detail is as fine as its pixels.
    const bool is_mesh =
        content_ == Content::heights && view_.surface->options().format.codec->is_mesh;
    const std::int64_t pixels_per_detail =
        oversample * (is_mesh ? view_.surface->cells_across() / mesh_detail_cells : 1);
    SurfaceView view = view_;
    for (std::int64_t factor = 2; std::max(view.frame.x.size, view.frame.y.size) > thumbnail_side;
         factor *= 2) {
        view.frame.x = view_.frame.x.resized(int((nRasterXSize + factor - 1) / factor));
        view.frame.y = view_.frame.y.resized(int((nRasterYSize + factor - 1) / factor));
        if (factor >= 2 * pixels_per_detail) {
            view.detail.level = std::max(0, view.detail.level - 1);
        } else if (is_mesh && factor > oversample && grid_version > 1) {
            // It would save no tile, and gdalwarp would take heights from the wrong places in it.
            continue;
        }
        overviews_.emplace_back(new TerrainDataset(view, content_, is_placed_));
        band().add_overview(overviews_.back()->band());
    }
}

void TerrainDataset::describe(const Manifest& manifest) {
    const auto set = [this](const char* key, const std::string& value) {
        if (!value.empty()) {
            SetMetadataItem(key, value.c_str());
        }
    };
    set("FORMAT", manifest.format.name());
    set("NAME", manifest.name);
    set("DESCRIPTION", manifest.description);
    set("ATTRIBUTION", manifest.attribution);
    if (is_placed_) {
        set("LEVEL", std::to_string(level()));
    }
    extensions_ = manifest.extensions;
    ends_with_its_data_ = !manifest.coverage.empty() && !manifest.coverage.front().empty() &&
                          !view_.surface->options().shows_fill;
    sea_level_epsg_ = view_.datum ? std::nullopt : manifest.sea_level_epsg;
}

bool TerrainDataset::declares(std::string_view extension) const {
    return std::ranges::find(extensions_, extension) != extensions_.end();
}

void TerrainDataset::tag_datum(const std::string& definition) {
    SetMetadataItem(datum_tag, definition.c_str());
    const RasterFrame& frame = view_.frame;
    std::vector<double> lons;
    std::vector<double> lats;
    for (const double down : {0.25, 0.5, 0.75}) {
        for (const double across : {0.25, 0.5, 0.75}) {
            const Position post = frame.position(std::floor(across * nRasterXSize) + 0.5,
                                                 std::floor(down * nRasterYSize) + 0.5);
            lons.push_back(std::remainder(frame.tiling.lon_deg(post.east), 360));
            lats.push_back(frame.tiling.lat_deg(post.south));
        }
    }
    std::vector<double> heights_m(lons.size());
    try {
        sample(lons, lats, heights_m, level());
    } catch (const Error&) {
        return;  // It is an error for whoever needs those tiles.
    }
    const std::vector<double> datum_m = view_.datum->offsets_m(lons, lats);
    std::vector<DatumSample> samples(lons.size());
    for (std::size_t i = 0; i < samples.size(); ++i) {
        samples[i] = {lons[i], lats[i], heights_m[i], datum_m[i]};
    }
    SetMetadataItem(datum_samples_tag, describe_samples(samples).c_str());
}

void TerrainDataset::list_subdatasets(const char* domain) {
    // QGIS offers only the subdatasets of what has any. So the heights are among them, and
    // nobody is asked to choose where there is no water.
    if (domain == nullptr || !EQUAL(domain, "SUBDATASETS") || shown_name_.empty() ||
        std::exchange(has_listed_subdatasets_, true) ||
        !(declares("watermask") ||
          guarded(false, [this] { return shows_water(*view_.surface); }))) {
        return;
    }
    const std::string heights = concat(driver_name, ":\"", shown_name_, '"');
    SetMetadataItem("SUBDATASET_1_NAME", heights.c_str(), domain);
    SetMetadataItem("SUBDATASET_1_DESC", "Heights in metres", domain);
    SetMetadataItem("SUBDATASET_2_NAME", concat(heights, water_suffix).c_str(), domain);
    SetMetadataItem("SUBDATASET_2_DESC", "Water mask (0 land, 255 water)", domain);
}

MetadataList TerrainDataset::GetMetadata(const char* domain) {
    list_subdatasets(domain);
    return PlacedDataset::GetMetadata(domain);
}

const char* TerrainDataset::GetMetadataItem(const char* name, const char* domain) {
    list_subdatasets(domain);
    return PlacedDataset::GetMetadataItem(name, domain);
}

char** TerrainDataset::GetMetadataDomainList() {
    list_subdatasets("SUBDATASETS");
    return PlacedDataset::GetMetadataDomainList();
}

void TerrainDataset::ClearStatistics() {
    if (KeptStatistics* kept = band().kept_statistics()) {
        guarded(false, [kept] { return kept->clear(), true; });
    }
}

const Surface& TerrainDataset::placed_surface() const {
    if (is_water_mask()) {
        throw Error(without_secrets(GetDescription()),
                    ": is a water mask, which has no heights; name the tileset itself, or read "
                    "the mask with gdallocationinfo");
    }
    if (!is_placed_) {
        throw Error(shown_name_, ": nothing says where this tile lies; give TILE=z/x/y");
    }
    return *view_.surface;
}

void TerrainDataset::sample(std::span<const double> lon_deg, std::span<const double> lat_deg,
                            std::span<double> heights_m, std::optional<int> level) const {
    const Surface& surface = placed_surface();
    const int chosen =
        about(shown_name_, [&] { return checked_level(surface, level.value_or(point_level_)); });
    sample_points(surface, chosen, lon_deg, lat_deg, heights_m);
    if (view_.datum) {
        const std::vector<double> offsets_m = view_.datum->offsets_m(lon_deg, lat_deg);
        for (std::size_t i = 0; i < heights_m.size(); ++i) {
            heights_m[i] = view_.is_datum_rough ? heights_m[i] - offsets_m[i]
                                                : view_.datum->shifted(heights_m[i], -offsets_m[i],
                                                                       lon_deg[i], lat_deg[i]);
        }
    }
}

const OGRSpatialReference* TerrainDataset::GetSpatialRef() const {
    return guarded<const OGRSpatialReference*>(nullptr, [this] {
        if (is_placed_ && !crs_) {
            crs_ = crs_of(view_.frame);
        }
        return crs_ ? &*crs_ : nullptr;
    });
}

char** TerrainDataset::GetFileList() {
    return guarded<char**>(nullptr, [this] {
        if (lists_only_first_file_ && !files_.manifests.empty()) {
            return to_string_list({files_.manifests.front()}).StealList();
        }
        std::vector<std::string> names = files();
        if (const KeptStatistics* kept = band().kept_statistics();
            kept != nullptr && exists(kept->file_name())) {
            names.push_back(kept->file_name());
        }
        return to_string_list(names).StealList();
    });
}

}  // namespace cesium_terrain
