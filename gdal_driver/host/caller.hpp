// Which part of GDAL is calling the driver. GDAL does not tell, yet a few of its callers would
// store a secret, misplace a stored window or fill a disk unless the driver knew.
#pragma once

namespace cesium_terrain {

/// Whether the dataset that is being opened on this thread is a source of a VRT.
bool is_opened_by_vrt();

/// Whether gdalbuildvrt or gdalwarp, as a program or as a library call, is on this thread's stack.
/// Always false where the system cannot walk the stack, as on Windows.
bool is_called_by_buildvrt();
bool is_called_by_warp();

}  // namespace cesium_terrain
