#include "gdal_driver/host/output_gate.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "gdal_driver/host/compat.hpp"
#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {
namespace {

std::atomic<OutputCheck> output_check = nullptr;

template <class... Rest>
PlannedOutput planned(int width, int height, Rest... /*rest*/) {
    return {width, height};
}

template <class... Rest>
PlannedOutput planned(GDALDataset* source, Rest... /*rest*/) {
    return {source->GetRasterXSize(), source->GetRasterYSize(), true};
}

template <class Function>
class Gates;

/// GDAL does not pass the driver to these functions, so each needs a stand-in of its own.
template <class... Arguments>
class Gates<GDALDataset* (*)(const char*, Arguments...)> {
public:
    using Function = GDALDataset* (*)(const char*, Arguments...);

    static void install(Function& function, bool is_virtual) {
        static constexpr auto gates = make_gates(std::make_index_sequence<most_drivers>());
        if (function != nullptr && used_ < most_drivers &&
            std::ranges::find(gates, function) == gates.end()) {
            behind_[used_] = {function, is_virtual};
            function = gates[used_++];
        }
    }

private:
    static constexpr std::size_t most_drivers = 160;

    struct Original {
        Function function;
        bool is_virtual;
    };

    template <std::size_t... indices>
    static constexpr std::array<Function, most_drivers> make_gates(
        std::index_sequence<indices...> /*all*/) {
        return {[](const char* name, Arguments... arguments) {
            return pass(behind_[indices], name, arguments...);
        }...};
    }

    [[gnu::noinline]] static GDALDataset* pass(const Original& original, const char* name,
                                               Arguments... arguments) {
        const bool may_pass = guarded(false, [&] {
            PlannedOutput output = planned(arguments...);
            output.is_virtual = original.is_virtual;
            if (const auto refusal = output_check.load()(output)) {
                throw Error(*refusal);
            }
            return true;
        });
        return may_pass ? original.function(name, arguments...) : nullptr;
    }

    static inline std::array<Original, most_drivers> behind_{};
    static inline std::size_t used_ = 0;
};

}  // namespace

void gate_outputs(OutputCheck check) {
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    output_check = check;
    GDALDriverManager& drivers = *GetGDALDriverManager();
    for (int i = 0; i < drivers.GetDriverCount(); ++i) {
        GDALDriver& driver = *drivers.GetDriver(i);
        // A tileset costs only its data, however large the source's raster is.
        if (driver.GetMetadataItem(GDAL_DCAP_RASTER) != nullptr &&
            !EQUAL(driver.GetDescription(), "CesiumTerrain")) {
            const bool is_virtual = EQUAL(driver.GetDescription(), "VRT");
            Gates<decltype(driver.pfnCreate)>::install(driver.pfnCreate, is_virtual);
            Gates<decltype(driver.pfnCreateCopy)>::install(driver.pfnCreateCopy, is_virtual);
        }
    }
}

}  // namespace cesium_terrain
