"""Costs that repeat, and assertions on them. The pytest fixture `steady` offers all of these."""

import functools
import gc
import math
import os
import platform
import sys
import types
from collections.abc import Callable, Mapping

from . import _native
from ._counting import Counts, calibrated, checked, counter_for
from ._untraced import Untraced

__all__ = [
    "Baselines", "Cost", "assert_at_most", "assert_cheaper", "assert_growth", "once", "warm",
]

# pytest then reports a failure at the caller's line.
__tracebackhide__ = True

DEFAULT_WARMUP = 10
MEASURED_CALLS = 3
THREAD_SHARE = 0.25  # a smaller gap may be the hook's own error
HOOKED_NOTE = "Functions were counted in one more call, under a profile hook that inflates them."
NATIVE_NOTE = "These are native functions; warm() names Python ones."


class Cost(Counts):
    """What a block or a call took, with the functions that took it."""

    __slots__ = ("_hooked",)

    @property
    def instructions(self) -> int:
        return self["instructions"]


@functools.cache
def _meter() -> _native.Counter:
    return calibrated(_native.Counter())


def once() -> Cost:
    """A context manager that measures its block once, first-call costs included."""
    return Cost(_meter(), Untraced(settle=True))


def warm(
    function: Callable[..., object], /, *arguments: object,
    setup: Callable[[], object] | None = None, warmup: int = DEFAULT_WARMUP,
) -> Cost:
    """
    Call `function(*arguments)` `warmup` + 4 times, and return the cost of a warmed-up call.
    `setup` runs before each call, unmeasured, and its result goes before the arguments.
    """
    def fresh() -> tuple[object, ...]:
        return (setup(), *arguments) if setup else arguments

    if warmup < 1:
        raise ValueError("warmup is at least 1; once() measures a first call")
    # Coverage tools see this call.
    _refuse_unstarted(checked(function)(*fresh()))
    meter, costs = _meter(), []
    with Untraced(settle=True):
        for call in range(1, warmup + MEASURED_CALLS):
            if call < warmup:
                function(*fresh())
            else:
                costs.append(Cost(meter))
                costs[-1].result = costs[-1]._call(function, fresh())
            gc.collect(0)
        # A cost that is not a full count comes first, so that no assertion can pass on the others.
        cost = min(costs, key=_instructions_or_nothing)
        if _instructions_or_nothing(cost) >= 0:
            _name_python_functions(cost, function, fresh())
    return cost


def _refuse_unstarted(result: object) -> None:
    """Such a call has run none of its body, and would pass any gate."""
    if isinstance(result, types.CoroutineType):
        result.close()
        remedy = "run it, as in warm(lambda: asyncio.run(function()))"
    elif isinstance(result, types.GeneratorType | types.AsyncGeneratorType):
        remedy = "consume it, as in warm(lambda: list(function()))"
    else:
        return
    raise TypeError(f"the call only makes an unstarted {type(result).__name__}: {remedy}")


def _instructions_or_nothing(cost: Cost) -> int:
    return cost.instructions if cost.reading("instructions").status == "counted" else -1


@functools.cache
def _hook_cost(counter: _native.Counter) -> int:
    return _native.attribute(counter, lambda: [callable(None) for _ in range(20)], (), 0)[1]


def _name_python_functions(
    cost: Cost, function: Callable[..., object], arguments: tuple[object, ...]
) -> None:
    counter = counter_for("instructions", cost.reading("instructions").source or "auto", False)
    nodes = _native.attribute(counter, function, arguments, _hook_cost(counter))[0]
    if len(nodes) < 2:
        return
    # The first node is the time outside any function.
    stacks = [
        (caller - 1, getattr(code, "co_qualname", code.co_name).encode(errors="replace"),
         code.co_filename.encode(errors="replace"), calls, instructions)
        for caller, code, calls, instructions in nodes if code
    ]
    if not isinstance(function, types.FunctionType):
        stacks.append((-1, b"[outside Python functions]", b"[unattributed]", 0, nodes[0][3]))
    # The hook sees one thread, and only ever adds to its count.
    elsewhere = cost.instructions - sum(node[3] for node in nodes)
    if elsewhere > cost.instructions * THREAD_SHARE:
        stacks.append((-1, b"[other threads]", b"[unattributed]", 0, elsewhere))
    _native.set_stacks(_handle(cost), stacks)
    setattr(cost, "_hooked", True)


def _handle(cost: Cost) -> "_native.CostHandle":
    if not isinstance(cost, Cost):
        raise TypeError(f"expected a cost from warm() or once(), not {type(cost)}")
    return cost._ended()[1]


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
    _require(_native.expect_at_most(_handle(cost), int(instructions)), cost)


def assert_cheaper(cheaper: Cost, dearer: Cost) -> None:
    """Fail unless `cheaper` took fewer instructions than `dearer`."""
    _require(_native.expect_cheaper(_handle(cheaper), _handle(dearer)), cheaper)


def assert_growth(order: str, costs: Mapping[int, Cost]) -> None:
    """Fail if `costs`, by size of input, grow faster than `order`, such as "O(n log n)"."""
    if not costs:
        raise ValueError("there are no costs to judge")
    handles = [(size, _handle(costs[size])) for size in sorted(costs)]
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
        # Versions of Python run different code, so each has its own entries.
        name = f"{name} ({sys.implementation.cache_tag})"
        seed = os.environ.get("PYTHONHASHSEED") or "random"
        _native.set_runtime(_handle(cost), f"Python {platform.python_version()}, hash seed {seed}")
        verdict = _native.expect_gate(
            self._handle, name, _handle(cost), limit, self.update, self._how_to_update
        )
        notes = _require(verdict, cost)
        return "" if self.update else notes

    def save(self) -> None:
        """Merge what was recorded into the file. Other processes may do so at the same time."""
        if self.update:
            _native.baselines_save(self._handle)
