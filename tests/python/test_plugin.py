"""The pytest plugin, through plain pytest."""

import re
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "pytest"
WORK = """
    def tally(words):
        counts = {}
        for word in words:
            counts[word] = counts.get(word, 0) + 1
        return counts

    def spin(rounds):
        for _ in range(rounds):
            pass

    def work(extra):
        words = [f"w{n % 97}" for n in range(400)]
        spin(extra)
        return sorted(set(words) | set(tally(words)))
"""
TESTS = """
    import os, pytest, work

    @pytest.mark.parametrize("case", range(2))
    def test_work(steady, case):
        steady.assert_baseline(steady.warm(work.work, int(os.getenv("EXTRA", 0))))
"""


@pytest.fixture
def gated(project):
    project.write("work.py", WORK)
    project.write("test_work.py", TESTS)
    return project


def test_record_pass_and_fail_by_three_percent(gated):
    assert "--steadycount-update" in gated.pytest(status=1)
    assert not gated.baseline.exists()
    assert "steadycount-baseline.json: 2" in gated.pytest("--steadycount-update")
    recorded = gated.baseline.read_bytes()
    assert "2 passed" in gated.pytest(PYTHONHASHSEED="5", PADDING="x" * 999)

    import steadycount.testing

    scope = {}
    exec((gated.folder / "work.py").read_text(), scope)
    base, more = (steadycount.testing.warm(scope["work"], n).instructions for n in (0, 200))
    extra = round(0.03 * base / (more - base) * 200)
    output = gated.pytest(status=1, EXTRA=str(extra))
    assert "2 failed" in output and " spin " in output
    gated.pytest("-o", "steadycount_limit= 5 %", EXTRA=str(extra))
    assert gated.baseline.read_bytes() == recorded


def test_a_large_fall_is_pointed_out(gated):
    gated.pytest(STEADYCOUNT_UPDATE=" Yes", EXTRA="10000")
    assert "test_work.py::test_work[0]: " in gated.pytest().partition("= steadycount =")[2]


def test_xdist_records_everything_and_agrees_with_one_process(gated):
    pytest.importorskip("xdist")
    assert "steadycount-baseline.json: 2" in gated.pytest("-n2", "--steadycount-update")
    assert len(gated.entries()) == 2
    gated.pytest("-k", "1")
    output = gated.pytest("-n2", "--dist=loadgroup")
    assert "2 passed" in output and len(re.findall(r"[+-]0.0\d% +passed", output)) == 2


def test_coverage_changes_no_count_and_still_sees_the_code(gated):
    pytest.importorskip("pytest_cov")
    gated.write("test_after.py", """
        def test_lines_after_a_block(steady):
            with steady.once() as cost:  # pragma: no cover
                pass
            steady.assert_at_most(cost, 1000)
            assert cost
    """)
    gated.pytest("--steadycount-update", EXTRA="1")
    assert "3 passed" in gated.pytest("--cov=.", "--cov-fail-under=100", EXTRA="1")
    gated.python("-m", "coverage", "run", "--source=.", "-m", "pytest", "-k0 or lines", EXTRA="1")
    gated.python("-m", "coverage", "report", "--fail-under=100")


def test_only_gated_tests_run_in_the_child_and_after_the_parents_fixtures(project):
    project.write("conftest.py", """
        import os, pytest

        def log(text):
            with open("log", "a") as file:
                print(text, os.getpid(), file=file)

        @pytest.fixture(scope="session", autouse=True)
        def server():
            log("up")
            yield
            log("down")
    """)
    project.write("test_both.py", """
        import os, sys, warnings, pytest

        def test_gated(steady, record_property):
            assert not sys.flags.hash_randomization and len(os.sched_getaffinity(0)) == 4
            assert os.environ["MINE"] == "a b" and "TZ" not in os.environ
            record_property("made", object)
            warnings.warn("from the child")

        def test_skipped(steady):
            pytest.skip("not today")

        def test_plain():
            assert os.environ["PYTHONHASHSEED"] == "7" and "GLIBC_TUNABLES" not in os.environ
    """)
    output = project.pytest("-rs", "--junitxml=out.xml", MINE="a b", PYTHONHASHSEED="7")
    assert "2 passed, 1 skipped" in output and output.count("test session starts") == 1
    assert "from the child" in output and "not today" in output
    assert (project.folder / "out.xml").read_text().count("<testcase") == 3
    words, pids = zip(*map(str.split, (project.folder / "log").read_text().splitlines()))
    assert words == ("up", "down") * 2 and pids[0] == pids[1] != pids[2] == pids[3]


def test_a_crash_fails_one_test_and_the_rest_still_run(project):
    project.write("test_crash.py", """
        import os, pytest

        def test_crash(steady):
            os._exit(0)

        def test_next(steady):
            pass

        @pytest.mark.parametrize("pid", [os.getpid()])
        def test_varying_id(steady, pid):
            pass
    """)
    output = project.pytest(status=1)
    assert "2 failed, 1 passed" in output
    assert "ended with status 0" in output and "does its ID vary" in output


def test_work_in_pools_that_already_exist_is_counted_or_partial(project):
    project.write("test_pools.py", """
        import concurrent.futures, multiprocessing, pytest

        def work(size):
            return sum(range(size))

        def in_thread():
            return concurrent.futures.ThreadPoolExecutor(1)

        def in_process():
            return concurrent.futures.ProcessPoolExecutor(1, multiprocessing.get_context("fork"))

        @pytest.mark.parametrize("make", [in_thread, in_process])
        def test_pool(steady, make):
            with make() as pool:
                pooled = steady.warm(lambda: pool.submit(work, 50_000).result(), warmup=1)
            steady.assert_cheaper(steady.warm(work, 50_000, warmup=1), pooled)
    """)
    project.pytest()
    output = project.pytest("--steadycount-no-reexec", status=1)
    assert "2 failed" in output and output.count("is partial: the block waited") >= 2
    assert "counts may vary" in output


def test_an_entry_of_the_old_conditions_stays_and_asks_to_be_recorded_again(gated):
    gated.pytest("-k0", "--steadycount-update", "--steadycount-no-reexec")
    assert "record it again (record-again)" in gated.pytest("-k0", status=1)
    gated.pytest("-k0", "--steadycount-update")
    assert len(gated.entries()) == 2


@pytest.mark.parametrize("installed", [True, False])
def test_benchmark_suites_are_gated_unchanged(gated, installed):
    if installed:
        pytest.importorskip("pytest_benchmark")
    gated.write("pytest.ini", "[pytest]\naddopts = --strict-markers --benchmark-sort mean "
                + "--benchmark-skip " + ("" if installed else "-p no:benchmark"))
    gated.write("test_work.py", """
        import os, pytest, work

        EXTRA = int(os.getenv("EXTRA", 0))

        @pytest.mark.benchmark(group="g")
        def test_call(benchmark):
            benchmark.extra_info["x"] = 1
            assert len(benchmark(work.work, extra=EXTRA)) == 97

        def test_pedantic(benchmark):
            calls = []
            benchmark.pedantic(work.spin, setup=lambda: calls.append(1) or ((999,), {}), rounds=3)
            assert len(calls) <= 3

        @pytest.mark.benchmark
        def test_marked(tmp_path):
            work.work(0)
    """)
    assert "json: 3" in gated.pytest("--steadycount", "--steadycount-update")
    output = gated.pytest("--steadycount", status=1, EXTRA="2000")
    assert "1 failed, 2 passed" in output and "culprit:  spin" in output
    assert re.search(r"result\ntest_work.py::test_call .* FAILED", output)


def test_a_check_leaves_later_benchmarks_the_state_that_recording_did(project):
    project.write("test_state.py", """
        seen = []

        def test_first(benchmark):
            benchmark(seen.insert, 0, None)

        def test_later(benchmark):
            benchmark(sum, range(1000 * len(seen)))
    """)
    project.pytest("--steadycount", "--steadycount-update")
    output = project.pytest("--steadycount")
    assert abs(float(re.search(r"test_later +instructions .* (\S+)% +passed", output)[1])) < 0.5


def test_a_program_that_calls_pytest_is_not_run_twice(gated):
    gated.write("driver.py", """
        import pytest
        print("the driver began")
        pytest.main(["--steadycount-update", "-k0"])
    """)
    output = gated.python("driver.py")
    assert output.count("the driver began") == 1 and "called from another program" in output


def test_names_do_not_depend_on_where_pytest_starts(project):
    project.write("tests/test_names.py", """
        import pytest

        class TestClass:
            def test_two(self, steady):
                cost = steady.warm(sum, range(5000))
                steady.assert_baseline(cost, "a")
                steady.assert_baseline(cost, "b")
                with pytest.raises(ValueError, match="own name"):
                    steady.assert_baseline(cost, "a")
    """)
    project.pytest("--steadycount-update")
    assert [entry["name"] for entry in project.entries()] == [
        f"tests/test_names.py::TestClass::test_two::{name} ({sys.implementation.cache_tag})"
        for name in "ab"
    ]
    project.pytest(cwd="tests")


def test_a_damaged_file_fails_clearly_and_is_left_alone(gated):
    text = "<<<<<<< HEAD\n{}\n=======\n{}\n>>>>>>> topic\n"
    gated.baseline.write_text(text)
    assert "conflict" in gated.pytest("-x", "--steadycount-update", status=1)
    assert gated.baseline.read_text() == text


def test_a_file_that_cannot_be_written_fails_the_run(gated):
    output = gated.pytest("--steadycount-update", "-osteadycount_baseline=no/such.json", status=1)
    assert "no/such.json" in output and "baselines recorded" not in output


def test_a_bad_limit_is_a_usage_error(gated):
    assert "percentage" in gated.pytest("-o", "steadycount_limit=0,5", status=4)


def test_an_unclear_request_to_update_is_a_usage_error(gated):
    assert "must be 0 or 1" in gated.pytest(STEADYCOUNT_UPDATE="ture", status=4)


def test_the_example_catches_its_planted_regression(project):
    assert "caught, and named" in project.run(EXAMPLE / "try", sys.executable, "-m", "pytest")


def test_the_function_that_calls_more_is_the_culprit(project):
    project.write("test_calls.py", """
        import os

        TIMES = int(os.getenv("TIMES", 1))

        def clean(word):
            return word.strip().lower().replace("a", "b") * 2

        def handle(word):
            for _ in range(TIMES):
                clean(word)

        def work():
            for _ in range(100):
                handle(" Word ")

        def test_work(steady):
            steady.assert_baseline(steady.warm(work))
    """)
    project.pytest("--steadycount-update")
    output = project.pytest(status=1, TIMES="3")
    assert "culprit:  handle now calls clean 200 more times" in output
    assert "work > handle" in output
