"""Each folder holds files that one release wrote. They are never edited, and must be read whole.

What a file holds is found with Python's own parsers, and compared with what steadycount reads.
"""

import csv
import ctypes
import json
import shutil
import subprocess
from ctypes import POINTER, byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from pathlib import Path

import pytest
from installed import BUILD

RELEASES = sorted(path.name for path in Path(__file__).parent.glob("*.*.*"))
CONDITIONS = ["architecture", "source", "cpu_profile", "arguments", "libc", "runtime", "terminal",
              "variables"]


class Row(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("object", c_char_p), ("file", c_char_p), ("line", c_uint),
                ("instructions", c_uint64)]


@pytest.fixture(autouse=True, params=RELEASES)
def release(request, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / request.param, tmp_path / "files"))


def call(name, result, *arguments):
    function = getattr(ctypes.CDLL(str(BUILD / "lib/libsteadycount-test.so")), f"steady_{name}")
    function.restype = result
    value = function(*arguments)
    assert value or result is not c_void_p
    return c_void_p(value) if result is c_void_p else value


def load(name):
    return json.loads(Path(name).read_text(encoding="utf-8"))


def output(*arguments, status=0):
    done = subprocess.run(["steadycount", *arguments], capture_output=True, text=True, timeout=60)
    assert done.returncode == status, done.stderr
    return done.stdout


def assert_holds(cost, counts, conditions, functions):
    assert call("cost_instructions", c_uint64, cost) == counts["instructions"]
    assert call("cost_rep_iterations", c_uint64, cost) == counts["rep-iterations"]
    for index, key in enumerate(CONDITIONS):
        if key in conditions:
            assert call("cost_get", c_char_p, cost, index).decode() == conditions[key]
    rows, count = POINTER(Row)(), c_size_t()
    assert call("cost_functions", ctypes.c_int, cost, byref(rows), byref(count)) == 0
    assert functions and sorted(functions) == sorted(
        (Path(row.object.decode()).name, row.name.decode(), row.instructions)
        for row in rows[:count.value])


def assert_entries_are_found(entries):
    baselines = call("baselines_open", c_void_p, b"baseline.json", None)
    for entry in entries:
        like = call("cost_new", c_void_p, c_uint64(0), c_uint64(0))
        for index, key in enumerate(CONDITIONS[:3]):
            call("cost_set", ctypes.c_int, like, index, entry[key].encode())
        cost = call("baselines_find", c_void_p, baselines, entry["name"].encode(), like, None)
        assert_holds(cost, entry, entry, [
            (file, name, count)
            for file, counts in entry["functions"].items() for name, count in counts.items()])


def test_a_baseline_is_read_whole_before_and_after_an_entry_is_added():
    entries = load("baseline.json")["entries"]
    assert len(entries) == 2
    assert_entries_are_found(entries)
    output("check", "--baseline", "baseline.json", "--name", "new", "--update", "true")
    assert_entries_are_found(entries)


@pytest.mark.parametrize("name", ["stat.json", "check.json"])
def test_a_profile_is_read_whole(name):
    result = load(name)
    assert_holds(call("cost_load", c_void_p, name.encode(), None),
                 {each["event"]: each["value"] for each in result["readings"]},
                 result["conditions"],
                 [(Path(row["object"]).name, row["name"], row["instructions"])
                  for row in result["functions"]])


def test_two_results_are_compared():
    verdict = json.loads(output("diff", "--json", "stat.json", "check.json", status=1))
    counts = [load(name)["readings"][0]["value"] for name in ("stat.json", "check.json")]
    assert [verdict["events"][0]["before"], verdict["events"][0]["after"]] == counts


@pytest.mark.parametrize("name", ["stat.json", "stat-repeated.json", "check.json", "watch.jsonl"])
def test_every_reading_is_reported(name):
    def essence(result):
        keys = "event", "value", "status", "source", "coverage", "cause", "unit"
        return [[reading[key] for key in keys] for reading in result["readings"]]

    text = Path(name).read_text()
    saved = json.loads(text.splitlines()[-1] if name.endswith("l") else text)
    assert essence(json.loads(output("report", "--json", name))) == essence(saved)


@pytest.mark.parametrize("name", ["samples.csv", "cores.json"])
def test_every_sample_is_reported(name):
    lines = [line for line in Path("samples.csv").read_text().splitlines() if line[0] != "#"]
    saved, old = list(csv.DictReader(lines)), load("cores.json")
    report = json.loads(output("report", "--json", name))
    assert len(saved) == len(report["samples"]) > 100
    for row, sample in zip(saved, report["samples"]):
        assert {key: str(sample.get(key, "")) for key in row} == row
    assert (report["name"], report["events"]) == (old["name"], old["events"])
    for core, old_core in zip(report["cores"], old["cores"], strict=True):
        assert old_core["facts"].items() <= core["facts"].items()
