"""The forms of perf stat: one parser reads both tools."""

import json
import os
import shutil
import subprocess

import pytest

WORK = ["dd", "if=/dev/zero", "of=/dev/null", "bs=8M", "count=1", "status=none"]
EVENTS = "task-clock,page-faults,duration_time,cycles"
COLUMNS = ["counter-value", "unit", "event", "event-runtime", "pcnt-running", "metric-value",
           "metric-unit"]


def run(tool, *arguments):
    return subprocess.run([tool, "stat", *arguments], capture_output=True, text=True, timeout=60)


def parse(tool, form, *options, before=(), work=WORK):
    """As a script would. A value is a number, or None."""
    done, rows = run(tool, form, *options, "--", *work), []
    names = [*before, *COLUMNS[:3], *["variance"] * ("-r2" in options), *COLUMNS[3:]]
    for line in done.stderr.splitlines():
        if form == "-j":
            # perf 6.1 leaves out the brace after an event with no metric.
            row = json.loads(line.rstrip(", }") + "}")
        else:
            fields = line.split(form[2:].replace("\\t", "\t"))
            assert len(fields) == len(names), line
            row = dict(zip(names, fields))
        if row.get("event"):
            text = row["counter-value"]
            row["value"] = None if text in ("<not counted>", "<not supported>") else float(text)
            row["event"] = row["event"].removesuffix(":u")
            assert int(row["event-runtime"]) >= 0 and 0 <= float(row["pcnt-running"]) <= 100
            rows.append(row)
    return rows


@pytest.fixture(scope="module")
def perf():
    if not shutil.which("perf") or run("perf", "-e", "page-faults:k", "true").returncode:
        pytest.skip("needs perf, and the right to count kernel mode")


@pytest.mark.parametrize("form, options",
                         [("-x,", []), ("-x\\t", []), ("-x;", ["-r2"]), ("-j", [])])
def test_both_tools_give_the_same_rows(perf, form, options):
    ours, theirs = (parse(tool, form, "-e", EVENTS, *options)
                    for tool in ("steadycount", "perf"))
    assert [(row["event"], row["unit"], row["value"] is None) for row in ours] == \
        [(row["event"], row["unit"], row["value"] is None) for row in theirs]
    clock, faults, wall = (row["value"] for row in ours[:3])
    assert faults == pytest.approx(theirs[1]["value"], rel=0.2)
    assert 0 < clock * 1e6 <= wall * 1.1 and float(ours[1]["pcnt-running"]) == 100


@pytest.mark.parametrize("form", ["-x,", "-j"])
def test_rows_for_cpus_replace_the_total(perf, form):
    if run("perf", "-a", "-e", "cpu-clock", "true").returncode:
        pytest.skip("needs the right to count whole CPUs")
    ours, theirs = (parse(tool, form, "-a", "-A", "-e", "cpu-clock", before=["cpu"])
                    for tool in ("steadycount", "perf"))
    assert [(row["cpu"], row["unit"]) for row in ours] == \
        [(row["cpu"], row["unit"]) for row in theirs]


def test_user_and_system_time_split_the_task_clock():
    events = ("-e", "user_time,system_time,task-clock")
    copying = parse("steadycount", "-x,", *events, work=[*WORK, "count=150"])
    looping = parse("steadycount", "-x,", *events, work=["awk", "BEGIN { while (i++ < 3e6); }"])
    for rows, larger in (copying, 1), (looping, 0):
        user, system, clock = (row["value"] for row in rows)
        assert [row["unit"] for row in rows] == ["ns", "ns", "msec"]
        assert user + system == pytest.approx(clock * 1e6, rel=0.3, abs=1e7)
        assert rows[larger]["value"] > rows[1 - larger]["value"]
    assert parse("steadycount", "-x,", *events, "-t", str(os.getpid()))[0]["value"] is None


@pytest.mark.parametrize("level", ["-d", "-dd", "-ddd"])
def test_detail_adds_the_events_that_perf_adds(perf, level):
    ours, theirs = ([row["event"] for row in parse(tool, "-x,", level, "-e", "page-faults")]
                    for tool in ("steadycount", "perf"))
    assert ours == theirs
    assert run("steadycount", level, "-e", "page-faults", "true").returncode == 0


@pytest.mark.parametrize("form", ["-x,", "-j"])
def test_a_bound_is_not_given_as_a_count(form):
    rows = parse("steadycount", form, "--source", "translator", "-e", "instructions,task-clock")
    assert rows[0]["value"] > 1000
    assert rows[1]["counter-value"] == "<not counted>" and "at most" in rows[1]["metric-unit"]


@pytest.mark.parametrize("option, words", [
    ("-I 100", "steadycount watch -I"), ("--interval-print=5", "steadycount watch -I"),
    ("--per-socket", "-A"), ("-x, --json", "one output format"), ("-j --by line", "--csv"),
])
def test_what_is_lacking_says_what_to_use(option, words):
    done = run("steadycount", *option.split(), "true")
    assert done.returncode == 2 and words in done.stderr


@pytest.mark.parametrize("form", ["-x,", "-j"])
def test_appending_keeps_every_line(form, tmp_path):
    for _ in range(2):
        run("steadycount", form, "--append", "-o", tmp_path / "all", "--stable", "-e",
            "cache-misses,instructions", "true")
    assert len((tmp_path / "all").read_text().splitlines()) == 4
