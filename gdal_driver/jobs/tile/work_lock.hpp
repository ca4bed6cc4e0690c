// SHIM: the whole file.
#pragma once

#include "gdal_driver/jobs/tile/destination.hpp"
