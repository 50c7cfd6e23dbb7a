"""The programs to compare. `build` runs once, natively; `command` runs one directory below it."""

import re
import sys
import sysconfig
from dataclasses import dataclass
from typing import Callable, Optional, Sequence


@dataclass
class Case:
    needs: Sequence[str]
    command: str
    build: str = ":"
    status: Optional[int] = 0  # of the native run; None if any will do
    essence: Callable = str.splitlines  # the lines of the output that must be alike
    quick: bool = False
    excuse: Optional[str] = None  # the one cause for which the count may be partial
    options: Sequence[str] = ()  # of stat
    under: Sequence[str] = ()  # a sandbox that runs the command, and steadycount with it
    unprivileged: bool = False  # it refuses to run as root


def verdicts(text):
    """Each test's verdict, without times. Some fail natively, in a container or as root."""
    return re.findall(r"^test\w* \([\w.]+\)|(?<=\.\.\. )(?:ok|skipped)|^(?:FAIL|ERROR): .*"
                      r"|^Ran \d+ tests|^Tests result: .*", text, re.MULTILINE)


def cpython(module, linger=0, **settings):
    command = f"{sys.executable} -m test -v {module} || status=$?; sleep {linger}; exit $status"
    return Case([f"{sysconfig.get_path('stdlib')}/test/test_os.py"], command, status=None,
                essence=verdicts, **settings)


def compiled(compiler, source, flags="", **settings):
    return Case([compiler], "exec ../program", f'{compiler} -o program "$SOURCES/{source}" {flags}',
                **settings)


CPYTHON_MODULES = """signal threading os ctypes json posix thread threadsignals fork1
wait4 faulthandler resource select fcntl pty gc re decimal hashlib zlib""".split()

SANITIZERS = {"gcc": ["address", "thread", "leak", "undefined"],
              "clang": ["address", "thread", "memory"]}

MODES = [("", []), ("-stable", ["--stable"])]
GVISOR = ["runsc", "--rootless", "--network=none", "do", "--force-overlay=false"]

CASES = {
    "luajit": Case(["luajit"], 'exec luajit "$SOURCES/traces.lua"', quick=True),
    "musl": compiled("musl-gcc", "posix.c", "-O2", quick=True),
    "musl-static": compiled("musl-gcc", "posix.c", "-O2 -static", quick=True),
    "openmp": compiled("gcc", "parallel.c", "-O2 -fopenmp", quick=True),
    "march-native": compiled("gcc", "vectors.c", "-O3 -march=native -ffast-math -lm", quick=True),
    "make": Case(["make", "gcc"], 'make -s -j2 -f "$SOURCES/build.mk"; cksum *.o; ./posix',
                 quick=True),
    "git": Case(["git"], '. "$SOURCES/history.sh"', quick=True),
    "node": Case(["node"], 'exec node "$SOURCES/engine.js"', status=3),
    "java": Case(["java", "javac"], "exec java -cp .. Engine",
                 'javac -d . "$SOURCES/Engine.java"'),
    "javac": Case(["javac"], 'javac -d . "$SOURCES/Engine.java"; cksum *.class'),
    "go": Case(["go"], "exec ../program", 'CGO_ENABLED=0 go build -o program "$SOURCES/pool.go"'),
    "go-build": Case(["go"], 'CGO_ENABLED=0 go build -o program "$SOURCES/pool.go"; ./program'),
    "rust": compiled("rustc", "panics.rs", "-O", status=101),
    "rustc": Case(["rustc"], 'rustc -O --emit=obj "$SOURCES/panics.rs"; cksum panics.o'),
    "chromium": Case(["chromium"], '. "$SOURCES/browser.sh"', unprivileged=True),
    **{f"gvisor{suffix}": Case(["runsc", "gcc"], "exec ../program",
                               'gcc -o program "$SOURCES/posix.c" -pthread', under=GVISOR,
                               options=options) for suffix, options in MODES},
    "postgresql": Case(["/usr/lib/postgresql"], '. "$SOURCES/database.sh"', unprivileged=True),
    **{f"{compiler}-{name}-sanitizer{suffix}":
       compiled(compiler, "allocations.c", f"-fsanitize={name}", options=options)
       for compiler, names in SANITIZERS.items() for name in names
       for suffix, options in MODES},
    "cpython-mmap": cpython("test_mmap", quick=True),
    # One test leaves "sleep 3" running.
    "cpython-subprocess": cpython("test_subprocess -i test_user", linger=4),
    # As root, this starts a child as another user.
    "cpython-subprocess-user": cpython("test_subprocess -m test_user", excuse="isolated"),
    **{f"cpython-{module}": cpython(f"test_{module}") for module in CPYTHON_MODULES},
}
