"""Costs that repeat, and assertions on them. The pytest fixture `steady` offers all of these."""

import math
import os
import platform
import sys
from collections.abc import Callable, Mapping

from . import _native
from ._costs import MEASURED_CALLS, Arguments, Calls, Cost, handle_of, meter, refuse_unstarted
from ._untraced import Untraced

__all__ = [
    "Baselines", "Cost", "assert_at_most", "assert_cheaper", "assert_growth",
    "assert_no_allocations", "once", "warm",
]

# pytest then reports a failure at the caller's line.
__tracebackhide__ = True

DEFAULT_WARMUP = 10
HOOKED_NOTE = "Functions were counted in one more call, under a profile hook that inflates them."
NATIVE_NOTE = "These are native functions; warm() names Python ones."


def once() -> Cost:
    """A context manager that measures its block once, first-call costs included."""
    return Cost(meter(), Untraced(settle=True))


def warm(
    function: Callable[..., object], /, *arguments: object,
    setup: Callable[[], object] | None = None, warmup: int = DEFAULT_WARMUP, **keywords: object,
) -> Cost:
    """
    Call `function(*arguments, **keywords)` `warmup` + 4 times, and return the cost of a warmed-up
    call. `setup` runs before each call, unmeasured, and its result goes before the arguments.
    A coroutine is run to its end, in an event loop of its own.
    """
    def prepare() -> Arguments:
        return (setup(), *arguments) if setup else arguments, keywords

    if warmup < 1:
        raise ValueError("warmup is at least 1; once() measures a first call")
    with Calls(function, prepare) as calls:
        # Coverage tools see this call.
        refuse_unstarted(calls.make())
        cost = calls.cheapest(warmup - 1, MEASURED_CALLS)
        calls.name_functions(cost)
    return cost


def _require(verdict: "_native.Verdict", cost: Cost) -> str:
    passed, message = verdict
    if passed:
        return message
    note = HOOKED_NOTE if hasattr(cost, "_hooked") else NATIVE_NOTE
    raise AssertionError(f"{message.rstrip()}\n{note}")


def assert_at_most(cost: Cost, instructions: float) -> None:
    """Fail if `cost` is over a budget of `instructions`."""
    if not 0 <= instructions < 2**63:
        raise ValueError(f"a budget is a number of instructions, not {instructions!r}")
    _require(_native.expect_at_most(handle_of(cost), int(instructions)), cost)


def assert_no_allocations(cost: Cost) -> None:
    """Fail if `cost` called malloc() or its like. Python's pools of small objects are not seen."""
    _require(_native.expect_no_allocations(handle_of(cost)), cost)


def assert_cheaper(cheaper: Cost, dearer: Cost) -> None:
    """Fail unless `cheaper` took fewer instructions than `dearer`."""
    _require(_native.expect_cheaper(handle_of(cheaper), handle_of(dearer)), cheaper)


def assert_growth(order: str, costs: Mapping[int, Cost]) -> None:
    """Fail if `costs`, by size of input, grow faster than `order`, such as "O(n log n)"."""
    if not costs:
        raise ValueError("there are no costs to judge")
    handles = [(size, handle_of(costs[size])) for size in sorted(costs)]
    _require(_native.expect_growth(order, handles), costs[max(costs)])


def percentage(value: object, name: str) -> float:
    """Read a limit, given as a number or as text such as "1.5%"."""
    try:
        limit = float(str(value).strip().removesuffix("%"))
    except ValueError:
        limit = math.nan
    if not 0 <= limit < math.inf:
        raise ValueError(f"{name} is a percentage such as 0.5, not {value!r}")
    return limit


def _entry(name: str) -> str:
    """Versions of Python run different code, so each has its own entries."""
    return f"{name} ({sys.implementation.cache_tag})"


class Baselines:
    """A baseline file. With `update`, checks record their costs, and `save` writes them."""

    def __init__(
        self, path: str | os.PathLike[str], *, update: bool = False,
        how_to_update: str = "run with STEADYCOUNT_UPDATE=1",
    ) -> None:
        self.update = update or _native.update_requested()
        self._handle = _native.baselines_open(os.fsencode(path))
        self._how_to_update = how_to_update

    def check(self, name: str, cost: Cost, limit: float = _native.DEFAULT_LIMIT) -> str:
        """Fail if `cost` is over its baseline by more than `limit` percent. Return any notes."""
        limit = percentage(limit, "limit")
        seed = os.environ.get("PYTHONHASHSEED") or "random"
        runtime = f"Python {platform.python_version()}, hash seed {seed}"
        _native.set_runtime(handle_of(cost), runtime)
        verdict = _native.expect_gate(
            self._handle, _entry(name), handle_of(cost), limit, self.update, self._how_to_update
        )
        notes = _require(verdict, cost)
        return "" if self.update else notes

    def old_and_new(self, name: str, cost: Cost, event: str) -> tuple[int | None, int | None]:
        """The count of `event` in the baseline and in `cost`, where they hold one."""
        return _native.old_and_new(self._handle, _entry(name), handle_of(cost), event)

    def save(self) -> None:
        """Merge what was recorded into the file. Other processes may do so at the same time."""
        if self.update:
            _native.baselines_save(self._handle)
