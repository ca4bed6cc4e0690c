// PROJ itself, for the little that GDAL does not pass on.
#pragma once

#include <cpl_string.h>
#include <ogr_srs_api.h>
#include <proj.h>

#include <memory>

namespace cesium_terrain {

template <class T, class Destroy>
auto owned(T* object, Destroy destroy) {
    return std::unique_ptr<T, Destroy>(object, destroy);
}

using ProjContext = std::unique_ptr<PJ_CONTEXT, decltype(&proj_context_destroy)>;

/// A silent one, which finds its files where GDAL's do.
inline ProjContext new_proj_context() {
    ProjContext context(proj_context_create(), &proj_context_destroy);
    proj_log_level(context.get(), PJ_LOG_NONE);
    const CPLStringList paths(OSRGetPROJSearchPaths());
    proj_context_set_search_paths(context.get(), paths.size(), paths.List());
    return context;
}

}  // namespace cesium_terrain
