"""The pytest plugin: its options, the `steady` fixture, and what it adds to pytest's output."""

import os
from typing import Any

import pytest

from . import _benchmarks, _child, _gate, _native, _parent, testing
from ._hooks import hookimpl

PARENT = pytest.StashKey[_parent.Parent]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("steadycount")
    group.addoption(
        "--steadycount", action="store_true",
        help="also gate the tests that were written for pytest-benchmark or pytest-codspeed",
    )
    group.addoption(
        "--steadycount-update", action="store_true",
        help="record baselines instead of comparing with them",
    )
    group.addoption(
        "--steadycount-no-reexec", action="store_true",
        help="run the gated tests in this process, and not in a child under stable conditions",
    )
    parser.addini("steadycount_baseline", f"the baseline file (default: {_gate.BASELINE_FILE})")
    parser.addini(
        "steadycount_limit", "how much a cost may exceed its baseline, in percent",
        default=str(_native.DEFAULT_LIMIT),
    )


@hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, args: list[str]) -> None:
    if early_config.known_args_namespace.steadycount:
        _benchmarks.stand_in_for_absent_plugins(early_config, args)
    # A pytest that one of the gated tests starts is no such child.
    if files := os.environ.pop(_child.VARIABLE, None):
        early_config.pluginmanager.register(_child.Child(early_config, files), _child.VARIABLE)


def _is_gated(item: pytest.Item) -> bool:
    return "steady" in getattr(item, "fixturenames", ()) or (
        item.config.option.steadycount and _benchmarks.is_benchmark(item))


@hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    _gate.default_limit(config)
    _gate.is_updating(config)
    if config.option.steadycount:
        config.option.benchmark_skip = config.option.codspeed = False
        for name in _benchmarks.NAMES:
            config.addinivalue_line("markers", f"{name}: a benchmark, which --steadycount gates")
        config.pluginmanager.register(_benchmarks.Benchmarks())
    if not config.pluginmanager.has_plugin(_child.VARIABLE):
        config.stash[PARENT] = _parent.Parent(config, _is_gated)
        config.pluginmanager.register(config.stash[PARENT])


@hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Any:
    report = (yield).get_result()
    if rows := item.stash.get(_gate.ROWS, None):
        report.steadycount = rows
        del item.stash[_gate.ROWS]


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    reports = [report for kind in terminalreporter.stats.values() for report in kind]
    rows = [row for report in reports for row in getattr(report, "steadycount", ())]
    lines = list(_gate.summary(rows)) if rows else []
    if recorded := sum(row["result"] == "recorded" for row in rows):
        lines.append(f"baselines recorded in {_gate.baseline_path(config)}: {recorded}")
    elif config.option.steadycount_update and not rows and not config.option.collectonly:
        lines.append("no baselines were recorded" + (
            "" if config.option.steadycount
            else "; for tests that use a `benchmark` fixture, add --steadycount"))
    if PARENT in config.stash and (reason := config.stash[PARENT].stayed_because):
        lines.append(f"counts may vary: the gated tests ran in pytest's own process, as {reason}")
    if lines:
        terminalreporter.section("steadycount")
        terminalreporter.write_line("\n".join(lines))


class Steady:
    """The `steady` fixture: two ways to take a cost, and the assertions on costs."""

    once = staticmethod(testing.once)
    warm = staticmethod(testing.warm)
    assert_at_most = staticmethod(testing.assert_at_most)
    assert_cheaper = staticmethod(testing.assert_cheaper)
    assert_growth = staticmethod(testing.assert_growth)
    assert_no_allocations = staticmethod(testing.assert_no_allocations)

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._gate = _gate.Gate(request.node)

    def assert_baseline(
        self, cost: testing.Cost, name: str | None = None, *, limit: float | None = None
    ) -> None:
        """Fail if `cost` is over this test's baseline. `name` tells apart several in one test."""
        __tracebackhide__ = True
        self._gate.check(cost, name, limit)


@pytest.fixture
def steady(request: pytest.FixtureRequest) -> Steady:
    """Performance assertions on exact instruction counts."""
    return Steady(request)
