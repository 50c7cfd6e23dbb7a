"""Suspend what runs between a block's own instructions: tracers and the garbage collector."""

import gc
import sys
from contextlib import ExitStack

from . import _code, _native


def _suspend_monitoring(undo: ExitStack) -> None:
    """From Python 3.12, coverage and profilers may use sys.monitoring."""
    monitoring = getattr(sys, "monitoring", None)
    for tool in _code.MONITORING_TOOLS:
        if monitoring and monitoring.get_tool(tool):
            undo.callback(monitoring.set_events, tool, monitoring.get_events(tool))
            monitoring.set_events(tool, 0)
            for code in _code.all_code():
                if events := monitoring.get_local_events(tool, code):
                    undo.callback(monitoring.set_local_events, tool, code, events)
                    monitoring.set_local_events(tool, code, 0)


class Untraced:
    """
    A context in which no tracer, profiler or automatic collection runs.
    With `settle`, code and objects also cost the same in it whatever ran before.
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
            _code.settle()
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
