"""`pytest --steadycount`: gate the tests that were written for pytest-benchmark or -codspeed."""

import importlib.util
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any

import pytest

from ._costs import MEASURED_CALLS, Arguments, Calls, instructions_or_nothing, refuse_unstarted
from ._gate import Gate
from ._hooks import hookimpl
from .testing import DEFAULT_WARMUP

__tracebackhide__ = True

NAMES = {"benchmark", "codspeed_benchmark"}  # of their fixtures, and of their marks
MOST_CALLS = DEFAULT_WARMUP + MEASURED_CALLS + 1
# In a call of so many instructions, the interpreter's own warming up is lost in the rest.
LONG_CALL = 20_000_000
# Their options that take no value. Any other is followed by one, unless it has an "=".
FLAGS = {
    "--codspeed", "--benchmark-only", "--benchmark-skip", "--benchmark-enable",
    "--benchmark-disable", "--benchmark-disable-gc", "--benchmark-autosave", "--benchmark-verbose",
    "--benchmark-quiet", "--benchmark-save-data", "--benchmark-warmup", "--benchmark-compare",
    "--benchmark-histogram",
}


def is_benchmark(item: pytest.Item) -> bool:
    return _uses_fixture(item) or any(item.get_closest_marker(name) for name in NAMES)


def _uses_fixture(item: pytest.Item) -> bool:
    return not NAMES.isdisjoint(getattr(item, "fixturenames", ()))


def stand_in_for_absent_plugins(config: pytest.Config, arguments: list[str]) -> None:
    """Drop the options of a plugin that is not there, and let its fixture's type be imported."""
    unknown = config._parser.parse_known_and_unknown_args(arguments)[1]
    for word in unknown:
        if word.startswith(("--benchmark-", "--codspeed")):
            start = arguments.index(word)
            del arguments[start:start + (1 if word in FLAGS or "=" in word else 2)]
    for package, module in ("pytest_benchmark", "fixture"), ("pytest_codspeed", "plugin"):
        if package not in sys.modules and not importlib.util.find_spec(package):
            stand_in = types.ModuleType(package)
            vars(stand_in).update({"BenchmarkFixture": Benchmark, module: stand_in})
            sys.modules[package] = sys.modules[f"{package}.{module}"] = stand_in


class Benchmark:
    """The `benchmark` fixture. It has no times, as when pytest-benchmark is disabled."""

    disabled, enabled, stats, group = True, False, None, None

    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self.name, self.fullname = gate.item.name, gate.item.nodeid
        self.extra_info: dict[str, object] = {}

    def __call__(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
        return self._judge(function, lambda: (arguments, keywords), MOST_CALLS)

    def pedantic(
        self, target: Callable[..., Any], args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None, setup: Callable[[], Any] | None = None,
        teardown: Callable[..., Any] | None = None, rounds: int = 1, warmup_rounds: int = 0,
        iterations: int = 1,
    ) -> Any:
        """This makes no more calls than the test allows."""
        last: list[Arguments] = []

        def tear_down() -> None:
            if last and teardown:
                teardown(*last[0][0], **last[0][1])

        def prepare() -> Arguments:
            tear_down()
            arguments, keywords = setup and setup() or (args, kwargs or {})
            last[:] = [(tuple(arguments), dict(keywords))]
            return last[0]

        try:
            allowed = (rounds + warmup_rounds) * iterations
            return self._judge(target, prepare, min(allowed, MOST_CALLS))
        finally:
            tear_down()

    def _judge(
        self, function: Callable[..., Any], prepare: Callable[[], Arguments], allowed: int
    ) -> Any:
        with Calls(function, prepare) as calls:
            if allowed > 1:
                refuse_unstarted(calls.make())
            cost = calls.cheapest(0, 1)
            refuse_unstarted(cost.result)
            # One call is kept for naming functions, which is slow, and so only done if needed.
            # It is made in any case, so that later tests meet the same state as when recorded.
            left = allowed - 3
            if left > 0 and 0 <= instructions_or_nothing(cost) < LONG_CALL:
                cost = calls.cheapest(max(left - MEASURED_CALLS, 0), min(left, MEASURED_CALLS))
            if left >= 0 and self._gate.would_pass(cost):
                calls.make()
            elif left >= 0:
                calls.name_functions(cost)
        self._gate.check(cost)
        return cost.result


class Benchmarks:
    """A plugin. It is registered after those whose fixtures it replaces."""

    @pytest.fixture
    def codspeed_benchmark(self, request: pytest.FixtureRequest) -> Benchmark:
        # pytest-benchmark checks the type of whatever has its fixture's name.
        theirs = getattr(sys.modules.get("pytest_benchmark.fixture"), "BenchmarkFixture", Benchmark)
        kind: Any = type("Benchmark", tuple(dict.fromkeys([Benchmark, theirs])), {})
        made: Benchmark = kind(Gate(request.node))
        return made

    @pytest.fixture
    def benchmark(self, codspeed_benchmark: Benchmark) -> Benchmark:
        return codspeed_benchmark

    @hookimpl(hookwrapper=True, trylast=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> Iterator[None]:
        """To pytest-codspeed, a mark without the fixture makes the whole test a benchmark."""
        test = pyfuncitem.obj
        if is_benchmark(pyfuncitem) and not _uses_fixture(pyfuncitem):
            pyfuncitem.obj = lambda **fixtures: Benchmark(Gate(pyfuncitem))(test, **fixtures)
        yield
        pyfuncitem.obj = test
