#!/usr/bin/env python3
"""Run real programs natively and under `steadycount stat`, and compare what they do.

A case passes if its output, errors and exit status are the same, and its count is complete.
"""

import argparse
import difflib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from cases import CASES

HERE = Path(__file__).resolve().parent
TIMEOUT = 1800
NOBODY = 65534
ENVIRONMENT = {"PATH": "/usr/bin:/bin:" + os.environ["PATH"], "LC_ALL": "C.UTF-8",
               "SOURCES": str(HERE / "sources"), "PYTHONDONTWRITEBYTECODE": "1"}


def execute(command, directory, user):
    """Run in an empty directory. Return the status, the lines printed and the CPU time."""
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    before = os.times()
    with open(directory.with_suffix(".log"), "w+", errors="replace") as log:
        child = subprocess.Popen(
            command, cwd=directory, env=ENVIRONMENT | {"HOME": str(directory)},
            stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True,
            user=user, group=user, extra_groups=[] if user else None)
        try:
            child.wait(TIMEOUT)
        except subprocess.TimeoutExpired:
            pass
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
        status = child.wait()
        log.seek(0)
        after = os.times()
        cpu = sum(after[2:4]) - sum(before[2:4])
        return status if status >= 0 else 128 - status, log.read(), cpu


def compare(case, build, work, options):
    """Return a verdict, and the evidence for it."""
    absent = [name for name in case.needs
              if not shutil.which(name, path=ENVIRONMENT["PATH"]) and not Path(name).exists()]
    if absent:
        return "skipped", f"needs {', '.join(absent)}"
    work.mkdir(parents=True, exist_ok=True)
    subprocess.run(case.build, shell=True, check=True, cwd=work,
                   env=ENVIRONMENT | {"HOME": str(work)})
    user = NOBODY if case.unprivileged and os.geteuid() == 0 else None
    if user:
        os.chown(work, user, user)
        if subprocess.run(["test", "-r", HERE, "-a", "-w", work], user=user, group=user).returncode:
            return "skipped", "needs a checkout that a user other than root can reach"
    command = ["sh", "-ec", case.command]
    native_status, native_text, native_cpu = execute([*case.under, *command], work / "run", user)
    if case.status is not None and native_status != case.status:
        return "FAILED", f"natively, status {native_status}:\n{native_text[-2000:]}"

    result = work / "result.json"
    result.unlink(missing_ok=True)
    stat = [build / "bin" / "steadycount", "stat", "--source", "translator", "-e", "instructions"]
    status, text, cpu = execute(
        [*case.under, *stat, *(options or case.options), "--json", "-o", result, "--", *command],
        work / "run", user)
    difference = list(difflib.unified_diff(
        case.essence(native_text), case.essence(text), "native", "counted", lineterm="", n=0))
    if difference or not case.essence(text):
        return "FAILED", "\n".join([f"see {work / 'run.log'}", *difference[:40]])
    reading = json.loads(result.read_text())["readings"][0]
    expected = native_status if reading["status"] == "counted" else native_status or 125
    if status != expected or reading["cause"] not in (None, case.excuse):
        return "FAILED", f"status {status}, natively {native_status}; {reading}"
    return "ok", (f"{reading['value']:,} {reading['status']}, "
                  f"{len(case.essence(text))} lines alike, "
                  f"{cpu:.1f} s of CPU against {native_cpu:.1f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"cases: {' '.join(CASES)}")
    parser.add_argument("names", nargs="*", metavar="CASE", help="cases to run (default: all)")
    parser.add_argument("--build", type=Path, default=HERE.parent.parent / "build", metavar="DIR")
    parser.add_argument("--quick", action="store_true", help="only the cases that make test runs")
    parser.add_argument("--stable", action="store_true", help="count under stable conditions")
    arguments = parser.parse_args()
    options = ["--stable", "--env", "SOURCES", "--env", "LC_ALL"] * arguments.stable
    for name in set(arguments.names) - set(CASES):
        parser.error(f"no case is called {name}")
    build, verdicts = arguments.build.resolve(), []
    for name in arguments.names or [n for n in CASES if CASES[n].quick or not arguments.quick]:
        start = time.monotonic()
        verdict, evidence = compare(CASES[name], build, build / "compat-work" / name, options)
        print(f"{name:32}{verdict:8}{time.monotonic() - start:4.0f} s  {evidence}", flush=True)
        verdicts.append(verdict)
    print(", ".join(f"{verdicts.count(word)} {word}" for word in ("ok", "skipped", "FAILED")))
    return 1 if "FAILED" in verdicts else 0 if "ok" in verdicts else 77


if __name__ == "__main__":
    sys.exit(main())
