// SHIM: the old name of VrtSources.
#pragma once
#include "gdal_driver/inputs/rasters/vrt_sources.hpp"
namespace cesium_terrain {
using Sheets = VrtSources;
}
