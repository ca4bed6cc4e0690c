// SHIM: the whole file.
#pragma once

#include "gdal_driver/inputs/tilesets/layer.hpp"
