"""steadycount cores, on real calls. Nothing here depends on the machine being quiet."""

import collections
import csv
import io
import json
import os
import shutil
import statistics
import subprocess
from pathlib import Path

import pytest
from conftest import CPUS, PLANTS, causes, cores, measure, needs_two_cpus, steadycount

QUICK = ("--rounds", 1, "--calls", 5, "--no-experiments")


def samples(document, cpu, phase):
    return [s for s in document["samples"] if (s["cpu"], s["phase"]) == (cpu, phase)]


def passes(document):
    return document["cores"][0]["first"]["count"]


def test_figures_are_those_of_the_samples():
    document = measure("plain", "--rounds", 1, "--calls", 101, "--idle", "1 MS")
    assert (document["format"], document["idle_ns"]) == (1, 1_000_000)
    assert [core["cpu"] for core in document["cores"]] == CPUS
    for core in document["cores"]:
        times = [sample["ns"] for sample in samples(document, core["cpu"], "warm")]
        warm = core["warm"]
        assert warm["count"] == len(times) == 101 * passes(document)
        assert (warm["min_ns"], warm["max_ns"]) == (min(times), max(times))
        assert warm["median_ns"] == statistics.median_high(times) <= warm["p99_ns"]
        assert 0 < core["probe_ns"] < core["pair_ns"]
        idle = samples(document, core["cpu"], "idle")
        assert all(b["start_ns"] - a["start_ns"] >= 1_000_000 for a, b in zip(idle, idle[1:]))
        assert len(idle) == core["idle"]["count"] >= 10


def test_every_core_takes_its_own_first_touches():
    for index, cpu in enumerate(CPUS):
        document = measure("first_touches", "--calls", 20, plant=cpu)
        core = document["cores"][index]
        assert 200 <= core["first"]["page_faults"] <= 210
        assert core["warm"]["page_faults"] == 0
        assert ["page-faults" in named for named in causes(document)] == [c == cpu for c in CPUS]


def test_sleep_is_named_on_its_core():
    document = measure("sleeps", "--calls", 5, plant=CPUS[-1])
    assert ["off-cpu" in named for named in causes(document)] == [c == CPUS[-1] for c in CPUS]
    assert document["cores"][-1]["warm"]["off_cpu_ns"] >= 100_000


def test_rival_is_named_on_its_core():
    spin = ["taskset", "-c", str(CPUS[0]), "sh", "-c", "echo; while :; do :; done"]
    with subprocess.Popen(spin, stdout=subprocess.PIPE) as rival:
        try:
            rival.stdout.readline()
            document = measure("plain", "--no-experiments")
        finally:
            rival.kill()
    assert "preemption" in causes(document, "warm")[0]


@needs_two_cpus
def test_extra_work_is_named_on_its_core():
    document = measure("extra_work", "--calls", 50, plant=CPUS[1])
    usual, extra = (core["warm"]["instructions"] for core in document["cores"])
    if usual is None:
        pytest.skip("nothing counts instructions here")
    assert extra / usual == pytest.approx(2, rel=0.01)
    assert ["different-work" in named for named in causes(document, "warm")] == [False, True]


@needs_two_cpus
@pytest.mark.skipif(os.uname().machine not in ("x86_64", "aarch64"), reason="cannot flush")
def test_flushed_cache_is_named_on_its_core():
    document = measure("flushes", "--setup", "link_lines", "--calls", 20, plant=CPUS[0])
    assert ["cold-caches" in named for named in causes(document, "warm")] == [True, False]


@needs_two_cpus
def test_calls_that_move_are_marked():
    document = measure("moves", *QUICK, plant=CPUS[1])
    assert [core["warm"]["moves"] for core in document["cores"]] == [5 * passes(document), 0]


def test_plain_loop_neither_sleeps_nor_faults_nor_differs():
    for named in causes(measure("plain"), "warm"):
        assert not named & {"off-cpu", "page-faults", "different-work", "migration"}


@needs_two_cpus
def test_cores_take_turns_unless_together():
    def last_first_call_precedes_all_warm_calls(*options):
        taken = [s for s in measure("plain", *QUICK, *options)["samples"] if s["round"] == 0]
        starts = collections.defaultdict(list)
        for sample in taken:
            starts[sample["phase"]].append(sample["start_ns"])
        return max(starts["first"]) < min(starts["warm"])

    assert last_first_call_precedes_all_warm_calls("--together")
    assert not last_first_call_precedes_all_warm_calls()


def test_set_up_runs_once_before_the_first_call():
    assert measure("needs_set_up", "--setup", "prepare", "--calls", 3)["cores"]


def test_software_event_is_counted_for_each_call():
    document = measure("first_touches", *QUICK, "-e", "Page-Faults", plant=CPUS[0])
    counts = document["cores"][0]["first"]["counts"]
    assert 200 <= counts["Page-Faults"] <= 210


def test_event_that_cannot_be_counted_is_explained_and_fails():
    document = measure("plain", *QUICK)
    missing = [event for event in document["events"] if event["cause"]]
    if not missing:
        pytest.skip("this machine counts them all")
    assert document["cores"][0]["warm"]["counts"][missing[0]["event"]] is None
    done = cores("plain", *QUICK, "-e", missing[0]["event"], status=125)
    assert missing[0]["cause"] in done.stderr and "median" in done.stdout


def test_what_the_function_prints_stays_out_of_the_result():
    done = cores("prints", *QUICK, "--json")
    assert done.stderr.count("noise\n") == 6 * len(CPUS) * passes(json.loads(done.stdout))


def test_csv_has_every_sample():
    rows = list(csv.DictReader(io.StringIO(cores("plain", *QUICK, "--csv").stdout)))
    phases = collections.Counter(row["phase"] for row in rows)
    assert phases["warm"] == 5 * phases["first"] > 0
    assert all(int(row["ns"]) > 0 for row in rows if row["phase"] == "warm")


def test_report_shows_saved_samples_as_cores_did():
    shown = cores("sleeps", "--calls", 5, "--idle", "1ms", "--save", "saved", plant=CPUS[0]).stdout
    assert "off-cpu" in shown and "+" in shown
    assert steadycount("report", "saved").stdout == shown
    document = steadycount("report", "--json", "saved").stdout
    assert steadycount("report", "-", input=document).stdout == shown


def test_saved_event_keeps_the_spaces_in_its_name():
    document = measure("plain", *QUICK, "-e", "page-faults :u", "--save", "saved")
    Path("saved.json").write_text(json.dumps(document))
    for name in "saved", "saved.json":
        again = json.loads(steadycount("report", "--json", name).stdout)
        assert (again["events"], again["samples"]) == (document["events"], document["samples"])


@pytest.mark.parametrize("options", [
    ["--html", "same", "--save", "same"], ["--html", "same", "-o", "same"],
    ["--save", "same", "-o", "./same"],
])
def test_one_file_is_not_written_twice(options):
    assert "same" in cores("plain", *QUICK, *options, status=2).stderr
    assert not Path("same").exists()


@pytest.mark.parametrize("name", ["libwork.so", "odd:name.so"])
def test_library_is_found_in_this_directory(name):
    shutil.copy(PLANTS, name)
    assert name in steadycount("cores", "--cpus", CPUS[0], *QUICK, f"{name}:plain").stdout


@pytest.mark.parametrize("function, options, status, words", [
    ("needs_set_up", [], 125, f"the first call crashed on CPU {CPUS[0]}: signal 6"),
    ("crashes_later", [], 125, "a later call crashed"),
    ("plain", ["--setup", "needs_set_up"], 125, "the set-up crashed"),
    ("exits", [], 125, "ended its process, with status 7"),
    ("hangs", ["--timeout", "1s", "--together"], 125, f"CPU {CPUS[-1]} did not return within 1"),
    ("absent", [], 2, "exports no function called absent"),
    ("puts", [], 2, "exports no function called puts"),
    ("not_a_function", [], 2, "has data, not a function"),
    ("plain", ["--setup", "absent"], 2, "exports no function called absent"),
    ("plain", ["--cpus", "8000"], 2, "CPU 8000 is offline or does not exist"),
    ("plain", ["--idle", "5"], 2, "with its unit"),
    ("plain", ["--idle", "-1ms"], 2, "with its unit"),
    ("plain", ["-e", "no-such-event"], 2, "no-such-event"),
    ("plain", ["--calls", 10**9], 2, "at most 20000000 samples"),
    ("plain", ["--html", "absent/page.html"], 2, "absent/page.html"),
    ("", [], 2, "is not LIBRARY.so:FUNCTION"),
])
def test_failure_is_explained_and_leaves_files_alone(function, options, status, words):
    Path("result").write_text("earlier")
    assert words in cores(function, "-o", "result", *options, status=status, plant=CPUS[-1]).stderr
    assert Path("result").read_text() == "earlier"


def test_file_that_is_no_library_is_named():
    Path("text.so").write_text("text")
    for name in ("text.so", "absent.so"):
        assert f"{name}: " in steadycount("cores", f"{name}:plain", status=2).stderr
