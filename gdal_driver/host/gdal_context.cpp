#include "gdal_driver/host/gdal_context.hpp"

#include <cpl_conv.h>

#include "gdal_driver/host/errors.hpp"

namespace cesium_terrain {

Context gdal_context(Progress progress) {
    // Workers takes 0 for every core.
    const auto given = parse_integer(CPLGetConfigOption("GDAL_NUM_THREADS", "ALL_CPUS"));
    const int threads = given ? int(std::clamp<std::int64_t>(*given, 1, 1024)) : 0;
    Context context{.threads = std::make_shared<Workers>(threads),
                    .on_warning =
                        [](const std::string& text) {
                            CPLError(CE_Warning, CPLE_AppDefined, "%s", text.c_str());
                        },
                    .progress = std::move(progress)};
    if (const auto megabytes = parse_integer(CPLGetConfigOption("CESIUM_TERRAIN_MEMORY_MB", ""))) {
        context.memory_bytes = std::size_t(std::clamp<std::int64_t>(*megabytes, 8, 1 << 20)) << 20;
    }
    return context;
}

}  // namespace cesium_terrain
