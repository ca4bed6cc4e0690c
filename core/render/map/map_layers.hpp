// SHIM
#pragma once
#include "core/render/map/map_product.hpp"
