"""Runs native work with a progress function, so that Ctrl-C cancels it and comes out.

Python runs a signal's handler at the next bytecode of the main thread. During native work, that is
the first one of the progress callback, before any `try`, and ctypes would drop what the handler
raises. So while the work runs, each handler is wrapped in one that keeps its exception.
"""

from __future__ import annotations

import ctypes
import signal
import threading
from collections.abc import Callable
from functools import partial
from types import FrameType

import numpy as np

Progress = Callable[[float], bool | None]
"""Is told the share that is done, from 0 to 1, and may return False to cancel."""

Callback = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_double, ctypes.c_char_p, ctypes.c_void_p)

_Handler = Callable[[int, FrameType | None], object]


def _asks_to_stop(progress: Progress, done: float) -> bool:
    answer = progress(done)
    return isinstance(answer, bool | np.bool_) and not answer


def _is_in_progress_function(frame: FrameType | None) -> bool:
    """Tell whether an exception would reach the callback's `try` before it reaches ctypes."""
    while frame is not None and frame.f_code is not _NativeCall.report.__code__:
        if frame.f_code is _asks_to_stop.__code__:
            return True
        frame = frame.f_back
    return False


class _NativeCall:
    """One call of native work. Once it is cancelled it stays so, as some drivers ask again."""

    def __init__(self, progress: Progress | None) -> None:
        self.progress = progress
        self.is_cancelled = False
        self.has_ended = False
        self.raised: list[BaseException] = []

    def report(self, done: float, *_: object) -> int:
        try:
            if self.progress is not None and not (self.is_cancelled or self.raised):
                self.is_cancelled = _asks_to_stop(self.progress, done)
        except BaseException as error:
            self.raised.append(error)
        return 0 if self.is_cancelled or self.raised else 1

    def handle(self, handler: _Handler, number: int, frame: FrameType | None) -> None:
        try:
            handler(number, frame)
        except BaseException as error:
            self.raised.append(error)
            # The user's function may be waiting for something, and only an exception ends that.
            if self.has_ended or _is_in_progress_function(frame):
                raise


def run_reporting(work: Callable[[object], object], progress: Progress | None) -> None:
    """Call `work` with a callback for GDAL. What a signal or `progress` raises cancels it."""
    call = _NativeCall(progress)
    wrapped: list[tuple[signal.Signals, _Handler, _Handler]] = []
    try:
        if threading.current_thread() is threading.main_thread():
            for number in signal.valid_signals():
                if callable(handler := signal.getsignal(number)):
                    wrapped.append((number, handler, partial(call.handle, handler)))
                    signal.signal(number, wrapped[-1][2])
        if not call.raised:
            work(Callback(call.report))
    finally:
        call.has_ended = True
        for number, handler, wrapper in wrapped:
            if signal.getsignal(number) is wrapper:  # A handler may have put another in its place.
                signal.signal(number, handler)
        if call.raised:
            raise call.raised[0] from None
