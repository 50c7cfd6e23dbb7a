"""The pytest plugin, through plain pytest."""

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

    @pytest.mark.parametrize("case", range(4))
    def test_work(steady, case):
        steady.assert_baseline(steady.warm(work.work, int(os.getenv("EXTRA", 0))))
"""
SEED = """
    import os, sys

    def test_seed():
        print("randomised:", sys.flags.hash_randomization, os.getenv("GLIBC_TUNABLES"))
"""


@pytest.fixture
def gated(project):
    project.write("work.py", WORK)
    project.write("test_work.py", TESTS)
    return project


def test_record_pass_and_fail_by_three_percent(gated):
    assert "--steadycount-update" in gated.pytest(status=1)
    assert not gated.baseline.exists()
    assert "steadycount-baseline.json: 4" in gated.pytest("--steadycount-update")
    recorded = gated.baseline.read_bytes()
    assert "4 passed" in gated.pytest(PYTHONHASHSEED="5", PADDING="x" * 999)

    import steadycount.testing

    scope = {}
    exec((gated.folder / "work.py").read_text(), scope)
    base, more = (steadycount.testing.warm(scope["work"], n).instructions for n in (0, 200))
    extra = round(0.03 * base / (more - base) * 200)
    output = gated.pytest(status=1, EXTRA=str(extra))
    assert "4 failed" in output and " spin " in output
    gated.pytest("-o", "steadycount_limit= 5 %", EXTRA=str(extra))
    assert gated.baseline.read_bytes() == recorded


def test_a_large_fall_is_pointed_out(gated):
    gated.pytest(STEADYCOUNT_UPDATE=" Yes", EXTRA="10000")
    assert "test_work.py::test_work[0]: " in gated.pytest().partition("= steadycount =")[2]


def test_xdist_records_everything_and_agrees_with_one_process(gated):
    pytest.importorskip("xdist")
    assert "steadycount-baseline.json: 4" in gated.pytest("-n2", "--steadycount-update")
    assert len(gated.entries()) == 4
    gated.pytest("-k", "3")
    assert "re-executed" in gated.pytest("-n2")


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
    assert "5 passed" in gated.pytest("--cov=.", "--cov-fail-under=100", EXTRA="1")
    assert "re-executed" in gated.python("-m", "coverage", "run", "-m", "pytest", EXTRA="1")


def test_reexecution_happens_once_and_only_with_a_baseline_file(gated):
    gated.write("test_seed.py", SEED)
    gated.write("conftest.py", "open('loads', 'a').write('.')")
    output = gated.pytest("-s", "test_seed.py")
    assert "randomised: 1" in output and "steadycount:" not in output
    gated.pytest("--steadycount-update")
    output = gated.pytest("-s", "test_seed.py", GLIBC_TUNABLES="glibc.malloc.check=0")
    assert "randomised: 0 glibc.malloc.check=0" in output and "steadycount: re-executed" in output
    output = gated.pytest("-s", "test_seed.py", "--steadycount-no-reexec")
    assert "randomised: 1" in output and "not re-executed, as asked" in output
    assert (gated.folder / "loads").read_text() == "...."


def test_a_program_that_calls_pytest_is_not_run_twice(gated):
    gated.write("driver.py", """
        import pytest
        print("the driver began")
        pytest.main(["--steadycount-update", "--collect-only"])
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
