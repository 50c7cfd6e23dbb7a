"""Fix what is chosen before any plugin loads, by starting pytest again."""

import os
import sys
from collections.abc import Sequence

from . import _native

MARK = "STEADYCOUNT_REEXECUTED"
ENTRY_POINTS = {"pytest", "py.test", "pytest-3", "py.test-3"}


def _fixed_environment() -> dict[str, str]:
    tunables = os.environ.get("GLIBC_TUNABLES", "")
    if not tunables.endswith(_native.TUNABLES):
        tunables = ":".join(filter(None, [tunables, _native.TUNABLES]))
    return {"PYTHONHASHSEED": "0", "GLIBC_TUNABLES": tunables}


def _obstacle(arguments: Sequence[str]) -> str | None:
    """Starting again must not repeat anything but pytest's own start."""
    folder, program = os.path.split(sys.argv[0])
    if program == "__main__.py":
        program = os.path.basename(folder)
    if program not in ENTRY_POINTS or list(arguments) != sys.argv[1:]:
        return "pytest was called from another program"
    if "pydevd" in sys.modules or getattr(sys.gettrace(), "__module__", "") == "bdb":
        return "a debugger is attached"
    if sys.flags.ignore_environment:
        return "Python is ignoring its environment"
    return None


def fix_conditions(arguments: Sequence[str]) -> str:
    """Start again if that is needed and safe. Otherwise, return the state of things in words."""
    wanted = _fixed_environment()
    if os.environ.pop(MARK, None):
        return "re-executed pytest with the hash seed and glibc's routines fixed"
    if not sys.flags.hash_randomization and all(os.getenv(k, "") == wanted[k] for k in wanted):
        return "the hash seed and glibc's routines were already fixed"
    if obstacle := _obstacle(arguments):
        settings = " ".join(f"{name}={value}" for name, value in wanted.items())
        return f"counts may vary: not re-executed, as {obstacle}; set {settings}"
    sys.stdout.flush()
    sys.stderr.flush()
    command = [sys.executable, *sys.orig_argv[1:]]
    os.execve(sys.executable, command, {**os.environ, **wanted, MARK: "1"})
