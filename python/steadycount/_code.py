"""
Make Python code cost the same whatever has run before.

A code object remembers its past, in another way in each version of the interpreter:

- 3.10 gives it caches for names and attributes on its 1,024th call.
- 3.11 gives it an index of its lines when a tracer or profiler first sees it: see native/lines.c.
- 3.12 splits its fused instructions at that time, and later versions index its lines.

The last cannot be undone, so there all code is made to look as if it had been traced.
"""

import gc
import sys
from collections.abc import Container, Iterable, Iterator
from types import CodeType, FrameType, FunctionType, GeneratorType
from typing import Any

from . import _native

MONITORING_TOOLS = range(6)
# The size shows that code objects have the layout that native/lines.c knows.
HAS_LINE_INDEX = sys.version_info[:2] == (3, 11) and CodeType.__basicsize__ == 184

# By id(), since equal code objects have separate states. Keeping them keeps each id unique.
_made_traced: dict[int, CodeType] = {}


def all_code(known: Container[int] = ()) -> Iterator[CodeType]:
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
        if id(code) not in known and id(code) not in seen:
            seen.add(id(code))
            pending.extend(inner for inner in code.co_consts if isinstance(inner, CodeType))
            yield code


def stop_counting_calls() -> None:
    """Code that has its caches keeps them, so the earlier this is called, the better."""
    getattr(sys, "_deactivate_opcache", lambda: None)()


def _make_traced(monitoring: Any, codes: Iterable[CodeType]) -> None:
    """A tool that is in use will do, as none has any events just now."""
    free = [tool for tool in MONITORING_TOOLS if monitoring.get_tool(tool) is None]
    tool = (free or MONITORING_TOOLS)[-1]
    if free:
        monitoring.use_tool_id(tool, "steadycount")
    for code in codes:
        _made_traced[id(code)] = code
        monitoring.set_local_events(tool, code, monitoring.events.LINE)
        monitoring.set_local_events(tool, code, 0)
    if free:
        monitoring.free_tool_id(tool)


def even_out(codes: Iterable[CodeType]) -> None:
    """Remove the difference that tracing makes. No tracer or profiler may be running."""
    if monitoring := getattr(sys, "monitoring", None):
        _make_traced(monitoring, codes)
    for code in codes if HAS_LINE_INDEX else ():
        _native.drop_line_index(code)


def settle() -> None:
    stop_counting_calls()
    even_out(all_code(_made_traced))
