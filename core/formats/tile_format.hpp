// SHIM: include codec.hpp instead.
#pragma once

#include "core/formats/codec.hpp"
