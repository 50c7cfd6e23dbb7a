"""The cache models against a plain one that single-steps, and against Cachegrind."""

import platform
import random
import re

import pytest
from conftest import count_cases, counted, need, run, stat

MISSES = ["model-l1d-misses", "model-l1i-misses", "model-llc-misses"]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the stepper knows only x86-64")
@pytest.mark.parametrize("seed, level", [(1, "-O2"), (2, "-O0")])
def test_against_single_stepping(build, seed, level):
    program = build("stepped.c", level, "-static", compiler="musl-gcc")
    data, code, last = map(int, run(build("stepper.c", "-lZydis"), program, seed).split())
    found = count_cases("spans", MISSES, program, seed)["work"]
    assert data > 1000
    # Accesses near each other are recorded as one, which can change the order in which two lines
    # were last used, and so a later victim. It cannot change which lines were ever touched, so the
    # rest differ only by what the markers and the thread pointer touch.
    assert found["model-l1d-misses"] == pytest.approx(data, rel=0.01)
    assert found["model-l1i-misses"] == pytest.approx(code, abs=2)
    assert found["model-llc-misses"] == pytest.approx(last, abs=3)


def cachegrind_misses(output, *command):
    run("valgrind", "--tool=cachegrind", "--cache-sim=yes", "--I1=32768,8,64", "--D1=32768,8,64",
        "--LL=8388608,16,64", f"--cachegrind-out-file={output}", *command)
    names, totals = re.findall(r"(?m)^(?:events|summary): (.*)", output.read_text())
    counts = dict(zip(names.split(), map(int, totals.split())))
    return counts["D1mr"] + counts["D1mw"]


@pytest.mark.parametrize("command", [
    ["gzip", "-c"], ["sort", "--parallel=1"], ["perl", "-ne", "$seen{$_}++ for split"],
], ids=lambda command: command[0])
def test_against_cachegrind(tmp_path, monkeypatch, command):
    need("valgrind")
    need(command[0])
    rng = random.Random(1)
    words = ["".join(rng.choices("etaoinshr", k=rng.randint(2, 9))) for _ in range(5000)]
    text, output = tmp_path / "text", tmp_path / "cachegrind"
    text.write_text("".join(" ".join(rng.choices(words, k=6)) + "\n" for _ in range(5000)))
    # Where the stack lies decides which lines compete, and moves either count by a sixth. Bad luck
    # only adds misses, so each tool is judged by its best of three places.
    monkeypatch.setenv("PERL_HASH_SEED", "1")
    peer, found = [], []
    for padding in 0, 1400, 2800:
        monkeypatch.setenv("PADDING", "x" * padding)
        peer.append(cachegrind_misses(output, *command, text))
        found.append(counted(stat(MISSES, "--", *command, text)["readings"])["model-l1d-misses"])
    assert min(found) == pytest.approx(min(peer), rel=0.15)
