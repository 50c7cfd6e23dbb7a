"""report reads the CSV that stat and watch write."""

import csv
import json
import subprocess

import pytest

WATCH = """\
interval,unix_ns,elapsed_ns,duration_ns,cpu,event,unit,source,value,status,delta,delta_status,\
delta_coverage,delta_cause,rate
1,9,100,100,,cycles,,pmu,50,estimated,50,estimated,0.200000,multiplexed,5
1,9,100,100,0,cycles,,pmu,20,counted,20,counted,1.000000,,2
2,9,400,300,,cycles,,pmu,80,estimated,30,counted,1.000000,,1
2,9,400,300,0,cycles,,pmu,30,counted,10,counted,1.000000,,1
"""


def steadycount(*arguments, status=0, **options):
    done = subprocess.run(["steadycount", *arguments], capture_output=True, text=True, timeout=60,
                          **options)
    assert done.returncode == status, done.stderr
    return done


def report(text):
    return json.loads(steadycount("report", "--json", "-", input=text).stdout)["readings"]


@pytest.mark.parametrize("command", [["stat"], ["watch", "-I", "5"]])
def test_totals_are_those_of_the_last_rows(command):
    text = steadycount(*command, "--csv", "-o-", "--per-cpu", "-e", "task-clock,page-faults:u",
                       "sleep", "0.03").stdout
    totals = {row["event"]: (int(row["value"]), row["status"], row["unit"])
              for row in csv.DictReader(text.splitlines()) if not row["cpu"] and row["value"]}
    assert {r["event"]: (r["total"], r["status"], r["unit"]) for r in report(text)} == totals


@pytest.mark.parametrize("text", [
    WATCH, "\ufeff" + WATCH.upper().replace("\n", "\r\n\r\n"), WATCH.replace(",", "\t"),
    WATCH.replace(",", ";").replace(".", ","),
])
def test_estimate_keeps_its_status_coverage_and_cause(text):
    (reading,) = report(text)
    assert (reading["total"], reading["status"]) == (80, "estimated")
    assert (reading["coverage"], reading["cause"].lower()) == (0.8, "multiplexed")


@pytest.mark.parametrize("text, words", [
    (WATCH * 2, "a file of its own"), (WATCH[:-20], "not as many fields"),
    (WATCH.replace("0.200000", "NaN"), "not a number"),
    (WATCH.replace(",80,", ",8E+11,"), "line 4"), (WATCH.splitlines()[0], "no row"),
    ("event,value,status,coverage,files\ncycles,1,counted,1,2\n", "itself a report"),
])
def test_what_cannot_be_trusted_is_refused(text, words):
    assert words in steadycount("report", "-", input=text, status=2).stderr


@pytest.mark.parametrize("form", ["watch --json", "watch --csv", "stat --csv"])
def test_appended_results_are_not_taken_for_one(form, tmp_path):
    for _ in range(2):
        steadycount(*form.split(), "--append", "-o", tmp_path / "all", "-e", "task-clock", "true")
    assert "a file of its own" in steadycount("report", tmp_path / "all", status=2).stderr
