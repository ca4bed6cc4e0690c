#include "gdal_driver/jobs/scene/scene_solids.hpp"

#include "core/base/error.hpp"
#include "core/city/building_colours.hpp"
#include "core/city/plan.hpp"
#include "core/city/raster_buildings.hpp"
#include "core/city/site.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/host/files.hpp"
#include "gdal_driver/inputs/features/feature_file.hpp"
#include "gdal_driver/inputs/rasters/height_raster.hpp"
#include "gdal_driver/inputs/trees/tree_reader.hpp"
#include "gdal_driver/jobs/scene/grid_choice.hpp"
#include "gdal_driver/jobs/scene/scene_checks.hpp"

namespace cesium_terrain {
namespace {

PlacementOptions placement_for(const SceneRequest& request) {
    const BuildingRequest& buildings = request.buildings;
    // Plain "flat" has no height of its own that solids could agree with.
    const bool stands =
        lower_case(request.terrain) == "flat" && !exists(request.terrain) && !buildings.has_given_z;
    return {.default_height_m = buildings.default_height_m,
            .grounding = stands ? Grounding::stand : buildings.grounding,
            .z_offset_m = buildings.z_offset_m,
            .colours = {buildings.colours, buildings.marks_guessed_heights}};
}

/// The pixels from which rasters of buildings, and trees, are read.
Box reach_in(const LoadedScene& loaded, const SceneRequest& request) {
    constexpr double shadow_reach_m = 500;
    return loaded.pixels().widened(
        2 + (request.has_shadows() ? shadow_reach_m / loaded.centre().pixel_size_m() : 0));
}

void check_proposal_has_ground(const BuildingLayer& layer, const LoadedScene& loaded,
                               const Workers& workers) {
    LargeVector<Vec2> places;
    for (const BuildingBatch& batch : layer.batches) {
        for (std::size_t i = 0; i < batch.buildings().size(); ++i) {
            if (batch.buildings()[i].is_proposed) {
                places.emplace_back(batch.box_of(i).centre());
            }
        }
    }
    const LargeVector<float> ground_m = loaded.scene.terrain->heights_at(places, workers);
    for (std::size_t i = 0; i < places.size(); ++i) {
        if (const Vec2 place = loaded.grid.to_crs(places[i]); std::isnan(ground_m[i])) {
            throw Error("the proposal is off the terrain, which has no height at ", place.x, ", ",
                        place.y, " in ",
                        loaded.grid.crs.IsEmpty() ? "no CRS" : loaded.grid.crs.GetName());
        }
    }
}

Demolition read_demolition(const std::vector<std::string>& names, LoadedScene& loaded) {
    Demolition demolition;
    for (const std::string& name : names) {
        FeatureFile file = FeatureFile::read(name, "demol", loaded.grid.crs);
        file.move_to(loaded.grid);
        loaded.add_files(files_of(*file.dataset));
        for (const Feature& feature : file.features) {
            demolition.points.insert(demolition.points.end(), feature.points.begin(),
                                     feature.points.end());
            if (LooseSolid outline = flat_solid(feature.faces); !outline.triangles.empty()) {
                demolition.outlines.push_back(std::move(outline));
            }
        }
    }
    return demolition;
}

void clear_site(const Site& site, const SceneRequest& request, const Context& context,
                LoadedScene& loaded) {
    Solids& solids = loaded.scene.solids;
    std::vector<bool> goes;
    std::size_t demolished = 0;
    std::size_t replaced = 0;
    for (const Solid& solid : solids.all()) {
        const bool is_demolished = site.demolishes(solids, solid);
        goes.push_back(is_demolished || site.replaces(solids, solid));
        (is_demolished ? demolished : replaced) += goes.back() ? 1 : 0;
    }
    if (demolished == 0 && !request.buildings.demolish.empty()) {
        context.warn(without_secrets(request.buildings.demolish.front()),
                     ": marks no building for demolition. A polygon must hold half of one, and a "
                     "point must lie on one");
    }
    const auto is_gone = [&](const Solid& solid) { return bool(goes[solids.index_of(solid)]); };
    loaded.removed = solids.subset(is_gone, context.workers());
    if (loaded.removed.size() > 0) {
        solids = solids.subset(std::not_fn(is_gone), context.workers());
    }
    loaded.metadata["PROPOSAL"] =
        concat(std::ranges::count(solids.all(), SolidKind::proposed, &Solid::kind), " proposed, ",
               replaced, " replaced, ", demolished, " demolished");
}

std::uint32_t highest_id(const Solids& solids) {
    return solids.size() > 0 ? std::ranges::max_element(solids.all(), {}, &Solid::id)->id : 0;
}

}  // namespace

SceneSolids::SceneSolids(const SceneRequest& request, Contents contents,
                         const std::optional<MapGrid>& terrain, const Context& context)
    : request_(request), context_(context), contents_(contents) {
    std::vector<std::string>& files = request_.buildings.files;
    const auto rasters = std::ranges::stable_partition(files, std::not_fn(is_raster));
    rasters_.assign(rasters.begin(), rasters.end());
    files.erase(rasters.begin(), rasters.end());
    if (contents == Contents::all) {
        layers_ = read_buildings(request_.buildings, context, counts_, reach_of(request_, terrain));
        has_buildings_ = SceneChecks{request_, context}.buildings_read(layers_, counts_);
    }
    std::uint32_t last_id = 0;
    const auto for_each_building = [](BuildingLayer& layer, auto&& visit) {
        for (BuildingBatch& batch : layer.batches) {
            std::ranges::for_each(batch.buildings(), visit);
        }
    };
    std::vector<BuildingLayer> proposal = read_proposal(request_.buildings, context);
    for (std::size_t i = 0; i < layers_.size() && !proposal.empty(); ++i) {
        for_each_building(layers_[i], [&](const Building& building) {
            last_id = std::max(last_id, building.id);
        });
    }
    for (BuildingLayer& layer : proposal) {
        for_each_building(layer, [&](Building& building) { building.id += last_id; });
        layers_.push_back(std::move(layer));
    }
}

std::optional<std::string> SceneSolids::leading_raster() const {
    const bool leads =
        !rasters_.empty() && !has_buildings_ && !request_.grid.like && contents_ == Contents::all;
    return leads ? std::optional(rasters_.front()) : std::nullopt;
}

void SceneSolids::place_layers(LoadedScene& loaded) {
    const Workers& workers = context_.workers();
    Scene& scene = loaded.scene;
    loaded.add_files(request_.buildings.files);
    std::vector<BuildingGroup> groups;
    for (BuildingLayer& layer : layers_) {
        about(layer.path, [&] {
            layer.move_to(loaded.grid, workers);
            if (request_.buildings.is_proposal(layer.path)) {
                check_proposal_has_ground(layer, loaded, workers);
            }
        });
        loaded.add_files(layer.files);
        groups.push_back({layer.path, std::move(layer.batches)});
    }
    PlacementOptions options = placement_for(request_);
    options.metres_per_pixel = loaded.centre().metres_per_pixel;
    std::optional<HeightRasterFile> surface;
    if (const auto& name = request_.buildings.heights_from; name && has_buildings_) {
        options.heights =
            &surface.emplace(*name, loaded.grid, *scene.terrain, false, context_).raster();
        loaded.add_files(surface->files());
    }
    if (!groups.empty()) {
        place_buildings(std::move(groups), *scene.terrain, options, workers, scene.solids, counts_);
    }
    scene.solids.finish(workers);
    counts_.drawn -= std::ranges::count(scene.solids.all(), SolidKind::proposed, &Solid::kind);
    if (has_buildings_) {
        SceneChecks{request_, context_}.buildings_drawn(loaded, counts_);
    }
    if (surface && counts_.measured == 0 && counts_.default_height > 0) {
        context_.warn(without_secrets(*request_.buildings.heights_from),
                      ": shows nothing where the footprints are, so they get the default height");
    }
}

void SceneSolids::place_rasters(const std::function<bool(Vec2)>& is_on_site, LoadedScene& loaded) {
    Scene& scene = loaded.scene;
    for (const std::string& name : rasters_) {
        const HeightRasterFile raster(name, loaded.grid, *scene.terrain, false, context_);
        const std::vector<LooseSolid> blocks = raster_buildings(
            raster.cells_in(reach_in(loaded, request_), context_.workers()), is_on_site,
            highest_id(scene.solids) + 1, placement_for(request_).colours, context_.workers());
        if (blocks.empty()) {
            context_.warn(without_secrets(name), ": has nothing over ", RaisedCells::least_height_m,
                          " m high on the terrain near the map");
        }
        scene.solids.add(blocks, context_.workers());
        scene.solids.finish(context_.workers());
        counts_.drawn += blocks.size();
        loaded.add_files(raster.files());
    }
}

void SceneSolids::place_trees(LoadedScene& loaded) const {
    Scene& scene = loaded.scene;
    const Trees trees = read_trees(request_.trees, loaded.grid, loaded.centre(),
                                   reach_in(loaded, request_), *scene.terrain, context_);
    scene.solids.add(trees.solids, context_.workers());
    scene.solids.finish(context_.workers());
    scene.transmittance = request_.trees.transmittance;
    loaded.add_files(trees.files);
    loaded.metadata["TREES"] = trees.summary;
}

void SceneSolids::place_in(LoadedScene& loaded) {
    place_layers(loaded);
    if (contents_ == Contents::only_proposal) {
        return;
    }
    const BuildingRequest& buildings = request_.buildings;
    std::optional<Site> site;
    if (!buildings.proposal.empty() || !buildings.demolish.empty()) {
        site.emplace(loaded.scene.solids, *loaded.scene.terrain,
                     read_demolition(buildings.demolish, loaded), context_.workers());
    }
    place_rasters([&](Vec2 place) { return site && site->covers(place); }, loaded);
    if (site) {
        clear_site(*site, request_, context_, loaded);
    }
    if (!buildings.files.empty() || !rasters_.empty()) {
        loaded.metadata["BUILDINGS"] = counts_.summary();
    }
    if (!request_.trees.files.empty()) {
        place_trees(loaded);
    }
}

}  // namespace cesium_terrain
