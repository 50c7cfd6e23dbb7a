"""Gating a program that uses Google Benchmark, and knows nothing of steadycount."""

import json
import random
from pathlib import Path

import pytest
from conftest import check, costs, failures, is_loop_of, run

NOPS = {
    "plain/2/3": 1000, "plain/min_time:1000.000": 1000, "plain/repeats:3": 1000,
    "plain/manual_time": 1000, "set_up": 1000, "changing": 200, "namesake": 200,
    "namesake #2": 1000, "batches": 100, "paused": 300, "first_call_is_slow<0>": 500,
    "first_call_is_slow<1>/iterations:3": 500, "fixture/test": 600, "threaded/threads:3": 4000,
    "heap_litter": 100, "reads_clock": 100,
}
NAMES = {*NOPS, "heap_use", "lengthy", "fresh_buffer"}


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    program = tmp_path_factory.mktemp("built") / "suite"
    source = Path(__file__).parent / "programs" / "suite.cc"
    run("c++", "-O2", source, "-o", program, "-lbenchmark", "-pthread")
    return program


@pytest.mark.parametrize("flags", [
    [], ["--benchmark_min_time=50", "--benchmark_min_warmup_time=50"],
    ["--benchmark_repetitions=2"], ["--benchmark_min_warmup_time=0"],
])
def test_each_benchmark_costs_one_warm_iteration_without_setup_or_pauses(suite, flags):
    found = costs(check("--update", "--", suite, *flags))
    assert found.keys() == NAMES
    assert all(is_loop_of(found[name], nops) for name, nops in NOPS.items()), found


def test_the_settings_of_time_in_the_environment_move_no_figure(suite):
    recorded = costs(check("--update", "--", suite, "--benchmark_filter=plain"))
    variables = "--env", "BENCHMARK_MIN_WARMUP_TIME=0", "--env", "BENCHMARK_MIN_TIME=50"
    assert costs(check(*variables, "--", suite, "--benchmark_filter=plain")) == recorded


@pytest.mark.parametrize("chosen, repeated", [("plain|paused", False), ("clock", True)])
def test_only_a_benchmarks_own_use_of_the_clock_has_the_suite_run_again(suite, chosen, repeated):
    said = run("steadycount", "check", "--baseline", "perf.json", "--update", "--", suite,
               f"--benchmark_filter={chosen}", "--benchmark_out=times.json").stderr
    assert ("was run" in said) == repeated, said


def test_a_long_benchmark_runs_once_to_warm_up_and_once_to_be_counted(suite):
    done = run("steadycount", "check", "--baseline", "perf.json", "--update", "--", suite,
               "--benchmark_filter=lengthy")
    assert done.stdout.count("an iteration\n") == 2 + 1  # the suite's memory manager has a pass


def test_the_first_touch_of_a_buffer_belongs_to_the_set_up_that_made_it(suite):
    result = check("--update", "--", suite, "--benchmark_filter=lengthy|fresh_buffer")
    cycles = costs(result, "model-cycles")
    for_each_page = (cycles["fresh_buffer"] - cycles["lengthy"]) / 500
    assert 0 < for_each_page < 1000  # a miss, but not a fault


def test_the_order_and_choice_of_benchmarks_move_no_figure(suite):
    recorded = costs(check("--update", "--", suite))
    generator = random.Random(1)
    for _ in range(4):
        names = generator.sample([name for name in NOPS if "namesake" not in name], 3)
        chosen = costs(check(
            "--", suite, f"--benchmark_filter=^({'|'.join(names)})$", "--benchmark_repetitions=2",
            "--benchmark_enable_random_interleaving=true"))
        assert chosen == {name: recorded[name] for name in names}


def test_what_an_earlier_benchmark_left_in_the_heap_moves_no_figure(suite):
    after_litter = costs(check("--update", "--", suite, "--benchmark_filter=heap"))
    alone = costs(check("--", suite, "--benchmark_filter=heap_use"))
    assert alone["heap_use"] == pytest.approx(after_litter["heap_use"], rel=0.001)


def test_the_total_is_refused_unless_the_benchmarks_set_their_own_iterations(suite):
    whole = "--name", "all", "--update", "-e", "instructions", "--", suite
    result = check(*whole, "--benchmark_filter=changing", status=125)
    assert result["error"]["cause"] == "whole-suite"
    check(*whole, "--benchmark_filter=iterations:3")
    command = f"{suite} --benchmark_filter=changing"
    assert "fewer iterations" in run("steadycount", "compare", command, command, status=125).stderr


def test_diff_takes_the_benchmarks_of_a_check_but_not_the_total_of_stat(suite):
    command = "-e", "instructions", "--", suite, "--benchmark_filter=changing"
    check("--update", *command)
    run("steadycount", "diff", "result.json", "result.json")
    run("steadycount", "stat", "--stable", "--json", "-o", "total.json", *command)
    refused = run("steadycount", "diff", "--json", "total.json", "total.json", status=125)
    assert json.loads(refused.stdout)["error"]["cause"] == "whole-suite"


def test_only_the_slower_benchmarks_fail_and_the_cause_is_named(suite):
    check("--update", "--", suite)
    result = check("--env", "SLOW=1", "--", suite, status=1)
    assert sorted(failures(result)) == ["changing", "namesake"]
    assert "planted" in [each["name"] for each in result["benchmarks"][0]["culprits"]]


def test_a_culprits_path_starts_at_the_benchmark_and_is_given_once(suite):
    check("--update", "--", suite)
    report = run("steadycount", "check", "--baseline", "perf.json", "--env", "SLOW=1", "--", suite,
                 status=1).stderr
    assert report.count(": planted now takes") + report.count("now calls planted") >= 2
    assert report.count("Path: changing > planted") == report.count("Path:") == 1


def test_a_benchmark_that_reports_an_error_in_its_loop_gets_no_verdict(suite):
    check("--update", "--", suite)
    result = check("--env", "FAIL=1", "--", suite, "--benchmark_filter=changing|paused", status=125)
    assert "benchmark-failed" in json.dumps(result["benchmarks"][0])


def test_only_the_library_needs_its_symbols(suite):
    run("strip", "-o", "stripped", suite)
    assert costs(check("--update", "--", "./stripped")).keys() == NAMES


def test_a_plain_stat_leaves_the_library_alone(suite):
    done = run("steadycount", "stat", "--source", "translator", "--json", "-o", "stat.json", "--",
               suite, "--benchmark_filter=fixture", "--benchmark_min_time=0.02",
               "--benchmark_format=json")
    [reported] = json.loads(done.stdout)["benchmarks"]
    assert reported["cpu_time"] * reported["iterations"] > 0.003e9
    assert not json.loads(Path("stat.json").read_text()).get("spans")


@pytest.mark.parametrize("flags", [["-static"], ["-D_GLIBCXX_USE_CXX11_ABI=0"]])
def test_a_library_within_the_program_is_hooked_but_only_by_its_symbols(flags):
    run("c++", "-O1", *flags, Path(__file__).parent / "programs" / "stand_in.cc", "-o", "program")
    found = costs(check("--update", "--", "./program"))
    assert is_loop_of(found["short"], 100)
    assert is_loop_of(found["a name too long to be held in place"], 3000)
    run("strip", "program")
    assert check("--", "./program", status=125)["error"]["cause"] == "no-spans"
