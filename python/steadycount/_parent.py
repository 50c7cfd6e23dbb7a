"""Hand the gated tests to one child that runs under stable conditions, and report its results."""

import collections
import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

import pytest

from . import _native
from ._child import VARIABLE, Key, key_of
from ._counting import measure
from ._hooks import hookimpl

ENTRY_POINTS = {"pytest", "py.test", "pytest-3", "py.test-3"}
COMMAND = os.path.join(os.path.dirname(__file__), "bin", "steadycount")
# As the user gave it: the child's own conftest.py and plugins will make their changes again.
ENVIRONMENT = dict(os.environ)


class Test(NamedTuple):
    key: Key
    nodeid: str
    location: tuple[str, int | None, str]


def obstacle(config: pytest.Config) -> str | None:
    """Why the gated tests must stay in this process, if they must."""
    folder, program = os.path.split(sys.argv[0])
    program = os.path.basename(folder) if program == "__main__.py" else program
    if config.option.steadycount_no_reexec:
        return "--steadycount-no-reexec was given"
    if program not in ENTRY_POINTS or list(config.invocation_params.args) != sys.argv[1:]:
        return "pytest was called from another program"
    if (config.getoption("usepdb", False) or config.getoption("trace", False)
            or "pydevd" in sys.modules or getattr(sys.gettrace(), "__module__", "") == "bdb"):
        return "a debugger is in use"
    if sys.flags.ignore_environment:
        return "Python is ignoring its environment"
    if "pmu" in os.environ.get("STEADYCOUNT_SOURCE", "").lower():
        return "STEADYCOUNT_SOURCE is pmu"
    return None


def _translator_obstacle() -> str | None:
    reading = measure(int, source="translator").readings[0]
    return reading.detail if reading.status == "missing" else None


@contextlib.contextmanager
def _shared_coverage(config: pytest.Config, environment: dict[str, str]) -> Iterator[None]:
    """Keep what both processes cover, under pytest-cov or `coverage run`."""
    coverage: Any = sys.modules.get("coverage")
    if config.pluginmanager.has_plugin("_cov"):
        environment["PYTEST_ADDOPTS"] = environment.get("PYTEST_ADDOPTS", "") + " --cov-append"
    elif coverage and (current := coverage.Coverage.current()) and not current.config.parallel:
        with tempfile.TemporaryDirectory() as folder:
            environment["COVERAGE_FILE"] = os.path.join(folder, "data")
            yield
            data = coverage.CoverageData(environment["COVERAGE_FILE"])
            data.read()
            current.get_data().update(data)
        return
    yield


def _messages(pipe: IO[bytes]) -> Iterator[tuple[Any, ...]]:
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(pipe)


class ChildRun:
    """One child. It takes tests off the front of `pending` as they end."""

    def __init__(self, session: pytest.Session, pending: collections.deque[Test]) -> None:
        self._session, self._hook, self._pending = session, session.config.hook, pending
        self._errors: list[str] = []
        self._collected = self._started = False

    def run(self) -> None:
        environment = dict(ENVIRONMENT)
        with _shared_coverage(self._session.config, environment):
            status = self._follow(environment)
        why = "\n".join([f"the process for gated tests ended with status {status}", *self._errors])
        # After a crash, another child takes the tests that are left.
        if self._started:
            self._fail(self._pending.popleft(), why)
        while not self._collected and self._pending:
            self._fail(self._pending.popleft(), why)

    def _follow(self, environment: dict[str, str]) -> int:
        reading, writing = os.pipe()
        with open(reading, "rb") as pipe, tempfile.TemporaryFile() as tests:
            pickle.dump([test.key for test in self._pending], tests)
            tests.seek(0)
            environment.update({VARIABLE: f"{tests.fileno()},{writing}", "PYTHONHASHSEED": "0"})
            with open(writing, "wb"):
                child = subprocess.Popen(
                    [COMMAND, "stat", "--stable", "--env", "*", "-e", "instructions",
                     "-o", os.devnull, "--", sys.executable, *sys.orig_argv[1:]],
                    cwd=self._session.config.invocation_params.dir, env=environment,
                    pass_fds=(tests.fileno(), writing),
                )
            try:
                for kind, *details in _messages(pipe):
                    getattr(self, f"_on_{kind}")(*details)
            except BaseException:
                # On Ctrl-C the child has the signal too, and tears its fixtures down.
                pipe.close()
                child.wait()
                raise
            return child.wait()

    def _fail(self, test: Test, why: str) -> None:
        if not self._started:
            self._hook.pytest_runtest_logstart(nodeid=test.nodeid, location=test.location)
        self._hook.pytest_runtest_logreport(
            report=pytest.TestReport(test.nodeid, test.location, {}, "failed", why, "call"))
        self._hook.pytest_runtest_logfinish(nodeid=test.nodeid, location=test.location)
        self._started = False

    def _on_error(self, text: str) -> None:
        self._errors.append(text)

    def _on_collected(self, found: list[bool]) -> None:
        why = "the process for gated tests did not collect this test: does its ID vary?"
        for present in found:
            test = self._pending.popleft()
            if present:
                self._pending.append(test)
            else:
                self._fail(test, "\n".join([why, *self._errors]))

    def _on_start(self) -> None:
        self._collected = self._started = True
        test = self._pending[0]
        self._hook.pytest_runtest_logstart(nodeid=test.nodeid, location=test.location)

    def _on_report(self, data: dict[str, Any]) -> None:
        data["nodeid"] = self._pending[0].nodeid
        self._hook.pytest_runtest_logreport(report=self._hook.pytest_report_from_serializable(
            config=self._session.config, data=data))

    def _on_finish(self) -> None:
        test = self._pending[0]
        self._hook.pytest_runtest_logfinish(nodeid=test.nodeid, location=test.location)

    def _on_warning(self, text: str, kind: str, file: str, line: int) -> None:
        category = type(kind, (Warning,), {})
        self._hook.pytest_warning_recorded.call_historic(kwargs={
            "warning_message": warnings.WarningMessage(text, category, file, line),
            "when": "runtest", "nodeid": self._pending[0].nodeid, "location": None,
        })

    def _on_done(self) -> None:
        self._started = False
        self._pending.popleft()

    def _on_exit(self, reason: str, status: int | None) -> None:
        pytest.exit(reason, status)


class Parent:
    """A plugin. With xdist, the workers set the gated tests aside, and the controller runs them."""

    def __init__(self, config: pytest.Config, is_gated: Callable[[pytest.Item], bool]) -> None:
        self._config, self._is_gated = config, is_gated
        self._worker_input: dict[str, Any] | None = getattr(config, "workerinput", None)
        self._obstacle: str | None = (
            self._worker_input.get(VARIABLE) if self._worker_input else obstacle(config))
        self._tests: dict[pytest.Item, Test] = {}
        self._from_workers: list[Test] = []
        self.stayed_because: str | None = None

    @hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput[VARIABLE] = self._obstacle

    @hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any) -> None:
        tests = getattr(node, "workeroutput", {}).get(VARIABLE)
        self._from_workers = [Test(*test) for test in tests] if tests else self._from_workers

    @hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> Iterator[None]:
        # xdist goes on to add its groups to the node IDs.
        keys = {item: key_of(item) for item in items}
        yield
        gated = [item for item in items if self._is_gated(item)]
        if not gated or _native.is_in_stable_run():
            return
        self.stayed_because = self._obstacle or _translator_obstacle()
        if self.stayed_because:
            return
        self._tests = {
            item: Test(keys.get(item) or key_of(item), item.nodeid, item.location) for item in gated
        }
        if self._worker_input:
            getattr(self._config, "workeroutput")[VARIABLE] = [[*t] for t in self._tests.values()]
            items[:] = [item for item in items if item not in self._tests]

    @hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Any:
        """The last test that stays here has no next one, so all fixtures are torn down after it."""
        if self._worker_input or self._config.option.collectonly:
            yield
            return
        everything = getattr(session, "items", [])  # xdist's controller collects none
        session.items = [item for item in everything if item not in self._tests]
        outcome = yield
        session.items = everything
        session.testscollected += len(self._from_workers)
        pending = collections.deque([*self._tests.values(), *self._from_workers])
        while pending and not (outcome.excinfo or session.shouldfail or session.shouldstop):
            ChildRun(session, pending).run()
