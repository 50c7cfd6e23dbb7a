"""The slowest calls, deadlines and labels, from samples whose causes are known by construction."""

import csv
import io
import json
import random
from pathlib import Path

import pytest
from conftest import causes, cores, explain, steadycount

HEADING = "# core,1,,fault_ns,1000\n" \
          "cpu,phase,ns,switches,moved,blocked_ns,preempted_ns,page_faults\n"
USUAL = "0,warm,5000,0,0,0,0,0\n1,warm,5000,0,0,0,0,0\n" * 499
RARE_PATH = HEADING + (USUAL + "1,warm,300000,0,0,0,0,100\n") * 10


def main_causes(document):
    return [(call["cpu"], call["ns"], *(f["cause"] for f in call["findings"]))
            for call in document["slowest"]]


def test_rare_path_is_listed_with_its_cause():
    document = explain(RARE_PATH)
    assert causes(document) == [set(), set()]
    assert main_causes(document) == [(1, 300_000, "page-faults")] * 10
    assert document["slowest"][0]["findings"][0]["ns"] == 295_000
    text = steadycount("report", "samples.csv").stdout
    assert "page-faults (10 listed)" in text and "100 page faults" in text and "mlockall" in text
    assert "stands out" not in text


def test_longer_delays_do_not_hide_a_rare_path():
    others = "0,warm,905000,1,0,0,900000,0\n" * 20 + "0,warm,805000,1,0,800000,0,0\n" \
             "0,warm,705000,1,1,0,700000,0\n0,warm,600000,0,0,0,0,0\n"
    document = explain(RARE_PATH + others)
    assert main_causes(document) == [
        *[(0, 905_000, "preemption")] * 20, (0, 805_000, "off-cpu"), (0, 705_000, "migration"),
        (0, 600_000), *[(1, 300_000, "page-faults")] * 10]
    assert "page faults" in document["slowest"][22]["ruled_out"]
    assert steadycount("report", "samples.csv").stdout.count("Slow calls, ") == 5


def test_even_calls_have_no_tail():
    explain(HEADING + USUAL)
    assert "No difference stands out" in steadycount("report", "samples.csv").stdout


def test_few_preemptions_leave_the_typical_call_at_the_median():
    warm = explain(HEADING + USUAL + "0,warm,9005000,1,0,0,9000000,0\n" * 9)["cores"][0]["warm"]
    assert warm["typical_ns"] == warm["median_ns"] == 5000


def test_rival_is_named_but_is_no_part_of_a_typical_call():
    core = explain("# core,0,,waiting_ppm,500000\n" + HEADING + USUAL)["cores"][0]
    assert [(f["cause"], f["ns"]) for f in core["findings"]] == [("preemption", 0)]
    assert core["warm"]["typical_ns"] == 5000


@pytest.mark.parametrize("seed", range(5))
def test_list_and_misses_agree_with_sorting(seed):
    generator = random.Random(seed)
    rows = [(generator.randrange(3), int(1000 * generator.paretovariate(1)),
             generator.randrange(9), generator.randrange(4000)) for _ in range(30 * 3 ** seed)]
    document = explain("cpu,ns,page_faults,blocked_ns,preempted_ns\n"
                       + "".join(",".join(map(str, row)) + ",0\n" for row in rows))
    times, slowest = sorted((row[1] for row in rows), reverse=True), document["slowest"]
    assert 10 <= len(slowest) <= 100 and [call["ns"] for call in slowest] == times[:len(slowest)]
    for call in slowest:
        parts = sum(finding["ns"] for finding in call["findings"])
        assert call["base_ns"] + parts + call["unexplained_ns"] == call["ns"]
    late = steadycount("report", "--json", "--deadline", "3us", "samples.csv", status=1)
    assert json.loads(late.stdout)["misses"] == sum(ns > 3000 for ns in times)


def test_deadline_sets_the_status():
    explain(RARE_PATH)
    late = steadycount("report", "--deadline", "200 US", "samples.csv", status=1)
    assert "10 of 9,990 calls missed the deadline of 200 us." in late.stdout
    assert "0 of 9,990" in steadycount("report", "--deadline", "0.3ms", "samples.csv").stdout
    assert "with its unit" in steadycount("report", "--deadline", "5", "samples.csv",
                                          status=2).stderr
    late = cores("plain", "--deadline=1ns", "--no-experiments", "-r1", "-n3", "--json", status=1)
    document = json.loads(late.stdout)
    assert document["misses"] == 4 * len(document["cores"]) == len(document["slowest"])


@pytest.mark.parametrize("text", ["# core,0,,overflow,3\ncpu,ns\n0,5\n", "cpu,ns\n"])
def test_calls_that_were_not_recorded_meet_no_deadline(text):
    explain(text)
    assert "not recorded" in steadycount("report", "--deadline=1s", "samples.csv",
                                         status=125).stderr


def test_text_columns_label_the_calls_in_every_format():
    labels = ["7", "", 'a, "b"', "=1+1", "<script>", "two\nlines", "café"]
    text = io.StringIO()
    csv.writer(text).writerows([("cpu", "my note", "ns", "bytes"),
                                *((0, label, 900 - i, 4) for i, label in enumerate(labels))])
    document = explain(text.getvalue())
    assert [call.get("label", "") for call in document["slowest"]] == labels
    assert document["cores"][0]["warm"]["counts"] == {"bytes": 4}
    steadycount("report", "--html", "page.html", "samples.csv")
    page = Path("page.html").read_text()
    assert "café" in page and "<script" not in page
    saved = steadycount("report", "--csv", "samples.csv").stdout
    assert "'=1+1" in saved
    assert explain(saved) == document == explain(json.dumps(document))


def test_label_that_begins_like_a_comment_keeps_its_row():
    document = explain("job,cpu,ns\n#7,0,900.0\n# a remark, with, commas\n#8,0,800\n")
    assert {call["label"]: call["ns"] for call in document["slowest"]} == {"#7": 900, "#8": 800}


def test_times_alone_make_no_empty_table():
    Path("times.csv").write_text("cpu,ns\n1,5000\n1,5100\n")
    text = steadycount("report", "--html", "page.html", "times.csv").stdout
    assert text.count("cpu  calls") == 1
