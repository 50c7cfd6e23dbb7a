"""list and plan. The simulator and the lab test what they say about a PMU."""

import csv
import json
import re
from pathlib import Path

from command import FORBID_PERF, run


def listed(*arguments):
    text = run("list", "--json", *arguments, prefix=[FORBID_PERF]).stdout
    return {event["event"]: event for event in json.loads(text)["events"]}


def test_list_names_each_source_or_the_cause():
    events = listed()
    assert events["instructions"]["source"] == "translator"
    assert events["page-faults"]["source"] == "kernel"
    assert events["cycles"]["source"] is None and events["cycles"]["remedy"]
    table = run("list", prefix=[FORBID_PERF]).stdout
    assert re.search(r"^instructions +\S+ +translator", table, re.M)
    assert re.search(r"^cycles +\S+ +none: (seccomp|no-pmu)", table, re.M)


def test_list_filters_in_any_case():
    assert "branches" in listed("BRANCH") and "task-clock" not in listed("BRANCH")
    assert listed("nothing-like-this") == {}
    assert "no event matches" in run("list", "nothing-like-this").stderr


def test_csv_has_the_same_events():
    rows = csv.DictReader(run("list", "--csv", prefix=[FORBID_PERF]).stdout.splitlines())
    assert {row["event"] for row in rows} == set(listed())


def test_whatever_is_available_can_be_counted():
    events = listed("--available")
    assert "cycles" not in events
    done = run("stat", "--json", "--rerun", "-e", ",".join(events), "true", prefix=[FORBID_PERF])
    assert {reading["status"] for reading in json.loads(done.stderr)["readings"]} == {"counted"}


def test_plan_has_each_event_once():
    plan = json.loads(run("plan", "--json", "-e", "task-clock, Page-Faults").stdout)
    assert (plan["format"], plan["passes"]) == (1, [["task-clock", "Page-Faults"]])
    assert "Pass 1 of 1" in run("plan", "-e", "task-clock").stdout


def test_plan_gives_the_meaning_that_list_does_whatever_the_source():
    arguments = ("plan", "-e", "calls,page-faults,wall-time")
    plan = json.loads(run(*arguments, "--json", prefix=[FORBID_PERF]).stdout)
    events = listed()
    for event in plan["events"]:
        assert event["meaning"] and event["meaning"] == events[event["event"]]["meaning"]
    assert "call instructions" in run(*arguments, prefix=[FORBID_PERF]).stdout


def test_plan_names_the_kind_of_each_event():
    kinds = {"instructions": "hardware", "page-faults": "software", "wall-time": "software",
             "user_time": "software"}
    if Path("/sys/bus/event_source/devices/msr/events/tsc").exists():
        kinds["msr/tsc/"] = "device"
    status = 125 if "msr/tsc/" in kinds else 0
    done = run("plan", "--json", "-e", ",".join(kinds), prefix=[FORBID_PERF], status=status)
    assert {event["event"]: event["kind"] for event in json.loads(done.stdout)["events"]} == kinds


def test_plan_says_what_cannot_be_counted():
    arguments = ("plan", "-e", "instructions,cycles")
    plan = json.loads(run(*arguments, "--json", prefix=[FORBID_PERF], status=125).stdout)
    assert plan["passes"] == [["instructions"]]
    assert plan["events"][1]["pass"] is None and plan["events"][1]["remedy"]
    assert "Remedy:" in run(*arguments, prefix=[FORBID_PERF], status=125).stdout


def test_what_else_fits():
    arguments = ("plan", "-e", "instructions", "--what-else")
    addable = json.loads(run(*arguments, "--json", prefix=[FORBID_PERF]).stdout)["addable"]
    assert "branches" in addable and not {"cycles", "instructions"} & set(addable)
    assert "  branches\n" in run(*arguments, prefix=[FORBID_PERF]).stdout
