"""The doctor on this machine, and under limits that the tests set for it alone."""

import json
import os
import re
import subprocess

import pytest
from command import BUILD, EXACT, FORBID_PERF, run, stat, wait_until


def doctor(*arguments, **options):
    return json.loads(run("doctor", "--json", *arguments, **options).stdout)


def findings(**options):
    return {finding["cause"]: finding for finding in doctor(**options)["findings"]}


def sources(**options):
    return {row["name"]: row["source"] for row in doctor(**options)["capabilities"]}


def test_each_finding_has_evidence_and_a_remedy():
    document = doctor(prefix=["prlimit", "--nofile=64:", FORBID_PERF])
    assert document["format"] == 1 and len(document["findings"]) >= 2
    for finding in document["findings"]:
        assert re.fullmatch("[a-z-]+", finding["cause"]) and finding["detail"]
        if finding["cause"] != "no-translator":
            assert finding["command"] in finding["remedy"]
            subprocess.run(["sh", "-n", "-c", finding["command"]], check=True)


def test_it_opens_with_what_can_be_counted_and_puts_commands_on_their_own_lines():
    lines = run("doctor", prefix=[FORBID_PERF]).stdout.splitlines()
    assert lines[0] == "What you can count here"
    assert findings(prefix=[FORBID_PERF])["seccomp"]["command"] in map(str.strip, lines)


def test_seccomp_is_told_from_paranoia_and_is_what_readings_say():
    found = findings(prefix=[FORBID_PERF])
    assert "seccomp" in found and "paranoid" not in found
    assert sources(prefix=[FORBID_PERF])["software"] == "kernel"
    assert sources(prefix=[FORBID_PERF])["whole-cpu"] is None
    watched = run("watch", "-a", "-e", "cpu-clock", "--json", prefix=[FORBID_PERF], status=125)
    reading = json.loads(watched.stdout)["readings"][0]
    for key in "cause", "detail", "remedy":
        assert reading[key] == found["seccomp"][key]


def test_no_seccomp_finding_without_a_filter():
    if re.search(r"Seccomp:\s+[12]", open("/proc/self/status").read()):
        pytest.skip("the tests themselves run under a seccomp filter")
    assert "seccomp" not in findings()


@pytest.mark.parametrize("limit, found", [("64:1024", True), ("64:64", True), ("1024", False)])
def test_descriptor_limit(limit, found):
    if os.cpu_count() > 100:
        pytest.skip("1,024 descriptors are few for this many CPUs")
    finding = findings(prefix=["prlimit", f"--nofile={limit}"]).get("fd-limit")
    assert bool(finding) == found
    if found:
        assert "may open 64 " in finding["detail"]
        assert finding["command"].startswith("sudo" if limit == "64:64" else "ulimit")


def test_translator_that_cannot_run(tmp_path):
    if not sources()["exact"]:
        pytest.skip("there is no translator for this machine")
    assert not {"no-translator", "no-executable-memory", "no-launcher"} & set(findings())
    subprocess.run(["cp", BUILD / "bin" / "steadycount", tmp_path], check=True)
    assert "no-launcher" in findings(env={**os.environ, "PATH": str(tmp_path)})


@pytest.mark.parametrize("memory", ["executable-memory", "shared-memory"])
def test_memory_that_the_translator_is_refused_is_what_readings_say(memory):
    if not sources()["exact"]:
        pytest.skip("there is no translator for this machine")
    sandbox = {"prefix": [FORBID_PERF], "env": {**os.environ, "ALSO_FORBID": memory}}
    assert f"no-{memory}" not in findings(prefix=[FORBID_PERF])
    finding = findings(**sandbox)[f"no-{memory}"]
    reading = stat(*EXACT, "true", status=125, **sandbox)["readings"][0]
    assert reading["status"] == "missing"
    for key in "cause", "detail", "remedy":
        assert reading[key] == finding[key]
    for event in "instructions", "model-cycles":
        forecast = doctor("-e", event, status=125, **sandbox)["events"][0]
        assert forecast["cause"] == finding["cause"]


def test_process_with_perf_descriptors_is_named_while_it_has_them():
    if {"seccomp", "no-perf"} & set(findings()) or not sources()["whole-cpu"]:
        pytest.skip("this user may not open events on whole CPUs")
    # Only the largest users are named.
    command = ["steadycount", "watch", "-a", "-e", ",".join(["cpu-clock"] * 40), "-o", "/dev/null"]

    def detail():
        return findings().get("perf-users", {}).get("detail", "")

    with subprocess.Popen(command) as user:
        try:
            wait_until(lambda: f"steadycount (PID {user.pid}) has" in detail())
        finally:
            user.terminate()
    assert f"PID {user.pid})" not in detail()


def test_events_decide_the_exit_status():
    document = doctor("-e", "task-clock, Page-Faults")
    assert document["events_in_full"] and len(document["events"]) == 2
    document = doctor("-e", "task-clock,cycles", prefix=[FORBID_PERF], status=125)
    assert [event["status"] for event in document["events"]] == ["counted", "missing"]
    assert "cycles: " in run("doctor", "-e", "cycles", prefix=[FORBID_PERF], status=125).stdout
    assert "instructions" in run("doctor", "-e", "instrucions", status=2).stderr
    assert "-e" in run("doctor", "-a", status=2).stderr
