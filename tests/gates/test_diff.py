"""steadycount diff, on results that are made up."""

import json
import random
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, run


def reading(event, value, status="counted", source="translator"):
    return {"event": event, "value": value, "status": status, "source": source}


def save(path, functions, iterations=0, binary="app", conditions=None, **more):
    Path(path).write_text(json.dumps({
        "format": 1,
        "readings": [
            reading("instructions", sum(functions.values())),
            reading("rep-iterations", iterations),
        ],
        "conditions": {"architecture": "x86-64", "cpu_profile": "x86-64-v3", **(conditions or {})},
        "functions": [
            {"name": name, "object": f"/{path}/{binary}", "instructions": count}
            for name, count in functions.items()
        ],
        **more,
    }, indent=1))


def diff(*options, status=0):
    return run(STEADYCOUNT, "diff", "old", "new", *options, status=status)


def result(*options, status=0):
    return json.loads(diff("--json", *options, status=status).stdout)


@pytest.mark.parametrize("after, options, status", [
    (10100, [], 0), (10101, [], 1), (10001, ["--limit", "0"], 1), (10000, ["--limit=0"], 0),
    (10500, ["--limit", " 5% "], 0), (10030, ["--limit", "0.3"], 0), (1, [], 0),
])
def test_the_limit_is_inclusive(after, options, status):
    save("old", {"f": 10000})
    save("new", {"f": after})
    assert result(*options, status=status)["passed"] == (status == 0)


def test_the_table_leads_with_what_grew_most():
    save("old", {"steady": 9000, "grew": 100, "gone": 50})
    save("new", {"steady": 9000, "grew": 5100, "fresh": 70})
    lines = diff(status=1).stdout.splitlines()
    assert lines[0] == "Failed: instructions +54.86%, over the limit of 1%."
    assert [line.split()[-2] for line in lines[5:]] == ["grew", "fresh", "gone"]
    assert lines[5].split()[:3] == ["100", "5,100", "+5,000"]


def test_changes_add_up_to_the_difference():
    rng = random.Random(1)
    for _ in range(10):
        old, new = ({f"f{rng.randrange(40)}": rng.randint(1, 9) for _ in range(30)} for _ in "ab")
        save("old", old, binary="app-1.0")
        save("new", new, binary=rng.choice(["app-1.0", "app-1.1"]))
        changes = result("--limit", "1000")["changes"]
        growth = [change["after"] - change["before"] for change in changes]
        assert growth == sorted(growth, reverse=True)
        assert {c["name"]: (c["before"], c["after"]) for c in changes} == {
            name: (old.get(name, 0), new.get(name, 0))
            for name in {*old, *new} if old.get(name) != new.get(name)
        }
        assert len(changes) == len({change["name"] for change in changes})


def test_a_bigger_copy_fails_but_a_few_iterations_do_not():
    save("old", {"f": 10**6}, iterations=4096)
    save("new", {"f": 10**6}, iterations=8192)
    assert "rep-iterations +100.00%" in diff(status=1).stdout
    save("new", {"f": 10**6}, iterations=4160)
    diff()


def test_a_large_fall_and_other_conditions_are_pointed_out():
    save("old", {"f": 1000}, conditions={"libc": "glibc 2.36", "arguments": "app 1"})
    save("new", {"f": 500}, conditions={"libc": "glibc 2.41", "arguments": "app 2"})
    notes = " ".join(result()["notes"])
    assert "fell by 50.0%" in notes and "glibc 2.41" in notes and "app 2" in notes


@pytest.mark.parametrize("change, cause", [
    ({"conditions": {"cpu_profile": "x86-64-v2"}}, "not-comparable"),
    ({"conditions": {"architecture": "arm64"}}, "not-comparable"),
    ({"readings": [reading("instructions", 5, source="pmu")]}, "not-comparable"),
    ({"readings": [reading("instructions", 5, status="partial")]}, "not-counted"),
    ({"readings": [reading("task-clock", 5)]}, "not-counted"),
    ({"readings": [reading("instructions", 5), reading("rep-iterations", 0, status="partial")]},
     "not-counted"),
    ({"conditions": {"cpu_profile": None}}, "not-comparable"),
    ({"conditions": {"architecture": None}, "architecture": "aarch64"}, "not-comparable"),
    ({"exit_status": 3}, "command-failed"),
])
def test_what_cannot_be_compared_does_not_pass(change, cause):
    save("old", {"f": 5})
    save("new", {"f": 5}, **change)
    assert result(status=125)["error"]["cause"] == cause
    assert diff(status=125).stderr


@pytest.mark.parametrize("text, words", [
    ("", "empty"), ('{"format": 1, "readi', "truncated"), ('{"format": 2}', "newer"),
    ("<<<<<<< HEAD\n", "merge-conflict"), ('{"format": 1}', "readings"), ("[]", "format"),
    (json.dumps({"format": 1, "readings": [reading("instructions", -1)]}), "not a count"),
    ('{"format": 1, "readings": [], "functions": [{"name": "f", "instructions": 1.5}]}',
     "functions"),
    ('{"format": 2, "functions": {}}', "newer"),
])
def test_a_bad_file_is_named(text, words):
    save("old", {"f": 5})
    Path("new").write_text(text)
    message = diff(status=2).stderr
    assert "new" in message and words in message


def test_files_as_windows_saves_them():
    save("old", {"f": 5})
    text = Path("old").read_text().replace('"event": "instructions"', '"event": "Instructions:u"')
    Path("new").write_text(text + "\n\n", encoding="utf-8-sig", newline="\r\n")
    assert result()["notes"] == []
    Path("new").write_text(text, encoding="utf-16")
    assert "UTF-16" in diff(status=2).stderr


def test_names_stay_text():
    name = "a|b\\|`c``\n# <img> @all \x1b[2J"
    save("old", {name: 5}, conditions={"arguments": "x"})
    save("new", {name: 50}, conditions={"arguments": "<b>@all</b>"})
    assert "\x1b" not in diff(status=1).stdout
    html = run("sh", "-c", '"$0" diff --markdown old new | cmark-gfm -e table', STEADYCOUNT).stdout
    assert "<td><code>a|b\\|`c``?# &lt;img&gt; @all ?[2J</code></td>" in html
    assert "&lt;b&gt;@all&lt;/b&gt;&quot;</code>.</li>" in html
    assert result(status=1)["changes"][0]["name"] == name


@pytest.mark.parametrize("options", [[], ["--by", "function"]])
def test_what_was_not_fixed_or_counted_is_pointed_out(options):
    for name in "old", "new":
        run(STEADYCOUNT, "stat", "--source=translator", "-einstructions", *options, "--json",
            "-o", name, "true")
    notes = " ".join(result("--limit", "50")["notes"])
    assert "without --stable" in notes and "Neither side counted rep-iterations" in notes


def test_damage_that_python_refuses_is_refused():
    save("old", {"f": 5}, extra=[True, None, -1.5e3, {"deep": [[[["a\n", 10]]]]}])
    whole, rng, accepted = Path("old").read_text(), random.Random(1), 0
    for _ in range(300):
        at = rng.randrange(len(whole))
        text = whole[:at] + rng.choice('{}[]",:\\ 0e.-\n') + whole[at + 1:]
        Path("new").write_text(text)
        try:
            json.loads(text)
            accepted += 1
        except ValueError:
            message = diff(status=2).stderr
            assert "new is not valid JSON: line" in message or "new is truncated" in message
    assert accepted < 200


def test_functions_that_one_side_cannot_name_are_not_blamed():
    save("old", {"main": 1000, "app+0x1200": 5000, "app+0x1300": 700})
    save("new", {"main": 1000, "parse": 5000, "print": 700}, binary="app")
    assert result()["changes"] == []
    save("new", {"main": 1000, "app+0x1240": 5000, "app+0x1340": 900})
    assert [(row["name"], row["after"]) for row in result(status=1)["changes"]] == [("app", 5900)]
