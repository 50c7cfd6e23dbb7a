"""Gates that learn their noise, and baselines from before they did."""

import json
import subprocess
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, instructions, program, run, stat

CHECK = STEADYCOUNT, "check", "--baseline", "perf.json", "--name", "job", "-einstructions"
NOISY, SUBJECT = program("noisy"), program("subject")


def check(*arguments, status=0):
    return run(*CHECK, *arguments, status=status).stderr


def entries():
    return json.loads(Path("perf.json").read_text())["entries"]


def rewrite(change):
    (entry,) = entries()
    change(entry)
    Path("perf.json").write_text(json.dumps({"format": 1, "entries": [entry]}))


def runs():
    count = len(Path("runs").read_text())
    Path("runs").unlink()
    return count


def test_a_command_that_cannot_vary_runs_once():
    check("--update", "sh", "-c", "printf . >> runs")
    assert runs() == 1 and "spread" not in entries()[0]


def test_recording_repeats_and_checking_does_not():
    done = run(*CHECK, "--update", NOISY, "steady")
    assert "run a few more times" in done.stderr and done.stdout == "ran\n"
    assert runs() == entries()[0]["runs"] == 5
    check(NOISY, "steady")
    assert runs() == 1
    for count in 1, 3:
        check("--update", "--runs", count, NOISY, "steady")
        assert runs() == count


def test_only_says_that_it_leaves_out_other_programs():
    for update in ["--update"], []:
        assert "hands to another" in check(*update, "--only", "wait4", "sh", "-c", "env true; :")
    assert "hands to another" not in check("--update", "--only", "write", "sh", "-c", "echo")


def test_the_median_and_the_spread_decide():
    check("--update", NOISY, "two-percent")
    (entry,) = entries()
    # A step of the loop is two instructions, and the runs take 0, 10,000 or 20,000 more steps.
    spread = entry["spread"]["instructions"]
    assert spread == pytest.approx(100 * 40000 / entry["instructions"], abs=0.02)

    def rise(percent):
        return NOISY, "steady", round(1010000 + percent / 200 * entry["instructions"])

    assert "widened" in check(*rise(3))
    check(*rise(5), status=1)
    check("--limit", "1", *rise(0.9))
    assert "spread" in check("--limit", "1", *rise(0.9 + spread), status=125)
    check("--limit", "1", *rise(1.1 + spread), status=1)


def test_a_buffer_s_new_alignment_is_noise_but_more_work_is_not():
    aligned = program("aligned")
    counts = {offset: instructions(stat("--stable", "-einstructions", aligned, offset, 200, 10000))
              for offset in range(0, 128, 16)}
    best, worst = min(counts, key=counts.get), max(counts, key=counts.get)
    if counts[worst] < 1.02 * counts[best]:
        pytest.skip("this C library's strlen does not depend on alignment")
    check("--update", aligned, best, 200, 10000)
    assert "alignment" in check(aligned, worst, 200, 10000)
    assert "alignment" in check("--limit", "1", aligned, worst, 200, 10000, status=125)
    assert "strlen" in check(aligned, best, 600, 10000, status=1)
    check(aligned, best, 200, 10200, status=1)


def test_an_entry_within_its_spread_is_left_alone():
    check("--update", NOISY, "two-percent")
    recorded = Path("perf.json").read_text()
    Path("runs").unlink()
    assert "within the spread" in check("--update", "--runs", "1", NOISY, "two-percent")
    assert Path("perf.json").read_text() == recorded


@pytest.mark.parametrize("mode, cause", [("wild", "too-noisy"), ("timed", "self-timed")])
def test_what_moves_too_far_gets_no_baseline(mode, cause):
    error = json.loads(check("--update", "--json", NOISY, mode, status=125))["error"]
    assert error["cause"] == cause and error["remedy"]
    assert not Path("perf.json").exists()


@pytest.mark.parametrize("mode", ["once", "fails-again"])
def test_the_first_run_stands_if_it_cannot_be_repeated(mode):
    assert "--prepare" in check("--update", NOISY, mode)
    assert entries()[0]["spread"] is None and entries()[0]["instructions"] > 2000000


def test_prepare_runs_uncounted_before_each_run():
    check("--update", "--prepare", "rm -f done; printf . >> prepared", NOISY, "once")
    assert len(Path("prepared").read_text()) == runs() == entries()[0]["runs"]
    assert "status 4" in check("--prepare", "exit 4", NOISY, "once", status=125)
    assert not Path("runs").exists()


def test_a_file_is_rewound_and_a_pipe_is_read_once():
    command = [*CHECK, "--update", "--prepare", "cat", NOISY, "steady"]
    Path("input").write_text("abc")
    with open("input", "rb", buffering=0) as file:
        file.seek(1)
        subprocess.run(command, stdin=file, capture_output=True, check=True)
    assert Path("inputs").read_text() == "bc" * runs()
    done = subprocess.run(command, input=b"abc", capture_output=True, check=True)
    assert runs() == 1 and b"pipe" in done.stderr and entries()[0]["spread"] is None


def test_a_baseline_remembers_its_seed():
    assert "--seed N" in check("--update", "--runs", "9", NOISY, "random", status=125)
    check("--update", "--seed", "7", NOISY, "random")
    for _ in range(2):
        result = json.loads(check("--json", NOISY, "random"))
        assert result["stable"]["seed"] == 7 and result["events"][0]["percent"] == 0
    assert "seed differs" in check("--seed", "8", NOISY, "random", status=None)


def test_real_timing_is_part_of_the_key():
    check("--update", SUBJECT, "work")
    assert "real timing" in check("--real-timing", SUBJECT, "work", status=125)
    check("--update", "--real-timing", SUBJECT, "work")
    assert [entry["timing"] for entry in entries()] == ["fixed", "real"]


@pytest.mark.parametrize("mode, same, slower", [
    ("work", 0, 1), ("clocks", 0, 125), ("threads", 125, 125),
])
def test_an_entry_from_before_fixed_timing_never_fails_falsely(mode, same, slower):
    check("--update", "--runs", "1", SUBJECT, mode)
    rewrite(lambda entry: [entry.pop(key, None) for key in ("timing", "uses", "spread")])
    check(SUBJECT, mode, status=same)
    rewrite(lambda entry: entry.update(instructions=entry["instructions"] // 2))
    assert ("record again" in check(SUBJECT, mode, status=slower)) == (slower == 125)
    check("--real-timing", SUBJECT, mode, status=1)
    check("--update", "--runs", "1", SUBJECT, mode)
    assert [entry["timing"] for entry in entries()] == ["fixed"]


def test_diff_says_when_no_spread_was_measured():
    run(STEADYCOUNT, "stat", "--stable", "--json", "-o", "result", SUBJECT, "threads")
    assert "spread was not measured" in run(STEADYCOUNT, "diff", "result", "result").stdout
