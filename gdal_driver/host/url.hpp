// SHIM: the whole file.
#pragma once

#include "core/stores/url.hpp"
