#include "gdal_driver/inputs/trees/tree_reader.hpp"

#include "core/base/error.hpp"
#include "core/city/trees.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/host/datasets.hpp"
#include "gdal_driver/inputs/features/feature_file.hpp"
#include "gdal_driver/inputs/rasters/height_raster.hpp"

namespace cesium_terrain {
namespace {

constexpr double tallest_tree_m = 150;

std::vector<std::string> height_fields(const TreeRequest& request) {
    if (request.height_field) {
        return {*request.height_field};
    }
    return {"height",  "height_m", "tree_height", "est_height", "h",
            "hauteur", "hoehe",    "baumhoehe",   "altura",     "hoogte"};
}

/// Adds those of one feature, and returns how many got the default height.
std::size_t add_trees(const Feature& feature, const TreeRequest& request,
                      std::vector<Tree>& trees) {
    constexpr double usual_height_m = 10;
    constexpr double usual_width = 0.6;
    const auto length_m = [&](const std::vector<std::string>& names) {
        const auto given = feature.length_m(names);
        if (given > tallest_tree_m) {
            throw Error("feature ", feature.row->GetFID(), ": its ", names.front(), " is ", *given,
                        " m, which no tree has; give it in metres");
        }
        return given > 0 ? given : std::nullopt;
    };
    const auto given_m = length_m(height_fields(request));
    Tree tree{.height_m = given_m.value_or(request.default_height_m.value_or(usual_height_m))};
    tree.crown_diameter_m =
        length_m({"crown_diameter", "diameter_crown", "crown", "spread", "kronedurch"})
            .value_or(usual_width * tree.height_m);
    tree.trunk_m = std::min(
        0.95 * tree.height_m,
        length_m({"trunk_height", "crown_base"}).value_or(request.trunk_share * tree.height_m));
    const std::string leaves = lower_case(feature.text({"leaf_cycle", "leaf_type"}));
    const std::string flag = lower_case(feature.text({"evergreen"}));
    if (leaves == "evergreen" || leaves == "needleleaved" || flag == "yes" || flag == "true" ||
        flag == "1") {
        tree.kind = SolidKind::evergreen;
    }
    const std::size_t before = trees.size();
    for (const Vec3& point : feature.points) {
        trees.emplace_back(tree).place = point;
    }
    if (!feature.faces.empty()) {
        trees.emplace_back(tree).outline = feature.faces;
    }
    return given_m ? 0 : trees.size() - before;
}

}  // namespace

Trees read_trees(const TreeRequest& request, const MapGrid& scene, const GroundFrame& frame,
                 const Box& pixels, const HeightField& terrain, const Context& context) {
    Trees all;
    std::vector<std::string> summaries;
    for (const std::string& name : request.files) {
        std::vector<LooseSolid> solids;
        std::vector<std::string> files;
        if (is_raster(name)) {
            const HeightRasterFile raster(name, scene, terrain, true, context);
            const RaisedCells cells = raster.cells_in(pixels, context.workers());
            const auto count =
                double(std::ranges::count_if(cells.height_m, [](float h) { return h > 0; }));
            summaries.push_back(concat(
                std::lround(count * std::pow(frame.scaled(cells.centres.step).pixel_size_m(), 2)),
                " m2 of canopy"));
            solids = canopy_solids(cells, request.trunk_share, context.workers());
            files = raster.files();
        } else {
            FeatureFile file = FeatureFile::read(name, "tree", scene.crs, scene.part(pixels));
            file.move_to(scene);
            if (request.height_field && find_field(*file.layer->GetLayerDefn(),
                                                   {*request.height_field, "other_tags"}) < 0) {
                throw Error(file.name, ": has no field \"", *request.height_field,
                            "\" for `TREE_HEIGHT_FIELD`, only ",
                            join(field_names(*file.layer->GetLayerDefn()), ", "));
            }
            std::vector<Tree> trees;
            std::size_t guessed = 0;
            for (const Feature& feature : file.features) {
                if (feature.box().overlaps_in_plan(pixels)) {
                    guessed += about(file.name, [&] { return add_trees(feature, request, trees); });
                }
            }
            if (guessed > 0 && guessed == trees.size() && !request.default_height_m) {
                context.warn(file.name,
                             ": no tree has a height, so all get 10 m. Name a field with "
                             "`TREE_HEIGHT_FIELD`, or choose one height with `TREE_HEIGHT`");
            }
            solids = tree_solids(trees, terrain, frame, pixels, context.workers());
            summaries.push_back(concat(trees.size(), trees.size() == 1 ? " tree, " : " trees, ",
                                       guessed, " with the default height"));
            files = files_of(*file.dataset);
        }
        if (solids.empty()) {
            context.warn(without_secrets(name),
                         ": has no tree on the terrain near the map. Trees are a raster, points or "
                         "polygons; "
                         "if these are, their x and y may be swapped, or their CRS wrong");
        }
        std::ranges::move(solids, std::back_inserter(all.solids));
        std::ranges::move(files, std::back_inserter(all.files));
    }
    all.summary = join(summaries, "; ");
    return all;
}

}  // namespace cesium_terrain
