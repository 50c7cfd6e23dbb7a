import json
import os
import subprocess
from pathlib import Path

import pytest

PLANTS = Path(os.environ["STEADYCOUNT_BUILD"]) / "test-bin" / "libcores_plants.so"
CPUS = sorted(os.sched_getaffinity(0))[:2]
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


@pytest.fixture(autouse=True)
def in_empty_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def steadycount(*arguments, status=0, plant=None, **options):
    done = subprocess.run(
        ["steadycount", *map(str, arguments)], capture_output=True, text=True, timeout=120,
        env={**os.environ, "PLANT_CPU": str(-1 if plant is None else plant)}, **options,
    )
    assert done.returncode == status, done.stderr
    return done


def cores(function, *options, **more):
    cpus = ",".join(map(str, CPUS))
    return steadycount("cores", "--cpus", cpus, *options, f"{PLANTS}:{function}", **more)


def measure(function, *options, **more):
    return json.loads(cores(function, "--json", *options, **more).stdout)


def explain(text):
    Path("samples.csv").write_text(text)
    return json.loads(steadycount("report", "--json", "samples.csv").stdout)


def causes(document, phase=None):
    """For each core in order, the causes that are named."""
    return [
        {finding["cause"] for finding in core["findings"] if phase in (None, finding["phase"])}
        for core in document["cores"]
    ]
