"""The models against arithmetic, in spans, stacks and regions."""

import re

import pytest
from conftest import INCLUDE, WAYS, count_cases, counted, stat

MISSES = ["model-l1d-misses", "model-l1i-misses", "model-llc-misses", "model-branch-misses"]
CAUSES = [f"model-cycles-{cause}"
          for cause in ("issue", "slow", "chains", "branches", "caches", "pages", "syscalls")]
EVENTS = ["instructions", "model-cycles", *MISSES, *CAUSES]
TURNS = 20000
OTHER_LINES = 12  # of the stack and the code around a case
TABLE = (INCLUDE.parent / "src/translator/instruments/model/reference_cpu.h").read_text()


def constant(name):
    return int(re.search(rf"#define {name} (\d+)", TABLE)[1])


@pytest.fixture(scope="module", params=WAYS)
def cases(request, build):
    return count_cases(request.param, EVENTS, build("known.c", "-Wl,-z,now", way=request.param))


@pytest.mark.parametrize("name, l1, llc", [
    ("within_l1", 256, 256), ("every_word", 1000, 1000), ("beyond_l1", 4 * 16384, 16384),
    ("beyond_llc", 300000, 300000), ("within_one_set", 8, 8), ("beyond_one_set", 32000, 32),
    ("ends_of_lines", 1000, 1000), ("across_lines", 2000, 2000), ("neighbours", 3000, 3000),
    ("pushes", 2000, 2000), ("pops", 1000, 1000), ("rep_fill", 1000, 1000),
    ("rep_copy", 2000, 2000), ("rep_nothing", 0, 0), ("rep_search", 1002, 1001),
    ("gathers", 8000, 8000), ("masked_gathers", 3000, 3000),
    ("rep_backward", 250, 250),
])
def test_data_misses(cases, name, l1, llc):
    if name not in cases:
        pytest.skip("needs x86-64 with AVX2")
    assert l1 <= cases[name]["model-l1d-misses"] <= l1 + OTHER_LINES
    assert llc <= cases[name]["model-llc-misses"] <= llc + 2 * OTHER_LINES


def test_calls_and_returns_touch_the_stack(cases):
    if "calls" not in cases:
        pytest.skip("needs x86-64")
    # The way back finds the last 512 lines in the cache, less those that its own misses displace.
    assert 1000 + 488 <= cases["calls"]["model-l1d-misses"] <= 1000 + 488 + 64
    assert 1000 <= cases["calls"]["model-llc-misses"] <= 1000 + OTHER_LINES


@pytest.mark.parametrize("name, misses", [("small_code", 128), ("large_code", 10 * 2048)])
def test_code_misses(cases, name, misses):
    assert misses - 1 <= cases[name]["model-l1i-misses"] <= misses + 2 * OTHER_LINES


@pytest.mark.parametrize("name, least, most", [
    ("coin", 0.48, 0.52), ("one_in_eight", 0.11, 0.16), ("alternating", 0, 0.005),
    ("long_pattern", 0, 0.02), ("same_coin_twice", 0.48, 0.62),
    ("interpreted_loop", 0, 0.02), ("interpreted_noise", 0.85, 0.90),
])
def test_mispredictions_in_each_turn(cases, name, least, most):
    assert least <= cases[name]["model-branch-misses"] / TURNS <= most


def test_the_causes_add_up(cases):
    for name, counts in cases.items():
        assert sum(counts[cause] for cause in CAUSES) == counts["model-cycles"], name


def test_issue_and_mispredictions(cases):
    counts = cases["coin"]
    assert counts["model-cycles-issue"] == pytest.approx(
        counts["instructions"] / constant("ISSUE_WIDTH"), abs=4)
    assert counts["model-cycles-branches"] == \
        counts["model-branch-misses"] * constant("MISPREDICTION_CYCLES")


@pytest.mark.parametrize("name", ["chain", "unrolled_chain"])
def test_a_loop_waits_for_its_chain(cases, name):
    assert cases[name]["model-cycles"] / TURNS == pytest.approx(2 * 3, abs=0.6)
    assert cases["no_chain"]["model-cycles"] / TURNS < 2.5


@pytest.mark.parametrize("name", ["divisions", "atomics"])
def test_slow_instructions(cases, name):
    assert cases[name]["model-cycles-slow"] >= 4 * TURNS
    assert cases["no_chain"]["model-cycles-slow"] == 0


@pytest.mark.parametrize("name", ["new_pages", "remapped_pages"])
def test_each_new_page_is_paid_for_once(cases, name):
    assert 1000 <= cases[name]["model-cycles-pages"] / constant("FIRST_TOUCH_CYCLES") <= 1004


def test_system_calls(cases):
    cycles = {name: counts["model-cycles-syscalls"] for name, counts in cases.items()}
    assert cycles["system_calls"] == 1000 * constant("SYSCALL_CYCLES")
    assert cycles["long_reads"] - cycles["short_reads"] == \
        100 * 65536 // constant("COPIED_BYTES_PER_CYCLE")
    assert 20 <= cases["clock_reads"]["model-cycles"] / 1000 <= 150


def test_a_count_does_not_depend_on_which_others_are_asked_for(build):
    command = "--stable", "--", build("known.c", "-Wl,-z,now")
    together = counted(stat(EVENTS, *command)["readings"])
    for event in ("model-cycles", *MISSES):
        assert counted(stat([event], *command)["readings"]) == {event: together[event]}


def test_a_model_does_not_answer_for_hardware():
    reading, = stat(["cycles"], "--source", "translator", "--", "true", status=125)["readings"]
    assert reading["status"] == "missing"
    assert "model-cycles" in reading["remedy"]
