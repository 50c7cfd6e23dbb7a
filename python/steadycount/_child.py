"""The pytest that runs the gated tests under stable conditions, and reports to its parent."""

import os
import pickle
import warnings
from collections.abc import Iterator
from typing import Any

import pytest

from . import _code
from ._hooks import hookimpl

VARIABLE = "STEADYCOUNT_PYTEST_CHILD"
# A test's file, and the rest of its node ID.
Key = tuple[str, str]


def key_of(item: pytest.Item) -> Key:
    return str(item.path), item.nodeid.partition("::")[2]


def _portable(value: object) -> object:
    """The parent may not be able to import a value's class."""
    return value if type(value) in (str, int, float, bool, type(None)) else str(value)


class Child:
    """A plugin. Its parent gives a file with the tests to run, and a pipe for what happens."""

    def __init__(self, config: pytest.Config, descriptors: str) -> None:
        _code.stop_counting_calls()
        tests, pipe = map(int, descriptors.split(","))
        os.set_inheritable(pipe, False)
        with open(tests, "rb") as file:
            self._keys: list[Key] = pickle.load(file)
        self._config, self._pipe = config, open(pipe, "wb")

    def _send(self, *message: object) -> None:
        pickle.dump(message, self._pipe)
        self._pipe.flush()

    @hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> None:
        """The parent has done the distributing, and writes the files that report on the session."""
        option = config.option
        option.numprocesses, option.dist, option.tx, option.distload = 0, "no", [], False
        option.xmlpath = option.htmlpath = option.report_log = option.pastebin = None
        option.log_file = os.devnull
        option.basetemp = option.basetemp and os.path.join(option.basetemp, "steadycount")
        if option.basetemp:
            os.makedirs(option.basetemp, exist_ok=True)
        # To import only what is needed saves time, and other files cannot disturb the counts.
        option.pyargs = False
        config.args = list(dict.fromkeys(path for path, _ in self._keys))

    @hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
            reporter._tw._file = open(os.devnull, "w", encoding="utf-8", errors="replace")

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._send("error", report.longreprtext)

    def pytest_internalerror(self, excrepr: object) -> None:
        self._send("error", str(excrepr))

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Iterator[None]:
        collected = {key_of(item): item for item in items}
        yield
        items[:] = [collected[key] for key in self._keys if key in collected]
        self._send("collected", [key in collected for key in self._keys])

    def pytest_runtest_logstart(self) -> None:
        self._send("start")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        data = self._config.hook.pytest_report_to_serializable(config=self._config, report=report)
        data["user_properties"] = [(name, _portable(it)) for name, it in report.user_properties]
        self._send("report", data)

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self) -> Iterator[None]:
        """A plugin that runs a failed test again starts and finishes it more than once."""
        yield
        self._send("done")

    def pytest_runtest_logfinish(self) -> None:
        self._send("finish")

    def pytest_warning_recorded(self, warning_message: warnings.WarningMessage, when: str) -> None:
        if when == "runtest":
            warning: Any = warning_message
            self._send("warning", str(warning.message), warning.category.__name__,
                       warning.filename, warning.lineno)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        if isinstance(excinfo.value, pytest.exit.Exception):
            self._send("exit", excinfo.value.msg, excinfo.value.returncode)
