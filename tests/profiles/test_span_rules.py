"""What spans count when they nest, pause, overlap, fork or stay open. Each loop is 2 per turn."""

import json
import subprocess
from pathlib import Path

import pytest

INCLUDE = Path(__file__).resolve().parents[2] / "include"
MARKERS = 40  # an upper bound on what a few markers and calls add to a span
SOURCE = r"""
#include <pthread.h>
#include <steadycount/span.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static __attribute__((noinline)) void spin(unsigned long turns)
{
#ifdef __x86_64__
    __asm__ __volatile__("1: dec %0\n jnz 1b" : "+r"(turns) : : "cc");
#else
    __asm__ __volatile__("1: subs %0, %0, 1\n b.ne 1b" : "+r"(turns) : : "cc");
#endif
}

static void *other(void *name)
{
    if (name)
        STEADY_BEGIN(name);
    spin(1000000);
    if (name)
        STEADY_END();
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t thread;

    STEADY_BEGIN("outer");
    if (!strcmp(argv[1], "nest")) {
        STEADY_BEGIN("inner");
        spin(10000);
        STEADY_BEGIN("inner");
        spin(20000);
        STEADY_END_N(5);
        STEADY_PAUSE();
        spin(40000);
        STEADY_RESUME();
        STEADY_END_N(7);
        STEADY_BEGIN("empty");
        STEADY_END();
    } else if (!strcmp(argv[1], "fork")) {
        if (fork() == 0)
            other(NULL);
        wait(NULL);
    } else if (!strcmp(argv[1], "open")) {
        STEADY_BEGIN("inner");
    } else {
        pthread_create(&thread, NULL, other, argv[2]);
        pthread_join(thread, NULL);
    }
    STEADY_END();
    return !STEADY_IS_TRANSLATED() + 0 * argc;
}
"""


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("spans") / "spans"
    subprocess.run(["cc", "-std=c89", "-pedantic", "-Wall", "-Werror", "-O2", "-pthread",
                    f"-I{INCLUDE}", "-Wl,-z,now", "-xc", "-", "-o", path],
                   input=SOURCE, text=True, check=True)
    return path


def spans(program, *arguments):
    done = subprocess.run(["steadycount", "stat", "--json", "-e", "instructions", "--source",
                           "translator", "--", program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {span["name"]: span["readings"][0] for span in json.loads(done.stderr)["spans"]}


def test_markers_do_nothing_natively(program):
    assert subprocess.run([program, "nest"]).returncode == 1


def test_nested_spans_count_nothing_twice_and_a_pause_is_only_the_innermost(program):
    found = {name: reading["value"] for name, reading in spans(program, "nest").items()}
    assert 0 <= found["inner"] - 2 * 30000 < MARKERS
    assert 0 <= found["outer"] - 2 * 70000 < 3 * MARKERS
    assert found["empty"] < 10


@pytest.mark.parametrize("helper", ["thread", "fork"])
def test_a_span_counts_other_threads_and_children(program, helper):
    outer = spans(program, helper)["outer"]
    assert outer["status"] == "counted"
    assert 2_000_000 < outer["value"] < 2_020_000


def test_spans_of_two_threads_that_overlap_are_not_counted(program):
    found = spans(program, "thread", "second")
    assert {name: reading["cause"] for name, reading in found.items()} == {
        "outer": "spans-overlap", "second": "spans-overlap"}


def test_a_span_that_is_left_open_has_no_count(program):
    found = spans(program, "open")
    assert (found["outer"]["status"], found["outer"]["cause"]) == ("missing", "span-left-open")
    assert found["inner"]["status"] == "counted"
