"""A pytest plugin: exit with 77 when nothing but skips happened, so that CTest says so."""

import os

# Programs that the tests start should not see what only this run of pytest needed.
for name in ("PYTHONPATH", "PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
    os.environ.pop(name, None)


def pytest_sessionfinish(session, exitstatus):
    outcomes = session.config.pluginmanager.get_plugin("terminalreporter").stats
    if exitstatus in (0, 5) and outcomes.get("skipped") and not outcomes.get("passed"):
        session.exitstatus = 77
