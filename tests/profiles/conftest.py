"""What the tests of profiles share."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

BUILD = Path(os.environ["STEADYCOUNT_BUILD"])
PROGRAMS = Path(__file__).resolve().parent / "programs"
INCLUDE = Path(__file__).resolve().parents[2] / "include"


def run(*command, status=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, errors="replace", timeout=240,
        stdin=subprocess.DEVNULL, **options,
    )
    assert status is None or done.returncode == status, done.stdout + done.stderr
    return done


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            pytest.skip(f"needs {tool}")


def stat(*arguments, **options):
    run("steadycount", "stat", "--json", "-o", "result.json", *arguments, **options)
    return json.loads(Path("result.json").read_text())


def from_stacks(action, *profiles, **options):
    """Each profile is a list of (instructions, allocations, calls, frame...)."""
    for number, rows in enumerate(profiles):
        text = "".join("\t".join(map(str, row)) + "\n" for row in rows)
        Path(f"stacks{number}").write_text(text, errors="surrogateescape")
    files = (f"stacks{number}" for number in range(len(profiles)))
    return run(BUILD / "test-bin/profiles_named_stacks", action, *files, **options).stdout


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
