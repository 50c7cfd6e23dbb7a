"""steadycount check with no --name, which gates each span."""

import html
import json
import shutil
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, program, run

SUITE = "fast=1000", "slow=5000", "same=2000"


@pytest.fixture(autouse=True)
def bench(in_own_folder):
    shutil.copy(program("spans"), "bench")


def check(*options, spans=SUITE, status=0, suite="./bench", file="perf.json"):
    return run(STEADYCOUNT, "check", "--baseline", file, "-einstructions", *options, "--", suite,
               *spans, status=status).stderr


def outcomes(*options, **more):
    result = json.loads(check("--json", *options, **more))
    return [(each["name"], each.get("update", each["outcome"])) for each in result["benchmarks"]]


def stored():
    entries = json.loads(Path("perf.json").read_text())["entries"]
    return [(entry.get("suite"), entry["name"]) for entry in entries]


def test_each_span_is_judged_and_the_worst_comes_first():
    assert "3 benchmarks added" in check("--update")
    assert "3 benchmarks passed" in check("--limit", "0", spans=SUITE[::-1])
    spans = "fast=1100", "slow=10000", "same=2000"
    result = json.loads(check("--json", spans=spans, status=1))
    assert [
        (each["name"], each["outcome"], each["events"][0]["after"] - each["events"][0]["before"])
        for each in result["benchmarks"]
    ] == [("slow", "failed", 10000), ("fast", "failed", 200), ("same", "passed", 0)]
    assert result["benchmarks"][0]["culprits"][0]["name"] == "planted"
    assert result["culprits"][0]["name"] == "planted"
    lines = check(spans=spans, status=1).splitlines()
    assert lines[0] == "Failed: 2 benchmarks failed, 1 passed."
    assert sum("command line differs" in line for line in lines) == 1


def test_the_cost_of_one_iteration_is_judged():
    check("--update", spans=["a=1000x100"])
    check(spans=["a=1000x700"])
    result = json.loads(check("--json", spans=["a=1500x10"], status=1))
    event = result["benchmarks"][0]["events"][0]
    assert event["after"] - event["before"] == pytest.approx(1000, abs=2)
    assert "in each iteration" in result["culprits"][0]["reason"]


@pytest.mark.parametrize("spans, words", [
    ([], "no spans"), (["fast=1000!"], "fast"), (["fast=1000x0"], "no iterations"),
    (["fast=1000", "other=5"], 'no entry "other"'),
])
def test_what_cannot_be_judged_has_no_verdict(spans, words):
    check("--update")
    assert words in check(spans=spans, status=125)


def test_an_update_says_what_it_changed_and_deletes_nothing_unasked():
    check("--update")
    spans = "fast=1000", "slow=4000", "more=10"
    assert ("same", "not-run") in outcomes(spans=spans[:2])
    assert sorted(outcomes("--update", spans=spans)) == [
        ("fast", "unchanged"), ("more", "added"), ("same", "not-run"), ("slow", "changed"),
    ]
    assert len(stored()) == 4
    before = Path("perf.json").read_text()
    assert "3 benchmarks unchanged, 1 not run" in check("--update", spans=spans)
    assert Path("perf.json").read_text() == before


def test_suites_share_a_file_and_are_pruned_apart():
    shutil.copy("bench", "other")
    check("--update")
    check("--update", suite="./other", spans=["fast=9000", "own=5"])
    check("--update", "--name", "fast")
    check("--limit", "0")
    check(suite="./other", spans=["slow=5000"], status=125)
    assert ("slow", "pruned") in outcomes("--update", "--prune", spans=["fast=1000"])
    assert stored() == [(None, "fast"), ("bench", "fast"), ("other", "fast"), ("other", "own")]


def test_a_renamed_program_is_compared_with_its_old_entries():
    check("--update")
    Path("bench").rename("bench-2")
    assert "suite differs" in check(suite="./bench-2", spans=["fast=2000"], status=1)


def test_one_table_in_every_format():
    name = "a|<b>&`c"
    check("--update", spans=[f"{name}=1000"])
    check("--markdown", "-o", "out.md", "--html", "out.html", "--bencher", "out.json",
          spans=[f"{name}=2000"], status=1)
    cell = "<code>a|&lt;b&gt;&amp;`c</code>"
    assert f'<td>{cell}</td>' in run("cmark-gfm", "-e", "table", "out.md").stdout
    page = Path("out.html").read_text()
    assert f"<td class='l '><code>{name}</code>" in html.unescape(page) and name not in page
    assert json.loads(Path("out.json").read_text())[name]["instructions"] == {
        "value": pytest.approx(4001, abs=15),
    }


def test_diff_takes_two_baseline_files_or_two_results():
    spans = "fast=1000", "slow=6000", "more=10"
    check("--update", "--json", "-o", "old.result", file="old")
    check("--update", "--json", "-o", "new.result", file="new", spans=spans)
    for files in ("old", "new"), ("old.result", "new.result"):
        result = json.loads(run(STEADYCOUNT, "diff", "--json", *files, status=1).stdout)
        assert [(each["name"], each["outcome"]) for each in result["benchmarks"]] == [
            ("slow", "failed"), ("fast", "passed"), ("more", "new"), ("same", "not-run"),
        ]
    check("--update", file="apart", spans=["apart=5"])
    assert "in common" in run(STEADYCOUNT, "diff", "old", "apart", status=125).stdout
