#include "core/tiler/check/report.hpp"

#include <algorithm>
#include <array>
#include <iomanip>

#include "core/base/json.hpp"

namespace cesium_terrain {
namespace {

/// In the order of Problem.
constexpr std::array kinds = {"missing-root",      "missing-parent",
                              "listed-but-absent", "present-but-unlisted",
                              "maxzoom",           "outside-grid",
                              "no-availability",   "child-mask",
                              "wrong-format",      "damaged",
                              "undeclared-gzip",   "bounding-sphere",
                              "horizon-point",     "crack",
                              "unused-child-mask", "small-crack",
                              "suspected-fill",    "gzip"};
static_assert(kinds.size() == std::size_t(Problem::gzip_needs_header) + 1);

bool is_fault(Problem problem) {
    return problem <= Problem::crack;
}

}  // namespace

void Report::add(Problem problem, Case found) {
    constexpr std::size_t most_cases = 100;
    Finding& finding = findings_[problem];
    ++finding.count;
    const auto is_smaller = [&](const Case& other) { return other.size_m < found.size_m; };
    finding.cases.insert(std::ranges::find_if(finding.cases, is_smaller), std::move(found));
    finding.cases.resize(std::min(finding.cases.size(), most_cases));
}

void Report::advise(const std::function<Advice(Problem)>& advice_on) {
    for (auto& [problem, finding] : findings_) {
        if (finding.advice.effect.empty()) {
            finding.advice = advice_on(problem);
        }
    }
}

bool Report::has_faults() const {
    return !findings_.empty() && is_fault(findings_.begin()->first);
}

std::string Report::text() const {
    constexpr std::size_t shown = 3;
    std::string text;
    std::size_t faults = 0;
    for (const auto& [problem, finding] : findings_) {
        faults += is_fault(problem) ? 1 : 0;
        text += concat(is_fault(problem) ? "Fault: " : "Note: ", finding.advice.effect, " (",
                       finding.count, ").\n");
        for (std::size_t i = 0; i < std::min(shown, finding.cases.size()); ++i) {
            const Case& found = finding.cases[i];
            text +=
                concat("    ", found.tile, found.detail.empty() ? "" : ": ", found.detail, '\n');
        }
        text += concat(
            finding.count > shown ? concat("    and ", finding.count - shown, " more\n") : "",
            "  To mend: ", finding.advice.remedy, "\n\n");
    }
    if (accuracy) {
        const auto& [dem, errors, sum_m, place, off_tiles] = *accuracy;
        text +=
            concat("Against ", errors.count, " pixels of ", dem, std::fixed, std::setprecision(2),
                   ": worst error ", errors.worst_m, " m, rms ", errors.rms_m(), " m, mean ",
                   sum_m / double(errors.count), std::setprecision(6),
                   " m. The worst is at longitude ", place.x, ", latitude ", place.y, '.',
                   off_tiles > 0 ? concat(" The tileset has no data at ", off_tiles, " more.") : "",
                   "\n\n");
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
        Json cases = Json::array();
        for (const Case& found : finding.cases) {
            cases.push_back({{"tile", found.tile}, {"detail", found.detail}});
            if (found.size_m > 0) {
                cases.back()["size_m"] = found.size_m;
            }
        }
        findings.push_back({{"kind", kinds.at(int(problem))},
                            {"fault", is_fault(problem)},
                            {"effect", finding.advice.effect},
                            {"remedy", finding.advice.remedy},
                            {"count", finding.count},
                            {"cases", cases}});
    }
    Json root = {{"ok", !has_faults()}, {"tiles", tiles_}, {"findings", findings}};
    if (accuracy) {
        const auto& [dem, errors, sum_m, place, off_tiles] = *accuracy;
        root["against"] = {{"dem", dem},
                           {"pixels", errors.count},
                           {"pixels_off_tiles", off_tiles},
                           {"worst_error_m", errors.worst_m},
                           {"rms_error_m", errors.rms_m()},
                           {"mean_error_m", sum_m / double(errors.count)},
                           {"worst_at", {place.x, place.y}}};
    }
    return root.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace cesium_terrain
