#include "gdal_driver/check/report.hpp"

#include <algorithm>
#include <array>

#include "core/json.hpp"

namespace cesium_terrain {
namespace {

struct Explanation {
    const char* kind;
    const char* effect;
    const char* remedy;
};

/// In the order of Problem.
constexpr std::array<Explanation, 14> explanations = {{
    {"missing-root", "A root tile is missing, so Cesium cannot draw that half of the globe",
     "Add a flat tile there, or write the tileset again with gdal_translate -of CesiumTerrain"},
    {"missing-parent", "Tiles have no parent, so Cesium never reaches them",
     "Write the coarser levels too"},
    {"listed-but-absent", "Tiles are listed as available but absent, so their requests fail",
     "Add the files, or take them out of the list"},
    {"present-but-unlisted", "Tiles are not listed as available, so Cesium never asks for them",
     "Add them to \"available\" in layer.json"},
    {"outside-grid", "Tiles lie outside the grid of EPSG:3857, so Cesium never asks for them",
     "Set \"projection\" in layer.json to EPSG:4326, if that is what they were made for"},
    {"no-availability", "Nothing tells Cesium that these are meshes and which of them exist",
     "Write a layer.json with \"format\": \"quantized-mesh-1.0\" and \"available\""},
    {"child-mask", "Child masks disagree with the files, so Cesium misses tiles or asks in vain",
     "Add \"available\" to layer.json, which overrides the masks"},
    {"damaged", "Tiles cannot be read", "Write or copy them again"},
    {"undeclared-gzip",
     "The server sends gzipped tiles without saying so, and Cesium reads them as noise",
     "Have it send \"Content-Encoding: gzip\" with .terrain files, or unzip them"},
    {"crack", "Neighbours disagree on their shared edge", "Write them in one run from one mosaic"},
    {"unused-child-mask",
     "Child masks disagree with the files; Cesium goes by \"available\" instead",
     "Nothing, unless other clients read them"},
    {"small-crack", "Neighbours disagree on their edge by less than Cesium's error for the level",
     "Nothing: Cesium hides these with skirts"},
    {"suspected-fill", "Flat ground at 0 or -1000 m ends in a cliff, as nodata would",
     "Extend the source, or fill its gaps first"},
    {"gzip", "The tiles are gzipped",
     "Make sure that the server sends \"Content-Encoding: gzip\" with them"},
}};

bool is_fault(Problem problem) {
    return problem <= Problem::crack;
}

}  // namespace

void Report::add(Problem problem, Case found) {
    constexpr std::size_t most_cases = 100;
    Finding& finding = findings_[problem];
    ++finding.count;
    const auto is_smaller = [&](const Case& other) { return other.size_m < found.size_m; };
    finding.cases.insert(std::find_if(finding.cases.begin(), finding.cases.end(), is_smaller),
                         std::move(found));
    finding.cases.resize(std::min(finding.cases.size(), most_cases));
}

bool Report::has_faults() const {
    return !findings_.empty() && is_fault(findings_.begin()->first);
}

std::string Report::text() const {
    constexpr std::size_t shown = 3;
    std::string text;
    std::size_t faults = 0;
    for (const auto& [problem, finding] : findings_) {
        const Explanation& explanation = explanations.at(int(problem));
        faults += is_fault(problem) ? 1 : 0;
        text += concat(is_fault(problem) ? "Fault: " : "Note: ", explanation.effect, " (",
                       finding.count, ").\n");
        for (std::size_t i = 0; i < std::min(shown, finding.cases.size()); ++i) {
            const Case& found = finding.cases[i];
            text +=
                concat("    ", found.tile, found.detail.empty() ? "" : ": ", found.detail, '\n');
        }
        text += concat(
            finding.count > shown ? concat("    and ", finding.count - shown, " more\n") : "",
            "  To mend: ", explanation.remedy, ".\n\n");
    }
    return concat(text, tiles_, " tiles checked: ", faults == 0 ? "no" : concat(faults),
                  faults == 1   ? " kind of fault"
                  : faults == 0 ? " faults"
                                : " kinds of fault",
                  ".\n");
}

std::string Report::json() const {
    Json findings = Json::array();
    for (const auto& [problem, finding] : findings_) {
        const Explanation& explanation = explanations.at(int(problem));
        Json cases = Json::array();
        for (const Case& found : finding.cases) {
            cases.push_back({{"tile", found.tile}, {"detail", found.detail}});
            if (found.size_m > 0) {
                cases.back()["size_m"] = found.size_m;
            }
        }
        findings.push_back({{"kind", explanation.kind},
                            {"fault", is_fault(problem)},
                            {"effect", explanation.effect},
                            {"remedy", explanation.remedy},
                            {"count", finding.count},
                            {"cases", cases}});
    }
    const Json root = {{"ok", !has_faults()}, {"tiles", tiles_}, {"findings", findings}};
    return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cesium_terrain
