// Opens a dataset so that it is a safe source for VRTs: those that will be written get no secrets
// and name the grid that they rely on, and those that were stored get the grid that they expect.
#pragma once

#include <algorithm>
#include <memory>

#include "core/base/error.hpp"
#include "core/stores/url.hpp"
#include "gdal_driver/drivers/vrt/secrets.hpp"
#include "gdal_driver/drivers/vrt/stored_grids.hpp"
#include "gdal_driver/host/caller.hpp"
#include "gdal_driver/host/datasets.hpp"

namespace cesium_terrain {

/// What a VRT gets if it records neither the size nor the geotransform of its source.
enum class Unrecorded { newest_that_fits, first_grid };

/// `Dataset` has:
/// - `open_plainly(request)`, which does the opening;
/// - `depends_on_grid_version()`, which is true if no version was given and it may matter;
/// - `with_grid_version(request, version)`, which adds the option for that.
template <class Dataset>
std::unique_ptr<Dataset> open_as_vrt_source(const std::string& name, CSLConstList open_options,
                                            Unrecorded unrecorded = Unrecorded::newest_that_fits) {
    const OpenRequest given{name, {open_options, open_options + CSLCount(open_options)}};
    const RestoredRequest restored = restore_secrets(given);
    // A stored VRT stays as it is if GDAL writes it again, as it does to add statistics.
    OpenRequest shown = is_opened_by_vrt() ? given : withhold_secrets(restored.request);

    std::unique_ptr<Dataset> dataset;
    try {
        dataset = Dataset::open_plainly(restored.request);
    } catch (const Error& error) {
        if (restored.lacks_secrets) {
            throw Error(error.what(), secrets_advice);
        }
        throw;
    }

    if (dataset->depends_on_grid_version()) {
        const auto stored = is_opened_by_vrt() ? stored_grids_of(given) : std::vector<StoredGrid>();
        const auto fits = [&] {
            return std::ranges::all_of(stored,
                                       [&](const StoredGrid& grid) { return grid.fits(*dataset); });
        };
        const auto is_exact = [](const StoredGrid& grid) { return grid.size || grid.transform; };
        const bool is_recorded = std::ranges::any_of(stored, is_exact);
        const bool keeps_first =
            unrecorded == Unrecorded::first_grid && !stored.empty() && !is_recorded;
        const int version = fits() && !keeps_first ? 2 : 1;
        if (version == 1) {
            dataset = Dataset::open_plainly(Dataset::with_grid_version(restored.request, 1));
        }
        if (!fits() && is_recorded) {
            throw Error(
                without_secrets(name),
                ": a VRT that this program has opened was made when it had another grid; "
                "make the VRT again, or give its source the open options GRID_VERSION=1 and "
                "the LEVEL in its metadata");
        }
        if (!is_opened_by_vrt() && is_called_by_buildvrt()) {
            note_new_vrt(given, *dataset);
        }
        shown = Dataset::with_grid_version(std::move(shown), version);
    }
    dataset->show_as(shown.name, to_string_list(shown.options));
    return dataset;
}

}  // namespace cesium_terrain
