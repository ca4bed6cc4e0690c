"""The C entry points of the driver's module. ctypes releases the GIL during each call."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np

from ._module import load
from ._progress import Callback

if TYPE_CHECKING:
    from osgeo import gdal

Name = str | os.PathLike[str]


class TerrainError(RuntimeError):
    """The work failed or was cancelled. The message names the file and the cause."""


class _OutOfMemoryError(TerrainError, MemoryError):
    """There is no room for an array."""


@contextmanager
def allocating(job: str, way_out: str) -> Iterator[None]:
    """Name the job and the way out if NumPy runs out of memory."""
    try:
        yield
    except MemoryError as error:
        raise _OutOfMemoryError(f"out of memory while {job}; {way_out}") from error


def _raise_if_any(error: bytes | None, *_: object) -> Any:  # noqa: ANN401
    if error is not None:
        raise TerrainError(error.decode(errors="replace"))


_doubles = np.ctypeslib.ndpointer(np.float64, flags="C_CONTIGUOUS")
_texts = POINTER(c_char_p)

_ARGUMENTS: dict[str, list[Any]] = {
    "Sample": [c_void_p, c_char_p, POINTER(c_int), c_size_t, _doubles, _doubles, _doubles],
    "Drape": [c_void_p, c_char_p, c_char_p, c_char_p, _texts, Callback, POINTER(c_size_t)],
    "Save": [c_void_p, c_char_p, _texts, Callback],
    "Write": [c_void_p, c_char_p, _texts, Callback],
    "Check": [c_char_p, _texts, Callback, _texts],
}

library = load()
for _name, _types in _ARGUMENTS.items():
    _function = getattr(library, f"CesiumTerrain{_name}")
    _function.argtypes, _function.restype, _function.errcheck = _types, c_char_p, _raise_if_any


def handle_of(dataset: gdal.Dataset) -> int:
    """Return the address of an open osgeo dataset."""
    if not (getattr(dataset, "this", None) and hasattr(dataset, "RasterCount")):
        raise TypeError(f"expected an open osgeo.gdal.Dataset, not {dataset!r}")
    return int(dataset.this)


def handle_and_name(terrain: Name | gdal.Dataset) -> tuple[int | None, bytes]:
    """Return a terrain as the entry points take it."""
    if isinstance(terrain, str | os.PathLike):
        return None, os.fsencode(terrain)
    return handle_of(terrain), os.fsencode(terrain.GetDescription() or "the dataset")


def text_list(items: list[str]) -> ctypes.Array[c_char_p]:
    """Return GDAL's kind of list, which ends in a null."""
    return (c_char_p * (len(items) + 1))(*map(os.fsencode, items))


# What stands between a list's items, where that is not the "|" of an option that repeats.
_JOINERS = {"time": "/", "tint": ",", "building_colors": ","}


def _text(value: object, joiner: str) -> str:
    if isinstance(value, np.ndarray | np.bool_):
        value = value.tolist()
    if isinstance(value, bool):
        return "YES" if value else "NO"
    if isinstance(value, Mapping):
        return "|".join(pairs(value))
    if isinstance(value, list | tuple):
        is_one_value = any(isinstance(item, int | float | np.number) for item in value)
        text = ("," if is_one_value else joiner).join(_text(item, ",") for item in value)
        # A file called "a|b" must not be taken for the list of a and b.
        if joiner == "|" and len(value) > 1 and os.path.exists(text):
            return "||".join(_text(item, ",") for item in value)
        return text
    return value.isoformat() if hasattr(value, "isoformat") else str(value)


def pairs(options: Mapping[str, object]) -> list[str]:
    """Return NAME=VALUE for each option that is not None."""
    return [
        f"{name.upper()}={_text(value, _JOINERS.get(name.lower(), '|'))}"
        for name, value in options.items()
        if value is not None
    ]
