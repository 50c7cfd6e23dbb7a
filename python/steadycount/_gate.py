"""A test's baselines: where they are kept, what they are called, and the table of them all."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pytest

from . import _native, testing
from ._readings import Error

BASELINE_FILE = "steadycount-baseline.json"
BASELINES = pytest.StashKey[testing.Baselines]()
# A row travels in its test's report, which is how it comes back from another process.
ROWS = pytest.StashKey[list[dict[str, Any]]]()
EVENTS = "instructions", "model-cycles"
HEADINGS = ["gate", "event", "old", "new", "change", "result"]
RESULTS = "FAILED", "no verdict", "passed", "recorded"  # worst first


def baseline_path(config: pytest.Config) -> Path:
    if name := config.getini("steadycount_baseline"):
        return config.rootpath / str(name)
    # Without a configuration file, pytest's root depends on where it was started.
    for folder in () if config.inipath else (config.rootpath, *config.rootpath.parents):
        if os.path.exists(folder / BASELINE_FILE):
            return folder / BASELINE_FILE
        if os.path.exists(folder / ".git"):
            break
    return config.rootpath / BASELINE_FILE


def default_limit(config: pytest.Config) -> float:
    try:
        return testing.percentage(config.getini("steadycount_limit"), "steadycount_limit")
    except ValueError as error:
        raise pytest.UsageError(error) from None


def is_updating(config: pytest.Config) -> bool:
    try:
        return config.option.steadycount_update or _native.update_requested()
    except Error as error:
        raise pytest.UsageError(error.detail) from None


class Gate:
    """The baselines of one test."""

    def __init__(self, item: pytest.Item) -> None:
        self.item = item
        self._names: set[str | None] = set()

    def _baselines(self) -> testing.Baselines:
        config = self.item.config
        if BASELINES not in config.stash:
            option = " --steadycount" * config.option.steadycount
            config.stash[BASELINES] = testing.Baselines(
                baseline_path(config), update=is_updating(config),
                how_to_update=f"run pytest{option} --steadycount-update",
            )
        return config.stash[BASELINES]

    def _entry(self, name: str | None) -> str:
        """Unlike a node ID, this depends neither on pytest's root nor on xdist's groups."""
        item = self.item
        return "::".join([
            os.path.relpath(item.path, baseline_path(item.config).parent),
            *(node.name for node in item.listchain() if isinstance(node, pytest.Class)),
            item.name, *([] if name is None else [name]),
        ])

    def would_pass(self, cost: testing.Cost) -> bool:
        """Whether `check` would compare `cost` and pass it."""
        if self._baselines().update:
            return False
        try:
            self._baselines().check(self._entry(None), cost, default_limit(self.item.config))
        except AssertionError:
            return False
        return True

    def check(
        self, cost: testing.Cost, name: str | None = None, limit: float | None = None
    ) -> None:
        __tracebackhide__ = True
        if name in self._names:
            raise ValueError("this test has checked that baseline already: give each its own name")
        self._names.add(name)
        baselines, entry = self._baselines(), self._entry(name)
        row: dict[str, Any] = {event: baselines.old_and_new(entry, cost, event) for event in EVENTS}
        row.update(name=entry, notes="", result=RESULTS[None in row["instructions"]])
        try:
            row["notes"] = baselines.check(
                entry, cost, default_limit(self.item.config) if limit is None else limit)
            baselines.save()
            row["result"] = "recorded" if baselines.update else "passed"
        finally:
            self.item.stash[ROWS] = [*self.item.stash.get(ROWS, ()), row]


def _change(old: int | None, new: int | None) -> float | None:
    return new / old - 1 if old and new is not None else None


def _lines(row: dict[str, Any]) -> Iterator[list[str]]:
    """A line for each event that either side holds. The first has the name and the result."""
    name, result = row["name"], row["result"]
    for event in EVENTS:
        if name or row[event] != (None, None):
            change = _change(*row[event])
            counts = ("-" if count is None else f"{count:,}" for count in row[event])
            yield [name, event, *counts, "-" if change is None else f"{change:+.2%}", result]
        name = result = ""


def summary(rows: Iterable[dict[str, Any]]) -> Iterator[str]:
    """The lines of a table, worst first, and then any notes."""
    rows = sorted(rows, key=lambda row: (
        RESULTS.index(row["result"]), -(_change(*row["instructions"]) or 0), row["name"]))
    table = [HEADINGS, *(line for row in rows for line in _lines(row))]
    widths = [max(map(len, column)) for column in zip(*table)]
    for line in table:
        yield "  ".join(map("{:{}{}}".format, line, "<<>>><", widths)).rstrip()
    yield from (f"{row['name']}: {row['notes'].rstrip()}" for row in rows if row["notes"])
