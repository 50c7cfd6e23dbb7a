#!/usr/bin/env python3
"""Run the benchmarks, and print their results as Markdown tables.

A suite is a file in suites/ whose docstring says what it measures, and whose
run(bench: harness.Bench) yields harness.Table objects.
"""

import argparse
import importlib
import os
import sys
from pathlib import Path
from types import ModuleType

from harness import ROOT, Bench, BenchError


def find_suites() -> dict[str, ModuleType]:
    names = sorted(path.stem for path in (ROOT / "bench" / "suites").glob("[!_]*.py"))
    return {name: importlib.import_module(f"suites.{name}") for name in names}


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments(suites: dict[str, ModuleType]) -> argparse.Namespace:
    listing = [f"  {name:14}{str(suite.__doc__).splitlines()[0]}" for name, suite in suites.items()]
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="\n".join(["suites:", *listing]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help="suites to run (default: all)")
    add("--build", type=absolute, default=ROOT / "build", metavar="DIR", help="the build tree")
    add("--runs", type=int, default=3, metavar="N", help="runs of each command (default: 3)")
    add("--median", action="store_true", help="take the median run, not the best")
    add("--only", type=lambda text: text.replace(",", " ").split(), default=[], metavar="ROW,...",
        help="measure only these rows, such as gzip,cc1")
    add("--no-peers", dest="peers", action="store_false", help="only native and steadycount")
    add("--print-commands", action="store_true", help="show each timed command on standard error")
    add("--dynamorio", type=absolute, metavar="DIR", help="include the DynamoRIO installed here")
    add("--papi", type=absolute, metavar="DIR", help="include the PAPI 7.2 with this prefix")
    add("--chart", type=absolute, metavar="FILE", help="where the programs suite draws its SVG")
    arguments = parser.parse_args()
    for name in set(arguments.suites) - set(suites):
        parser.error(f"no suite is called {name}; choose from {', '.join(suites)}")
    if arguments.runs < 1:
        parser.error("--runs must be at least 1")
    return arguments


def main() -> int:
    suites = find_suites()
    settings = vars(parse_arguments(suites))
    chosen = settings.pop("suites") or suites
    bench = Bench(work=settings["build"] / "bench-work", **settings)
    bench.work.mkdir(parents=True, exist_ok=True)
    os.environ["LC_ALL"] = "C"  # the locale changes how much work sort and sed do
    status = 0
    for name in chosen:
        try:
            for table in suites[name].run(bench):
                if table.rows:
                    print(table.markdown(), end="\n\n", flush=True)
        except BenchError as error:
            print(f"{name}: {error}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
