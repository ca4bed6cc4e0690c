#include "core/city/building_schemas.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/city/height_text.hpp"

namespace cesium_terrain {
namespace {

// These are lists with spaces between. Only ASCII letters change their case, so other stems leave
// out a first letter that may be a capital.
constexpr std::string_view height_stems =
    "heig hght hgt hoehe höhe hohe hoogte haut altur altez alçad hojd höjd hoyd høyd højd korke "
    "kõrgus korgus aukst augst wysok vysk výšk visin magass yukse ükse naltim ysot ысот исот ψος "
    "高 높이 tinggi elev elez zmax z_max maxz max_z extru";
constexpr std::string_view height_words = "h hn ht hh hmax hmean maxh relh z alt top tall";
constexpr std::string_view storey_stems =
    "floor flr storey storie story level lvl etage étage Étage etasj etaj geschoss stockw bouwlag "
    "verdiep "
    "piso planta piani pavim andar nivel niveau kondygn podla kerro korrus vaning våning emelet "
    "gastw kerrlkm kat_ade katade numberoffl lantai таж оверх 层 層 階 층";
/// With one of these, a name is about something else: an area, a cellar, the ground or a source.
constexpr std::string_view other_stems =
    "area space flaeche below under unterird ugrnd basement accura confid source date "
    "min_level max_level maxheight roof:";
constexpr std::string_view ground_stems = "groundel ground_el gnd_ base surf_ terrain";

bool has_any(std::string_view name, std::string_view stems) {
    return std::ranges::any_of(split(stems, " "), [name](std::string_view stem) {
        return name.find(stem) != std::string_view::npos;
    });
}

bool has_any_word(std::string_view name, std::string_view words) {
    const auto own = split(name, " _:.-()[]0123456789");
    return std::ranges::find_first_of(own, split(words, " ")) != own.end();
}

}  // namespace

const std::vector<BuildingSchema>& building_schemas() {
    static const std::vector<BuildingSchema> schemas = {
        // OpenStreetMap. Overture and Microsoft have its `height`, the latter with -1 for none.
        {.heights = {"height", "building:height"}, .storeys = {"building:levels"}},
        // Its exports and vector tiles.
        {.heights = {"building_height", "building_h", "render_height", "est_height"},
         .storeys = {"building_levels", "building_l", "levels"}},
        // Overture.
        {.storeys = {"num_floors"}},
        // CityGML and CityJSON.
        {.heights = {"measuredHeight", "measured_height", "measuredHe"},
         .storeys = {"storeysAboveGround"}},
        // Plain words.
        {.heights = {"height_m", "hoehe", "altura"}, .storeys = {"floors", "storeys", "stories"}},
        {.heights = {"height_ft"}, .unit_m = metres_per_foot},
        // France: BD TOPO.
        {.heights = {"hauteur"}, .storeys = {"nombre_d_etages", "nb_etages"}},
        // Germany: ALKIS.
        {.heights = {"objekthoehe"}, .storeys = {"anzahlDerOberirdischenGeschosse"}},
        // Great Britain: Ordnance DiscoveredTiles's MasterMap and NGD.
        {.heights = {"RelHMax", "RelH2", "height_relativemax_m", "relativeheightmaximum"},
         .storeys = {"numberoffloors"}},
        // The Netherlands: 3DBAG, since 2023 and before.
        {.heights = {"b3_h_dak_max", "b3_h_dak_70p"},
         .storeys = {"b3_bouwlagen"},
         .ground = "b3_h_maaiveld"},
        {.heights = {"h_dak_max", "h_dak_70p"}, .ground = "h_maaiveld"},
        // Spain: the cadastre.
        {.storeys = {"numberOfFloorsAboveGround"}, .no_storeys_is_underground = true},
        // New York.
        {.heights = {"heightroof", "height_roof", "height_roo"}, .unit_m = metres_per_foot},
        // San Francisco.
        {.heights = {"hgt_median_m"}},
        // Toronto.
        {.heights = {"avg_height"}},
        // South Korea.
        {.storeys = {"grnd_flr", "gro_flo_co"}},
        // China.
        {.storeys = {"floor"}},
    };
    return schemas;
}

bool looks_like_height(std::string_view name) {
    const std::string word = lower_case(name);
    return (has_any(word, height_stems) || has_any_word(word, height_words)) &&
           !has_any(word, other_stems) && !has_any(word, ground_stems);
}

bool looks_like_storeys(std::string_view name) {
    const std::string word = lower_case(name);
    return has_any(word, storey_stems) && !has_any(word, other_stems) &&
           !has_any(word, height_stems);
}

}  // namespace cesium_terrain
