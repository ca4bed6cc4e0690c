"""Gives functions the keywords that the C++ requests declare, with their types and help."""

import functools
import inspect
import os
from collections.abc import Callable, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple, ParamSpec, TypeVar, get_args

import numpy as np

from ._native import library, respell

Text = str | os.PathLike[str] | float | date | Sequence[Any] | np.ndarray[Any, Any]
Settings = str | Sequence[str] | Mapping[str, object]
_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Option(NamedTuple):
    """An option as its C++ request declares it. What the declaration lacks is empty."""

    name: str
    type: object
    help: str
    choices: tuple[str, ...]
    default: str
    range: tuple[float, ...]
    group: str


def describe(keywords: type) -> dict[str, Option]:
    """Return the options in a class of `cesium_terrain.options`, by their upper-case names."""
    return {name.upper(): get_args(hint)[1] for name, hint in keywords.__annotations__.items()}


def takes(
    keywords: type,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    """List a function's `**options` in its signature and its help, and refuse any others."""

    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        signature = inspect.signature(function)
        *parameters, _ = signature.parameters.values()
        lines = [inspect.getdoc(function) or "", "", "Keyword Args:"]
        for name, hint in keywords.__annotations__.items():
            annotation, option = get_args(hint)
            kind = inspect.Parameter.KEYWORD_ONLY
            parameters.append(inspect.Parameter(name, kind, default=None, annotation=annotation))
            lines.append(f"    {name}: {respell(option.help)}.")
        signature = signature.replace(parameters=parameters)

        @functools.wraps(function)
        def call(*arguments: _Arguments.args, **given: _Arguments.kwargs) -> _Result:
            for name in given:
                if name.lower() not in signature.parameters:  # GDAL would only warn.
                    known = ", ".join(sorted(keywords.__annotations__))
                    raise TypeError(f"there is no option {name!r}, only {known}")
            try:
                library.CesiumTerrainHoldWarnings()
                return function(*arguments, **given)
            finally:
                library.CesiumTerrainReleaseWarnings()

        call.__dict__["__signature__"], call.__doc__ = signature, "\n".join(lines)
        return call

    return decorate
