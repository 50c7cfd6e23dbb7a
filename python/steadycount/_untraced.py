"""Suspend what runs between a block's own instructions: tracers and the garbage collector."""

import gc
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from types import CodeType, FrameType, FunctionType, GeneratorType

from . import _native

MONITORING_TOOLS = range(6)
# The size shows that code objects have the layout that native/lines.c knows.
HAS_LINE_INDEX = sys.version_info[:2] == (3, 11) and CodeType.__basicsize__ == 184


def _all_code() -> Iterator[CodeType]:
    """The collector does not track code objects, so find them through those that it does."""
    pending = []
    for tracked in gc.get_objects():
        if type(tracked) is FunctionType:
            pending.append(tracked.__code__)
        elif type(tracked) is GeneratorType:
            pending.append(tracked.gi_code)
    frame: FrameType | None = sys._getframe()
    while frame:
        pending.append(frame.f_code)
        frame = frame.f_back
    seen = set()
    while pending:
        code = pending.pop()
        if id(code) not in seen:
            seen.add(id(code))
            pending.extend(inner for inner in code.co_consts if isinstance(inner, CodeType))
            yield code


def forget_tracing(traced: Iterable[CodeType]) -> None:
    """Make code cost what it did before a tracer or profiler saw it."""
    for code in traced if HAS_LINE_INDEX else ():
        _native.drop_line_index(code)


def _suspend_monitoring(undo: ExitStack) -> None:
    """From Python 3.12, coverage and profilers may use sys.monitoring."""
    monitoring = getattr(sys, "monitoring", None)
    for tool in MONITORING_TOOLS:
        if monitoring and monitoring.get_tool(tool):
            undo.callback(monitoring.set_events, tool, monitoring.get_events(tool))
            monitoring.set_events(tool, 0)
            for code in _all_code():
                if events := monitoring.get_local_events(tool, code):
                    undo.callback(monitoring.set_local_events, tool, code, events)
                    monitoring.set_local_events(tool, code, 0)


class Untraced:
    """
    A context in which no tracer, profiler or automatic collection runs.
    With `settle`, objects also cost the same in it whatever was allocated before.
    """

    def __init__(self, settle: bool = False) -> None:
        self._settle = settle

    def __enter__(self) -> None:
        self._trace, self._profile = sys.gettrace(), sys.getprofile()
        self._local_trace = sys._getframe().f_trace
        if self._trace:
            sys.settrace(None)
        if self._profile:
            sys.setprofile(None)
        self._undo = ExitStack()
        _suspend_monitoring(self._undo)
        if gc.isenabled():
            self._undo.callback(gc.enable)
            gc.disable()
        if self._settle:
            if self._trace or self._profile:
                forget_tracing(_all_code())
            # The interpreter keeps spare floats, tuples and the like until a full collection.
            gc.collect()
            self._held = _native.settle_pools()

    def __exit__(self, *exception: object) -> None:
        self._held = None
        self._undo.close()
        if self._profile:
            # Before Python 3.12, cProfile's hook is an object that only it can install.
            getattr(self._profile, "enable", lambda: sys.setprofile(self._profile))()
        if self._trace:
            # The tracer saw __enter__ called. Show it this return, to keep its stack in step.
            sys._getframe().f_trace = self._local_trace
            sys.settrace(self._trace)
