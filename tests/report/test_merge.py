"""`steadycount report` on results whose figures are known."""

import csv
import json
import random
import statistics
import re
import subprocess

import pytest


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def reading(value, status="counted", event="instructions", **more):
    cause = None if status == "counted" else f"why-{status}"
    return {
        "event": event, "value": value, "status": status, "source": "translator", "coverage": 1.0,
        "cause": cause, "remedy": cause and "do this", **more,
    }


def document(*readings, **more):
    return json.dumps({"format": 1, "readings": readings, **more})


def save(*texts):
    names = [f"rank.{rank}.json" for rank in range(len(texts))]
    for name, text in zip(names, texts):
        with open(name, "w", encoding="utf-8", newline="") as file:
            file.write(text)
    return names


def report(*arguments, **options):
    return subprocess.run(
        ["steadycount", "report", *arguments], capture_output=True, text=True, **options
    )


def merged(*readings):
    """The first merged event, from one file for each reading."""
    done = report("--json", *save(*map(document, readings)))
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)["readings"][0]


def figures(event):
    return [event[key] for key in ("total", "minimum", "median", "maximum")]


def test_figures():
    event = merged(*map(reading, [30, 10, 100, 20]))
    assert figures(event) == [160, 10, 25, 100]
    assert (event["value"], event["imbalance"], event["files"]) == (160, 2.5, 4)
    assert (event["minimum_file"], event["maximum_file"]) == ("rank.1.json", "rank.2.json")
    assert (event["status"], event["source"], event["cause"]) == ("counted", "translator", None)


def test_true_zeros_are_balanced():
    event = merged(reading(0), reading(0))
    assert (event["total"], event["imbalance"], event["status"]) == (0, 1, "counted")


def test_counts_beyond_a_double_stay_exact():
    assert merged(reading(2**60 + 1), reading(2**60 + 2))["total"] == 2**61 + 3


def test_a_total_too_large_is_missing():
    event = merged(*[reading(2**63 - 1)] * 3)
    assert figures(event) == [None, *[2**63 - 1] * 3]
    assert (event["status"], event["cause"]) == ("missing", "overflow")


@pytest.mark.parametrize("statuses, status, cause", [
    (["counted", "estimated"], "estimated", "why-estimated"),
    (["estimated", "partial", "counted"], "partial", "why-partial"),
    (["inflated", "counted"], "inflated", "why-inflated"),
    (["partial", "inflated"], "missing", "opposite-bounds"),
    (["inflated", "partial"], "missing", "opposite-bounds"),
])
def test_the_worst_status_is_kept(statuses, status, cause):
    event = merged(*(reading(5, each) for each in statuses))
    assert (event["status"], event["cause"]) == (status, cause)


def test_one_missing_value_leaves_no_total():
    event = merged(reading(4), reading(None, "missing", coverage=0.0), reading(8))
    assert figures(event) == [None, 4, 6, 8]
    assert (event["status"], event["files"], event["coverage"]) == ("missing", 2, 0)
    assert "rank.1.json" in event["detail"] and event["remedy"] == "do this"


@pytest.mark.parametrize("without", range(3))
def test_a_file_without_the_event_leaves_no_total(without):
    texts = [document(reading(1, event="calls"), reading(7))] * 3
    texts[without] = document(reading(1, event="calls"))
    calls, instructions = json.loads(report("--json", *save(*texts)).stdout)["readings"]
    assert (calls["total"], instructions["total"]) == (3, None)
    assert instructions["cause"] == "not-in-file"
    assert f"rank.{without}.json" in instructions["detail"]


def test_spellings_and_sources_merge():
    event = merged(reading(1), reading(2, event=" Instructions", source="pmu"))
    assert (event["event"], event["total"], event["source"]) == ("instructions", 3, None)


def test_an_event_named_twice_counts_once():
    done = report("--json", *save(document(reading(5), reading(5))))
    assert [event["total"] for event in json.loads(done.stdout)["readings"]] == [5]


def test_a_watch_gives_its_last_totals():
    lines = "".join(document(reading(n, delta=10), command="watch") + "\n" for n in (10, 20, 30))
    assert json.loads(report("--json", *save(lines, lines)).stdout)["readings"][0]["total"] == 60


def test_files_as_editors_save_them():
    text = json.dumps(json.loads(document(reading(9))), indent=2).replace("\n", "\r\n")
    done = report("--json", "-", *save(f"\ufeff\r\n{text}\r\n\r\n"), input=text)
    assert json.loads(done.stdout)["readings"][0]["total"] == 18


def test_failed_commands_are_pointed_out():
    done = report(*save(*(document(reading(1), exit_status=status) for status in (0, 139, 0))))
    assert done.returncode == 0
    assert "failed in 1 of 3 results, first in rank.1.json" in done.stderr


def test_table_and_csv():
    names = save(*(
        document(reading(n * 1000), reading(n * 10**6, event="=task\x1bclock", unit="ns"))
        for n in (1, 3)
    ))
    rows = [line.split() for line in report(*names).stdout.splitlines()]
    expected = "instructions 4,000 1,000 2,000 3,000 1.50x counted translator rank.1.json"
    assert expected.split() in rows
    assert rows[-1][:6] == ["=task?clock", "4.000", "1.000", "2.000", "3.000", "ms"]
    first, second = csv.DictReader(report("--csv", *names).stdout.splitlines())
    assert [first[key] for key in ("value", "median", "imbalance")] == ["4000", "2000", "1.5"]
    assert second["event"].startswith("'=")


@pytest.mark.parametrize("text, complaint", [
    ("", "empty"),
    (document(reading(1))[:-9], "truncated"),
    (document(reading(1)) * 2, "more text"),
    (document(reading(1)) + "\0", "more text"),
    (document(reading(1), command="watch") + '\n{"format": 1, "rea', "last line"),
    (document(reading(1), format=2), "newer"),
    (document(reading(1), command="report"), "counted twice"),
    ("[1]", 'no "format"'),
    ('{"format": 1, "passes": []}', 'no "readings"'),
    (document(7), 'no valid "event"'),
    (document(reading(1, "fine")), 'no valid "status"'),
    *((document(reading(1, coverage=share)), 'no valid "coverage"') for share in ("all", -1, 50)),
    *((document(reading(value)), 'no valid "value"') for value in (None, -1, 1.5, "1")),
])
def test_a_bad_file_is_named_and_nothing_is_reported(text, complaint):
    done = report(*save(document(reading(1)), text))
    assert (done.returncode, done.stdout) == (2, "")
    assert "rank.1.json" in done.stderr and complaint in done.stderr


@pytest.mark.parametrize("operands, complaint", [
    (["absent.json"], "No such file"),
    (["rank.0.json", "./rank.0.json"], "counted twice"),
    (["rank.0.json", "."], "counted twice"),
    (["empty"], "no .json files"),
])
def test_bad_operands(tmp_path, operands, complaint):
    save(document(reading(1)))
    (tmp_path / "empty").mkdir()
    done = report(*operands)
    assert done.returncode == 2 and complaint in done.stderr


def test_ten_thousand_files_agree_with_arithmetic():
    values = random.Random(7).sample(range(10**12), 10_000)
    names = save(*(document(reading(value)) for value in values))
    for operands in names, ["."]:
        event = json.loads(report("--json", *operands).stdout)["readings"][0]
        median = int(statistics.median(values))
        assert figures(event) == [sum(values), min(values), median, max(values)]
        assert event["imbalance"] == pytest.approx(max(values) / statistics.mean(values))
        assert event["maximum_file"].endswith(names[values.index(max(values))])


def test_many_files_are_taken_in_order_whatever_their_size():
    rng = random.Random(8)
    texts = [
        json.dumps(json.loads(document(
            reading(5, "partial" if rank >= 700 else "counted"),
            padding=[[]] * rng.choice([0, 0, 9, 300, 20_000 * (rank % 50 == 0)]),
        )), indent=rng.choice([None, 2]))
        for rank in range(1000)
    ]
    event = json.loads(report("--json", *save(*texts)).stdout)["readings"][0]
    assert event["value"] == 5000 and "rank.700.json" in event["detail"]
    texts[500:] = ['{\n   "format": 1,\n   oops}'] * 500
    done = report(*save(*texts))
    assert (done.returncode, done.stdout) == (2, "") and done.stderr.count("is not valid JSON") == 1
    assert "rank.500.json" in done.stderr and re.search("line 3: .* near 'oops'", done.stderr)


def test_a_page_never_replaces_its_samples(tmp_path):
    samples = "cpu,ns\n0,100\n1,120\n"
    (tmp_path / "samples.csv").write_text(samples)
    assert "is the input" in report("samples.csv", "--html", "./samples.csv").stderr
    assert (tmp_path / "samples.csv").read_text() == samples
