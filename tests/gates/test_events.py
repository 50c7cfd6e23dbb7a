"""What a gate judges and shows besides instructions."""

import json
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, program, run


def check(*options, stride=1, blocks=10, writes=10, status=0):
    return run(STEADYCOUNT, "check", "--baseline", "perf.json", "--name", "job", *options,
               program("hidden_costs"), stride, blocks, writes, status=status).stderr


def events(*options, **more):
    return {each["event"]: each for each in json.loads(check("--json", *options, **more))["events"]}


def test_a_slowdown_with_no_more_instructions_fails_with_its_cause():
    check("--update")
    result = json.loads(check("--json", stride=1000001, status=1))
    assert [each["event"] for each in result["events"] if each["over_limit"]] == ["model-cycles"]
    assert result["culprits"][0]["name"] == "walk"
    assert any('grew most is "caches"' in note or 'grew most is "pages"' in note
               for note in result["notes"])
    check("--limit", "model-cycles=100000", stride=1000001)
    check("-e", "instructions", stride=1000001)


@pytest.mark.parametrize("options, limits", [
    ([], (1, 10)), (["--limit", "0"], (0, 10)), (["--limit", "25"], (25, 25)),
    (["--limit", "2", "--limit", " Model-Cycles = 3%"], (2, 3)),
])
def test_each_event_gets_its_limit(options, limits):
    check("--update")
    judged = events(*options)
    assert (judged["instructions"]["limit"], judged["model-cycles"]["limit"]) == limits


def test_a_gate_counts_every_modelled_event():
    listed = json.loads(run(STEADYCOUNT, "list", "--json", "model").stdout)["events"]
    modelled = {each["event"] for each in listed if each["kind"] == "model"}
    check("--update")
    assert "model-cycles" in modelled and modelled <= set(events())


def test_other_events_are_shown_when_they_move_and_judged_when_named():
    check("--update")
    assert "syscalls" not in check() and "allocations" not in check()
    shown = check(blocks=20, writes=40)
    assert "syscalls" in shown and "allocations" in shown
    assert events("-e", "syscalls", writes=40, status=1)["syscalls"]["over_limit"]
    assert "allocate now calls malloc 1 more time" in check(
        "--limit", "allocations=0", blocks=11, status=1)


def test_a_baseline_is_judged_on_what_it_holds():
    check("--update", "-e", "instructions")
    assert "model-cycles" not in Path("perf.json").read_text()
    check(stride=1000001)
    assert "--update" in check("-e", "allocations", status=125)


def test_a_small_rise_of_cycles_is_not_judged():
    for name, cycles in ("old", 1000), ("new", 50999), ("worse", 51000):
        Path(name).write_text(json.dumps({"format": 1, "entries": [
            {"name": "a", "timing": "fixed", "instructions": 100, "model-cycles": cycles},
        ]}))
    run(STEADYCOUNT, "diff", "old", "new")
    run(STEADYCOUNT, "diff", "old", "worse", status=1)


@pytest.mark.parametrize("cause, before, rise, status", [
    ("slow", 5000, 1000, 1), ("chains", 5000, 1000, 1), ("slow", 5000, 999, 0),
    ("slow", 20000, 2000, 0), ("caches", 5000, 1000, 0),
])
def test_a_small_rise_fails_if_addresses_cannot_explain_it(cause, before, rise, status):
    for name, more, others in ("old", 0, 0), ("new", rise, 3000):
        Path(name).write_text(json.dumps({"format": 1, "entries": [
            {"name": "a", "timing": "fixed", "instructions": 100, "iterations": 1000,
             "model-cycles": before + more + others,
             "events": {f"model-cycles-{cause}": more, "model-cycles-pages": others}},
        ]}))
    run(STEADYCOUNT, "diff", "old", "new", status=status)
