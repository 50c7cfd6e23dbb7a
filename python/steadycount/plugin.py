"""The pytest plugin: its options, the `steady` fixture, and what it adds to pytest's output."""

import argparse
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from . import _native, _reexec, testing
from ._readings import Error

BASELINE_FILE = "steadycount-baseline.json"
SECTION = "steadycount"
RECORDED = "baseline recorded"
CONDITIONS = pytest.StashKey[str]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("steadycount")
    group.addoption(
        "--steadycount-update", action="store_true",
        help="record baselines instead of comparing with them",
    )
    group.addoption(
        "--steadycount-no-reexec", action="store_true",
        help="do not start pytest again with the hash seed and glibc's routines fixed",
    )
    parser.addini("steadycount_baseline", f"the baseline file (default: {BASELINE_FILE})")
    parser.addini(
        "steadycount_limit", "how much a cost may exceed its baseline, in percent",
        default=str(_native.DEFAULT_LIMIT),
    )


def _baseline_path(config: pytest.Config) -> Path:
    if name := config.getini("steadycount_baseline"):
        return config.rootpath / str(name)
    # Without a configuration file, pytest's root depends on where it was started.
    for folder in () if config.inipath else (config.rootpath, *config.rootpath.parents):
        if os.path.exists(folder / BASELINE_FILE):
            return folder / BASELINE_FILE
        if os.path.exists(folder / ".git"):
            break
    return config.rootpath / BASELINE_FILE


def _limit(config: pytest.Config) -> float:
    try:
        return testing.percentage(config.getini("steadycount_limit"), "steadycount_limit")
    except ValueError as error:
        raise pytest.UsageError(error) from None


def _updating(options: argparse.Namespace) -> bool:
    try:
        return options.steadycount_update or _native.update_requested()
    except Error as error:
        raise pytest.UsageError(error.detail) from None


def pytest_load_initial_conftests(early_config: pytest.Config) -> Iterator[None]:
    options = early_config.known_args_namespace
    if _updating(options) or os.path.exists(_baseline_path(early_config)):
        early_config.stash[CONDITIONS] = (
            "counts may vary: not re-executed, as asked" if options.steadycount_no_reexec
            else _reexec.fix_conditions(early_config.invocation_params.args)
        )
    yield


# The outermost wrapper runs before output is captured, coverage starts or a conftest.py loads.
pytest.hookimpl(hookwrapper=True, tryfirst=True)(pytest_load_initial_conftests)


def pytest_configure(config: pytest.Config) -> None:
    _limit(config)


def pytest_report_header(config: pytest.Config) -> list[str]:
    return [f"steadycount: {config.stash[CONDITIONS]}"] if CONDITIONS in config.stash else []


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    """Notes travel in the reports of tests, which is how they come back from xdist's workers."""
    notes = [
        (report.nodeid, text)
        for outcome in ("passed", "failed") for report in terminalreporter.stats.get(outcome, ())
        for title, text in report.sections if title == f"Captured {SECTION} call"
    ]
    lines = [f"{test}: {text}" for test, text in notes if text != RECORDED]
    recorded = len(notes) - len(lines)
    # The file is written in a fixture's teardown.
    if recorded and all(r.when != "teardown" for r in terminalreporter.stats.get("error", ())):
        lines.append(f"baselines recorded in {_baseline_path(config)}: {recorded}")
    if lines:
        terminalreporter.section(SECTION)
        terminalreporter.write_line("\n".join(lines))


class Steady:
    """The `steady` fixture: two ways to take a cost, and four assertions on costs."""

    once = staticmethod(testing.once)
    warm = staticmethod(testing.warm)
    assert_at_most = staticmethod(testing.assert_at_most)
    assert_cheaper = staticmethod(testing.assert_cheaper)
    assert_growth = staticmethod(testing.assert_growth)

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self._request = request
        self._names: set[str | None] = set()

    def assert_baseline(
        self, cost: testing.Cost, name: str | None = None, *, limit: float | None = None
    ) -> None:
        """Fail if `cost` is over this test's baseline. `name` tells apart several in one test."""
        __tracebackhide__ = True
        if name in self._names:
            raise ValueError("this test has checked that baseline already: give each its own name")
        self._names.add(name)
        item, config = self._request.node, self._request.config
        baselines: testing.Baselines = self._request.getfixturevalue("_steadycount_baselines")
        # Unlike a node ID, this depends neither on pytest's root nor on xdist's groups.
        parts = [
            os.path.relpath(item.path, _baseline_path(config).parent),
            *(node.name for node in item.listchain() if isinstance(node, pytest.Class)),
            item.name, *([] if name is None else [name]),
        ]
        notes = baselines.check("::".join(parts), cost, _limit(config) if limit is None else limit)
        item.add_report_section("call", SECTION, RECORDED if baselines.update else notes.rstrip())


@pytest.fixture(scope="session")
def _steadycount_baselines(pytestconfig: pytest.Config) -> Iterator[testing.Baselines]:
    baselines = testing.Baselines(
        _baseline_path(pytestconfig), update=_updating(pytestconfig.option),
        how_to_update="run pytest --steadycount-update",
    )
    yield baselines
    baselines.save()


@pytest.fixture
def steady(request: pytest.FixtureRequest) -> Steady:
    """Performance assertions on exact instruction counts."""
    return Steady(request)
