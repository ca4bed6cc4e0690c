"""The C entry points of the driver's module. ctypes releases the GIL during each call."""

from __future__ import annotations

import ctypes
import json
import os
import reprlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ctypes import POINTER, c_char_p, c_int, c_size_t, c_void_p
from typing import TYPE_CHECKING, Any

import numpy as np

from ._module import load
from ._progress import Callback, Progress, run_reporting

if TYPE_CHECKING:
    from osgeo import gdal

Name = str | os.PathLike[str]


class TerrainError(RuntimeError):
    """The work failed or was cancelled. The message names the file and the cause."""


class _OutOfMemoryError(TerrainError, MemoryError):
    """There is no room for an array."""


@contextmanager
def allocating(job: str, advice: str) -> Iterator[None]:
    """Name the job and give advice if NumPy runs out of memory."""
    try:
        yield
    except MemoryError as error:
        raise _OutOfMemoryError(f"out of memory while {job}; {advice}") from error


def _raise_if_any(error: bytes | None, *_: object) -> Any:  # noqa: ANN401
    if error is not None:
        raise TerrainError(respell(error.decode(errors="replace")))


_doubles = np.ctypeslib.ndpointer(np.float64, flags="C_CONTIGUOUS")
_texts = POINTER(c_char_p)

_ARGUMENTS: dict[str, list[Any]] = {
    "Sample": [c_void_p, c_char_p, POINTER(c_int), c_size_t, _doubles, _doubles, _doubles],
    "Drape": [c_void_p, c_char_p, c_char_p, c_char_p, _texts, Callback, POINTER(c_size_t)],
    "Save": [c_void_p, c_char_p, _texts, Callback],
    "Write": [c_void_p, c_char_p, _texts, Callback],
    "Tile": [_texts, c_char_p, _texts, Callback, _texts],
    "Copy": [c_char_p, c_char_p, _texts, Callback, _texts],
    "Shade": [c_char_p, c_char_p, _texts, Callback, _texts],
    "View": [c_char_p, c_char_p, _texts, Callback, _texts],
    "Study": [c_char_p, c_char_p, _texts, Callback, _texts],
    "Sunlight": [c_char_p, c_char_p, _texts, Callback, _texts],
    "Check": [c_char_p, _texts, Callback, _texts],
}

library = load()
for _name, _types in _ARGUMENTS.items():
    _function = getattr(library, f"CesiumTerrain{_name}")
    _function.argtypes, _function.restype, _function.errcheck = _types, c_char_p, _raise_if_any
library.CesiumTerrainRespell.restype = c_char_p


def respell(message: str) -> str:
    """Write `GROUND=clamp` in one of the driver's messages as `ground="clamp"`."""
    return str(library.CesiumTerrainRespell(message.encode(errors="replace")).decode())


def handle_of(dataset: gdal.Dataset) -> int:
    """Return the address of an open osgeo dataset."""
    if not (getattr(dataset, "this", None) and hasattr(dataset, "RasterCount")):
        raise TypeError(f"expected an open osgeo.gdal.Dataset, not {reprlib.repr(dataset)}")
    return int(dataset.this)


def handle_and_name(terrain: Name | gdal.Dataset) -> tuple[int | None, bytes]:
    """Return a terrain as the entry points take it."""
    if isinstance(terrain, str | os.PathLike):
        return None, os.fsencode(terrain)
    return handle_of(terrain), os.fsencode(terrain.GetDescription() or "the dataset")


# What stands between a list's items, where that is not the "|" of an option that repeats.
_JOINERS = {"time": "/", "leaf_season": "/", "hours": "-", "tint": ",", "building_colors": ","}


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


def option_list(options: Mapping[str, object]) -> ctypes.Array[c_char_p]:
    """Return options as the entry points take them."""
    return text_list(pairs(options))


def text_list(items: Sequence[Name]) -> ctypes.Array[c_char_p]:
    """Return GDAL's kind of list, which ends in a null."""
    return (c_char_p * (len(items) + 1))(*map(os.fsencode, items))


def report_of(
    entry_point: Callable[..., object], *arguments: object, progress: Progress | None
) -> dict[str, Any]:
    """Run a job whose last two parameters are a progress function and its report as JSON."""
    report = c_char_p()
    run_reporting(
        lambda callback: entry_point(*arguments, callback, ctypes.byref(report)), progress
    )
    return dict(json.loads(report.value or b""))


def checked(work: Callable[[], Any]) -> Any:  # noqa: ANN401
    """Turn a failure in osgeo.gdal into a TerrainError, whether or not its exceptions are on."""
    from osgeo import gdal

    try:
        result = work()
    except RuntimeError as error:
        raise TerrainError(respell(str(error))) from None
    if result is None:
        raise TerrainError(respell(gdal.GetLastErrorMsg()))
    return result
