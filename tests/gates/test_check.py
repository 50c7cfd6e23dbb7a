"""steadycount check."""

import json
import os
import platform
import re
import subprocess
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, program, run

SUBJECT = program("subject")
CHECK = STEADYCOUNT, "check", "--baseline", "perf.json"


def check(*options, command=(SUBJECT, "work", "10000"), status=0):
    return run(*CHECK, "--name", "job", *options, "--", *command, status=status).stderr


def work(size):
    return SUBJECT, "work", size


def test_a_regression_fails_and_is_named():
    assert "Recorded" in check("--update")
    recorded = Path("perf.json").read_text()
    assert "Passed" in check("--limit", "0")
    check(command=work(19000))
    assert re.search(r"\+60,000 .* planted", check(command=work(40000), status=1))
    assert "| `planted` |" in check("--markdown", command=work(40000), status=1)
    result = json.loads(check("--json", command=work(40000), status=1))
    assert result["changes"][0] == {
        "name": "planted", "object": SUBJECT.name, "before": 20001, "after": 80001,
        "before_is_bound": False,
    }
    assert "command line differs" in result["notes"][0]
    check("--limit", "5", command=work(40000))
    check("--update")
    assert Path("perf.json").read_text() == recorded
    assert len(recorded.splitlines()) < 150


def test_names_that_are_not_utf8_match_their_baseline():
    latin = os.fsdecode("café".encode("latin-1"))
    run("objcopy", "--redefine-sym", f"planted={latin}", SUBJECT, latin)
    check("--update", command=(f"./{latin}", "work", 10000))
    result = json.loads(check("--json", command=(f"./{latin}", "work", 40000), status=1))
    assert result["changes"][0] == {
        "name": r"caf\xe9", "object": r"caf\xe9", "before": 20001, "after": 80001,
        "before_is_bound": False,
    }
    assert "caf\ufffd" in [row["name"] for row in result["functions"]]  # as stat writes it


@pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 has rep")
def test_a_bigger_copy_fails_with_no_more_instructions():
    check("--update", command=(SUBJECT, "copy", 10000))
    events = json.loads(check("--json", command=(SUBJECT, "copy", 20000), status=1))["events"]
    assert [(e["after"] - e["before"], e["over_limit"]) for e in events[:2]] == [
        (0, False), (10000, True),
    ]


def test_a_large_fall_passes_with_a_note():
    check("--update", command=work(900000))
    assert "fell by" in check()


@pytest.mark.parametrize("options", [["--name", "job"], [], ["--markdown", "-o", "summary"]])
def test_a_missing_file_is_refused_before_the_command_runs(options):
    refusal = run(*CHECK, *options, "--", "touch", "ran", status=125).stderr
    assert not Path("ran").exists()
    assert refusal == check("--json", "-o", "result", status=125)


@pytest.mark.parametrize("options", [["--json"], ["--bencher", "counts"], ["--test"]])
def test_a_run_that_is_of_use_without_the_file_is_still_made(options):
    assert "does not exist" in check(*options, command=("touch", "ran"), status=125)
    assert Path("ran").exists()


def test_no_baseline_is_no_pass():
    assert "does not exist" in check(status=125)
    run(*CHECK, "--name", "other", "--update", "--", "true")
    assert "--update" in check(status=125)
    check("--update")
    text = Path("perf.json").read_text()
    Path("perf.json").write_text(text.replace('"cpu_profile": "', '"cpu_profile": "older-'))
    assert "older-" in check(status=125)
    assert json.loads(check("--json", status=125))["error"]["cause"] == "other-key"


def test_a_failed_command_is_neither_passed_nor_recorded():
    check("--update")
    recorded = Path("perf.json").read_text()
    for options in [], ["--update"]:
        assert "status 3" in check(*options, command=[SUBJECT], status=125)
    check("-o", "out.json", "--json", command=["./absent"], status=127)
    assert not json.loads(Path("out.json").read_text())["passed"]
    assert Path("perf.json").read_text() == recorded


def test_bad_input_is_refused_before_the_command_runs():
    touch = "touch", "ran"
    for options in ["--limit", "-1"], ["--env", "=x"], ["--name", ""], ["--baseline", "no/such"]:
        check("--update", *options, command=touch, status=2)
    for options in ["--prune"], ["--html", "perf.json"], ["-e", "no-such"], ["--limit", "=1"]:
        check("--update", *options, command=touch, status=2)
    run(*CHECK, "--prune", "--", *touch, status=2)
    Path("perf.json").write_text("<<<<<<< ours\n")
    assert "merge-conflict" in check("--update", command=touch, status=2)
    assert [path.name for path in Path().iterdir()] == ["perf.json"]


def test_parallel_updates_all_arrive():
    names = [f"job{number}" for number in range(8)]
    jobs = [subprocess.Popen([*CHECK, "--name", name, "--update", "true"]) for name in names]
    assert [job.wait() for job in jobs] == [0] * len(names)
    entries = json.loads(Path("perf.json").read_text())["entries"]
    assert [entry["name"] for entry in entries] == names


def test_diff_takes_the_results_of_check_and_stat():
    check("--update", "--json", "-o", "old.json")
    run(STEADYCOUNT, "stat", "--stable", "--by=function", "--json", "-o", "new.json", *work(40000))
    result = json.loads(run(STEADYCOUNT, "diff", "--json", "old.json", "new.json", status=1).stdout)
    assert result["changes"][0]["name"] == "planted"
    assert sum(event["judged"] for event in result["events"]) == 2 or platform.machine() != "x86_64"


def test_the_result_never_replaces_an_input():
    Path("link").symlink_to("perf.json")
    for output in "./perf.json", "link":
        assert "is an input" in check("--update", "-o", output, status=2)
    assert not Path("perf.json").exists()
    check("--update", "--json", "-o", "old.json")
    saved = [Path(name).read_text() for name in ("perf.json", "old.json")]
    assert "is an input" in check("--json", "-o", "link", status=2)
    for command in ["diff", "old.json", "old.json"], ["report", "old.json"]:
        assert "is an input" in run(STEADYCOUNT, *command, "-o", "old.json", status=2).stderr
    assert [Path(name).read_text() for name in ("perf.json", "old.json")] == saved
