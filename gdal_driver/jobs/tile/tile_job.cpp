#include "gdal_driver/jobs/tile/tile_job.hpp"

#include "core/stores/store_table.hpp"
#include "core/stores/url.hpp"
#include "core/tiler/estimate.hpp"
#include "core/tiler/steady_offsets.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/tables/open_dataset.hpp"
#include "gdal_driver/jobs/tile/kept_tileset.hpp"
#include "gdal_driver/jobs/tile/tileset_sheets.hpp"
#include "gdal_driver/jobs/tile/update_notes.hpp"
#include "gdal_driver/jobs/tile/write_tileset.hpp"

namespace cesium_terrain {
namespace {

class TileJob {
public:
    TileJob(MosaicRequest request, const Context& context)
        : request_(std::move(request)),
          context_(context),
          named_(list_sources(request_.sources, request_.encoding)) {
        // A folder of DEMs that became a tileset would no longer stand for them.
        if (const auto dem =
                exists(join_path(path_, "layer.json")) ? std::nullopt : first_dem_in(path_, 2)) {
            throw Error(path_, ": holds DEMs, such as ", *dem,
                        ", so it cannot be the tileset; name a new folder last");
        }
        if (!request_.dry_run) {
            locked_.emplace(path_, request_.shard);
        } else {
            unlocked_ = destination_at(path_, gdal_store_host());
        }
        for (const NamedSource& source : named_) {
            const bool is_base = source.is_tileset && request_.update && named_.size() > 1;
            if (!is_base && has_file_of({source.name}, path_)) {
                throw Error(path_,
                            ": is a source too; choose another place, or build on it with `UPDATE` "
                            "and new sources");
            }
        }
        if (locked_ && !request_.update && !request_.overwrite && !request_.resume) {
            locked_->require_empty(
                destination().keeps_records()
                    ? "`UPDATE` to bring it up to date, or `OVERWRITE` to replace it"
                    : "`OVERWRITE` to replace it");
        }
    }

    TileReport run() {
        request_.suit(destination());
        const std::optional<Manifest> old =
            request_.update ? destination().finished_tileset() : std::nullopt;
        // RGB tiles are never kept as they are, so those of a source are read like a DEM.
        const auto can_be_base = [this](const NamedSource& source) {
            return source.is_tileset && !holds_rgb(source, context_);
        };
        if (request_.asks_for_rgb() || (old && old->format.codec->is_rgb)) {
            refuse_to_build_on_rgb();
        } else if (named_.size() == 1 && can_be_base(named_.front())) {
            return rewrite_tileset(named_.front());
        } else if (const auto base = std::ranges::find_if(named_, can_be_base);
                   base != named_.end()) {
            open_base(*base);
            named_.erase(base);
        }
        if (request_.update) {
            about(path_, [this] { read_old_index(); });
        }
        return write_mosaic();
    }

private:
    const Destination& destination() const { return locked_ ? **locked_ : *unlocked_; }

    void write(const TileMaker& maker, const WriteRun& run) {
        report_.result = about("writing " + path_, [&] {
            return locked_ ? locked_->write(maker, run, context_) : estimate_tiles(maker, context_);
        });
    }

    TileReport rewrite_tileset(const NamedSource& source) {
        if (locked_ && request_.update) {
            locked_->require_empty(
                "a DEM to add to it, or `OVERWRITE` to replace it with that tileset");
        }
        const auto dataset = open_named(source);
        request_.vertical_crs = source.vertical_crs ? source.vertical_crs : request_.vertical_crs;
        const TilesetRewrite rewrite(*dataset, dynamic_cast<TilesetDataset&>(*dataset), request_,
                                     destination().expects_gzip(), context_);
        report_.sources.push_back(
            {without_secrets(source.name), 1, 0, rewrite.maker->settings().deepest_level});
        write(*rewrite.maker, rewrite.run);
        if (!rewrite.is_datum_known) {
            context_.warn(
                unknown_datum_warning(without_secrets(source.name), rewrite.maker->bounds()));
        }
        return report_;
    }

    void refuse_to_build_on_rgb() const {
        if (std::ranges::any_of(named_, [this](const NamedSource& source) {
                return has_file_of({source.name}, path_);
            })) {
            throw Error(path_,
                        ": RGB terrain cannot be built on in place; name its own sources with "
                        "`UPDATE`, or write to another place");
        }
    }

    void open_base(const NamedSource& source) {
        if (source.vertical_crs || source.unit_m || source.crs || source.nodata ||
            source.offset_m != 0 || source.deepest_level) {
            throw Error(without_secrets(source.name),
                        ": is the base, whose tiles stay as they are, so it takes no options");
        }
        if (const auto dem = is_url(source.name) ? std::nullopt : first_dem_in(source.name, 0)) {
            context_.warn(source.name, " is read as a tileset, so DEMs in it, such as ", *dem,
                          ", are left out");
        }
        base_.emplace(source.name, StoreOptions(), context_);
        is_own_base_ = has_file_of({source.name}, path_);
        report_.sources.push_back(
            {without_secrets(source.name), 1, 0,
             base_->settings(destination(), {}, request_.deepest_level).deepest_level});
    }

    void read_old_index() {
        if (!destination().keeps_records() && destination().finished_tileset()) {
            throw Error(
                "keeps no records, so it cannot be updated; write it anew with `OVERWRITE`, or "
                "update an .mbtiles file and copy that");
        }
        old_index_ = UpdateIndex::of(destination());
        if (old_index_) {
            inherit_options(old_index_->notes, base_.has_value(), request_);
        } else if (is_own_base_) {
            old_index_.emplace();
        } else if (destination().finished_tileset()) {
            throw Error(
                "has no records of its sources, which only the tile command keeps; name it as a "
                "source too to build on it, or replace it with `OVERWRITE`");
        }
    }

    TileReport write_mosaic() {
        TileSettings settings = request_.applied_to(
            base_ ? base_->settings(destination(), request_.gzip, request_.deepest_level)
                  : TileSettings{.codec = &mesh_codec,
                                 .gzip = destination().expects_gzip(),
                                 .normals = true},
            context_);
        settings.feather_posts = request_.feather_posts.value_or(settings.feather_posts);
        settings.measures_errors = true;
        if (named_.size() == 1 && !base_) {
            // For a lone source, the options override what it says, as they do in gdal_translate.
            NamedSource& only = named_.front();
            only.unit_m = only.unit_m ? only.unit_m : request_.unit_m;
            only.vertical_crs = only.vertical_crs ? only.vertical_crs : request_.vertical_crs;
        }
        const DemSources sources(
            DemSurvey(settings, request_)
                .of_all(with_tilesets_as_sheets(named_, settings.codec->is_rgb, context_),
                        context_),
            settings, request_.deepest_level, context_.workers());
        if (old_index_) {
            report_.changes = is_own_base_ ? SourceChanges() : about(path_, [&] {
                return changes_since(old_index_->notes, sources.dems());
            });
        }
        describe_sources(sources, settings);
        const std::string sea_level = fit_to(sources, settings);
        const UpdateIndex index{concat(describe(settings, sea_level), '\n', water_stamp()),
                                write_notes(request_, settings, sources.dems(), base_.has_value())};
        const auto maker = about("writing " + path_, [&] {
            return tile_mosaic(sources.sources(), base_source(settings), settings, context_);
        });
        std::string places;
        for (const Dem& dem : sources.dems()) {
            places += dem.reading;
        }
        WriteRun run =
            run_for(*maker, request_, places, sea_level, base_ ? base_->passed_on() : Manifest());
        if (base_ && (!settings.normals || !settings.codec->is_mesh)) {
            std::erase_if(run.manifest.extensions, [&](const std::string& name) {
                return name != "watermask" || !settings.codec->is_mesh;
            });
        }
        run.resume = run.resume && !old_index_;
        run.index = index;
        run.old_index = old_index_;
        // The write may replace the base.
        const auto offsets =
            find_steady_offsets(sources.sources(), base_source(settings), settings.tiling);
        write(*maker, run);
        warn_of_datums(sources, offsets);
        return report_;
    }

    std::optional<SourceTileset> base_source(const TileSettings& settings) const {
        if (!base_) {
            return std::nullopt;
        }
        SourceTileset source = base_->source(destination(), request_.gzip, request_.deepest_level);
        if (request_.water || settings.normals != base_->settings(destination(), {}, {}).normals) {
            source.care = SourceTileset::Care::mend;
        }
        return source;
    }

    std::uint32_t water_stamp() const {
        return request_.water
                   ? stamp_of_files(*open_dataset(*request_.water, GDAL_OF_RASTER | GDAL_OF_VECTOR))
                   : 0;
    }

    void describe_sources(const DemSources& sources, const TileSettings& settings) {
        for (std::size_t i = 0; i < sources.sources().size(); ++i) {
            const Dem& first = *sources.dems_of(i).front();
            const int level = sources.sources()[i]->level;
            report_.sources.push_back({first.name, sources.dems_of(i).size(), first.extent.pixel_m,
                                       level - settings.extra_levels()});
            if (settings.max_error_m && level < first.extent.level) {
                context_.warn(first.name, ": `MAX_ERROR` may hold only for the posts of level ",
                              level, ", since the pixels need level ", first.extent.level);
            }
        }
        if (is_own_base_) {
            std::ranges::transform(sources.dems(), std::back_inserter(report_.changes->added),
                                   &Dem::name);
        }
    }

    void warn_of_datums(const DemSources& sources, const std::vector<SteadyOffset>& offsets) const {
        if (locked_ && !report_.result.was_published) {
            return;
        }
        const auto name_of = [&](const MosaicSource* source) {
            const auto& all = sources.sources();
            return source != nullptr
                       ? sources.dems_of(std::ranges::find(all, source) - all.begin()).front()->name
                       : report_.sources.front().name;
        };
        for (const auto [upper, lower, above_m] : offsets) {
            context_.warn(
                name_of(upper), " lies a steady ", std::round(std::abs(above_m) * 10) / 10, " m ",
                above_m > 0 ? "above " : "below ", name_of(lower),
                ". Such an offset is usually a datum: give each DEM its \"vertical_crs\" in "
                "a recipe, or an \"offset\"");
        }
        const auto is_unknown = [this](const Dem& dem) {
            return !dem.heights.is_datum_known && !request_.asks_for_rgb();
        };
        if (const auto count = std::ranges::count_if(sources.dems(), is_unknown); count > 0) {
            const Dem& last =
                *std::find_if(sources.dems().rbegin(), sources.dems().rend(), is_unknown);
            context_.warn(unknown_datum_warning(
                count == 1 ? last.name : concat(last.name, ", like ", count - 1, " more,"),
                last.extent.bounds));
        }
    }

    MosaicRequest request_;
    const Context& context_;
    std::vector<NamedSource> named_;
    std::string path_ = tileset_path_in(request_.destination);
    std::optional<LockedDestination> locked_;
    std::unique_ptr<Destination> unlocked_;  ///< For a dry run.
    std::optional<KeptTileset> base_;
    bool is_own_base_ = false;
    std::optional<UpdateIndex> old_index_;
    TileReport report_{.destination = path_, .is_estimate = request_.dry_run};
};

}  // namespace

TileReport tile_sources(MosaicRequest request, const Context& context) {
    return TileJob(std::move(request), context).run();
}

}  // namespace cesium_terrain
