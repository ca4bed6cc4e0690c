"""The C entry points of the driver's module. ctypes releases the GIL during each call."""

import ctypes
from pathlib import Path

import numpy as np


class TerrainError(RuntimeError):
    """The terrain could not be opened or read. The message names the file and the cause."""


_doubles = np.ctypeslib.ndpointer(np.float64, flags="C_CONTIGUOUS")

library = ctypes.CDLL(str(Path(__file__).with_name("gdal_CesiumTerrain.so")))
library.GDALRegister_CesiumTerrain.restype = None
library.CesiumTerrainSample.restype = ctypes.c_char_p
library.CesiumTerrainSample.argtypes = [
    ctypes.c_void_p,
    ctypes.c_char_p,
    ctypes.POINTER(ctypes.c_int),
    ctypes.c_size_t,
    _doubles,
    _doubles,
    _doubles,
]
library.GDALRegister_CesiumTerrain()


def check(error: bytes | None) -> None:
    """Raise the error that an entry point returned, if any."""
    if error is not None:
        raise TerrainError(error.decode(errors="replace"))
