"""steadycount compare. The program's span "a=N" takes 2 N instructions, and a few more."""

import json

import pytest
from conftest import STEADYCOUNT, instructions, program, run, stat

SMALL, LARGE = (f"{program('spans')} 'a={n}'" for n in (100000, 900000))


def compare(*arguments, status=0):
    return run(STEADYCOUNT, "compare", "-einstructions", *arguments, status=status)


def counts(*arguments, **more):
    result = json.loads(compare("--json", *arguments, **more).stdout)
    return result, [each["events"][0]["value"] for each in result["commands"] if each["events"]]


def test_plain_commands_run_with_no_shell():
    result, (large, small) = counts(LARGE, SMALL)
    assert not result["shell"] and large - small == pytest.approx(1600000, abs=100)
    alone = instructions(stat("--stable", "--", program("spans"), "a=100000"))
    assert small == pytest.approx(alone, abs=500)
    assert [each["events"][0]["ratio"] for each in result["commands"]] == [
        pytest.approx(large / small), 1]


def test_the_cost_of_a_shell_is_taken_off():
    result, (twice, once, idle) = counts(f"{SMALL}; {SMALL}", SMALL, ":")
    assert result["shell"] and idle < 5000
    assert twice / once == pytest.approx(2, rel=0.02)
    assert once == pytest.approx(counts(SMALL, SMALL)[1][0], rel=0.05)


def test_variables_reach_the_command_and_its_output_is_discarded(monkeypatch):
    monkeypatch.setenv("WORD", "secret")
    done = compare('test "${WORD}" = secret', "echo $WORD; echo $WORD >&2")
    assert "secret\n" not in done.stdout + done.stderr and "ratio" in done.stdout


@pytest.mark.parametrize("command, status", [("false", 125), ("./none", 127), ("none-such", 127)])
def test_a_failed_command_has_no_counts(command, status):
    result, values = counts(command, SMALL, status=status)
    assert len(values) == 1 and result["commands"][0]["error"]["cause"]


def test_markdown_keeps_a_command_in_its_cell():
    assert "| `true \\| true` | instructions |" in compare("--markdown", "true | true", ":").stdout


def test_mistakes_are_usage_errors():
    compare("true", status=2)
    assert "command 2 is empty" in compare("true", " ", status=2).stderr
