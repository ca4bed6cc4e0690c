// SHIM: the whole file.
#pragma once

#include "gdal_driver/host/settings.hpp"
