"""Taking the cost of a call: warming it up, measuring it, and naming its Python functions."""

import functools
import gc
import types
from collections.abc import Awaitable, Callable
from typing import Any

from . import _code, _lookups, _native
from ._counting import Counts, calibrated, checked, counter_for
from ._untraced import Untraced

__tracebackhide__ = True

MEASURED_CALLS = 3
THREAD_SHARE = 0.25  # a smaller gap may be the hook's own error
Arguments = tuple[tuple[object, ...], dict[str, object]]


class Cost(Counts):
    """What a block or a call took, with the functions that took it."""

    __slots__ = ("_hooked",)

    @property
    def instructions(self) -> int:
        return self["instructions"]


def handle_of(cost: Cost) -> "_native.CostHandle":
    if not isinstance(cost, Cost):
        raise TypeError(f"expected a cost from warm() or once(), not {type(cost)}")
    return cost._ended()[1]


@functools.cache
def meter() -> _native.Counter:
    counter = calibrated(_native.Counter())
    _lookups.leave_misses_out()
    return counter


def refuse_unstarted(result: object) -> None:
    """Such a call has run none of its body, and would pass any gate."""
    if isinstance(result, types.GeneratorType | types.AsyncGeneratorType):
        raise TypeError(
            f"the call only makes an unstarted {type(result).__name__}: "
            "consume it, as in lambda: list(function())"
        )


def instructions_or_nothing(cost: Cost) -> int:
    return cost.instructions if cost.reading("instructions").status == "counted" else -1


class Calls:
    """The calls of one function. `prepare` gives the arguments of each, unmeasured."""

    def __init__(self, function: Callable[..., Any], prepare: Callable[[], Arguments]) -> None:
        self._function: Callable[..., Any] = checked(function)
        self._prepare = prepare
        self._loop: Any = None  # once the function has turned out to return coroutines

    def __enter__(self) -> "Calls":
        return self

    def __exit__(self, *exception: object) -> None:
        if self._loop:
            self._loop.close()

    def _run(self, awaitable: Awaitable[object]) -> object:
        """An asynchronous test's own loop stands still meanwhile."""
        import asyncio

        self._loop = self._loop or asyncio.new_event_loop()
        outer = asyncio._get_running_loop()
        # From Python 3.14, the task that is running is the thread's, and not the loop's.
        task = asyncio.current_task(outer) if outer else None
        if task:
            asyncio._leave_task(outer, task)
        asyncio._set_running_loop(None)
        try:
            return self._loop.run_until_complete(awaitable)
        finally:
            asyncio._set_running_loop(outer)
            if task:
                asyncio._enter_task(outer, task)

    def _finished(self, result: object) -> object:
        return self._run(result) if isinstance(result, types.CoroutineType) else result

    def make(self) -> object:
        """Make a call that is not measured."""
        arguments, keywords = self._prepare()
        return self._finished(self._function(*arguments, **keywords))

    async def _await_in(self, cost: Cost, coroutine: Awaitable[object]) -> object:
        with cost:
            return await coroutine

    async def _call_in(self, cost: Cost, prepared: Arguments) -> object:
        with cost:
            return await self._function(*prepared[0], **prepared[1])

    def _measure(self) -> Cost:
        cost, prepared = Cost(meter()), self._prepare()
        if self._loop:
            cost.result = self._run(self._call_in(cost, prepared))
            return cost
        cost.result = cost._call(self._function, *prepared)
        if isinstance(cost.result, types.CoroutineType):
            coroutine, cost = cost.result, Cost(meter())
            cost.result = self._run(self._await_in(cost, coroutine))
        return cost

    def cheapest(self, unmeasured: int, measured: int) -> Cost:
        meter()
        costs = []
        with Untraced(settle=True):
            for call in range(unmeasured + measured):
                if call < unmeasured:
                    self.make()
                else:
                    costs.append(self._measure())
                gc.collect(0)
        # A cost that is not a full count comes first, so that no assertion can pass on the others.
        return min(costs, key=instructions_or_nothing)

    def name_functions(self, cost: Cost) -> None:
        """Make one more call, to share `cost` out among Python functions."""
        if instructions_or_nothing(cost) < 0:
            return
        arguments, keywords = self._prepare()
        call: Callable[[], Any] = functools.partial(self._function, *arguments, **keywords)
        is_python = isinstance(self._function, types.FunctionType)
        with Untraced(settle=True):
            if self._loop:
                _set_stacks(cost, lambda: self._run(call()), is_python)
            else:
                _set_stacks(cost, call, is_python)


@functools.cache
def _hook_cost(counter: _native.Counter) -> int:
    return _native.attribute(counter, lambda: [callable(None) for _ in range(20)], (), 0)[1]


def _set_stacks(cost: Cost, call: Callable[[], object], is_python: bool) -> None:
    counter = counter_for("instructions", cost.reading("instructions").source or "auto", False)
    nodes = _native.attribute(counter, call, (), _hook_cost(counter))[0]
    _code.even_out(code for _, code, _, _ in nodes if code)
    if len(nodes) < 2:
        return
    # The first node is the time outside any function.
    stacks = [
        (caller - 1, getattr(code, "co_qualname", code.co_name).encode(errors="replace"),
         code.co_filename.encode(errors="replace"), calls, instructions)
        for caller, code, calls, instructions in nodes if code
    ]
    if not is_python:
        stacks.append((-1, b"[outside Python functions]", b"[unattributed]", 0, nodes[0][3]))
    # The hook sees one thread, and only ever adds to its count.
    elsewhere = cost.instructions - sum(node[3] for node in nodes)
    if elsewhere > cost.instructions * THREAD_SHARE:
        stacks.append((-1, b"[other threads and processes]", b"[unattributed]", 0, elsewhere))
    _native.set_stacks(handle_of(cost), stacks)
    setattr(cost, "_hooked", True)
