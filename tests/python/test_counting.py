"""The context manager and the function."""

import collections
import contextlib
import ctypes
import mmap
import os
import pickle
import subprocess
import threading

import pytest

EVENTS = "instructions,syscalls"


@pytest.fixture
def count():
    import steadycount

    return lambda events=EVENTS, **more: steadycount.count(events, source="translator", **more)


def call_kernel(times):
    for _ in range(times):
        os.getppid()


@pytest.mark.skipif(os.uname().machine != "x86_64", reason="the loop is x86-64 assembly")
def test_a_native_loop_counts_as_arithmetic_says(tmp_path, count):
    source = ".globl spin\nspin: dec %edi\njnz spin\nret\n.section .note.GNU-stack\n"
    library = tmp_path / "spin.so"
    subprocess.run(["cc", "-shared", "-xassembler", "-", "-o", library], input=source, text=True)
    spin, counted = ctypes.CDLL(library).spin, {}
    for rounds in [1000] * 20 + [1000, 51_000]:
        with count() as counts:
            spin(rounds)
        counted[rounds] = counts["instructions"]
    assert counted[51_000] - counted[1000] == 2 * 50_000


def test_an_empty_block_counts_one_small_number(count):
    seen = collections.Counter()
    for _ in range(1000):
        with count() as counts:
            pass
        seen[counts["instructions"]] += 1
    usual, times = seen.most_common(1)[0]
    # The first has no old `counts` to drop, and the interpreter specialises the code in another.
    assert usual <= 20 and times >= 998 and max(seen) < 500, seen


def test_a_reading_is_whole(count):
    with count(" Syscalls ,task-clock") as counts:
        call_kernel(7)
    assert counts["SYSCALLS"] == 7
    assert counts.readings[0][1:] == (7, "counted", "translator", 1.0, None, None, None, "")
    assert counts.reading("task-clock").unit == "ns"
    with pytest.raises(KeyError):
        counts["cycles"]


@pytest.mark.parametrize("event, status",
                         [("task-clock", "inflated"), ("cache-misses", "missing")])
def test_a_count_that_is_not_full_raises(count, event, status):
    from steadycount import NotCounted

    with count(f"instructions,{event}") as counts:
        pass
    reading = counts.reading(event)
    assert reading.status == status and (reading.value is None) == (status == "missing")
    with pytest.raises(NotCounted, match=f"{event} is {status}") as raised:
        counts[event]
    assert pickle.loads(pickle.dumps(raised.value)).cause == reading.cause


def test_kernel_events(count):
    with mmap.mmap(-1, 64 * mmap.PAGESIZE) as pages, count("page-faults") as counts:
        for page in range(64):
            pages[page * mmap.PAGESIZE] = 1
    assert 64 <= counts["page-faults"] < 80


def test_measure_calls_once_and_keeps_the_result():
    from steadycount import measure

    calls = []
    counts = measure(lambda n: calls.append(call_kernel(n)) or "done", 3, events="syscalls")
    assert (counts["syscalls"], counts.result, len(calls)) == (3, "done", 1)
    with pytest.raises(ZeroDivisionError):
        measure(divmod, 1, 0)
    with pytest.raises(TypeError, match="expected a function"):
        measure(None)


def test_blocks_nest_and_survive_exceptions(count):
    with count() as outer:
        call_kernel(2)
        with pytest.raises(ZeroDivisionError), count() as inner:
            call_kernel(3)
            divmod(1, 0)
    assert (outer["syscalls"], inner["syscalls"]) == (5, 3)


def test_an_exit_stack_can_hold_a_block(count):
    with contextlib.ExitStack() as stack:
        counts = stack.enter_context(count())
        call_kernel(2)
    assert counts["syscalls"] == 2


def test_each_thread_counts_its_own_work(count):
    barrier, counted = threading.Barrier(4), {}

    def work(size):
        with count("instructions,page-faults,rep-iterations") as counts:
            barrier.wait()
            sum(range(size))
        counted[size] = counts["instructions"]

    threads = [threading.Thread(target=work, args=[n * 100_000]) for n in range(1, 5)]
    for step in threading.Thread.start, threading.Thread.join:
        list(map(step, threads))
    assert counted[400_000] == pytest.approx(4 * counted[100_000], rel=0.05)


@pytest.mark.parametrize("threads", [False, True])
def test_started_threads_count_only_when_asked(count, threads):
    with count(threads=threads) as counts:
        thread = threading.Thread(target=call_kernel, args=[1000])
        thread.start()
        thread.join()
    assert (counts.reading("syscalls").value >= 1000) == threads


def test_a_forked_child_counts_afresh(project):
    project.write("forks.py", """
        import os, steadycount
        def calls():
            return steadycount.measure(os.getppid, events="syscalls")["syscalls"]
        calls()
        if os.fork() == 0:
            os._exit(calls())
        print(os.waitstatus_to_exitcode(os.wait()[1]), calls())
    """)
    assert project.python("forks.py") == "1 1\n"


def test_bad_requests_name_their_cause():
    import steadycount

    with pytest.raises(steadycount.Error, match="instructions") as raised:
        steadycount.count("instructoins")
    assert raised.value.cause == "unknown-event"
    with pytest.raises(ValueError, match="translator"):
        steadycount.count(source="valgrind")


def test_misuse_raises(count):
    with count() as counts, pytest.raises(RuntimeError, match="has not ended"):
        counts["instructions"]
    with pytest.raises(RuntimeError, match="entered before"), counts:
        pass
    with pytest.raises(RuntimeError, match="not running"):
        counts.__exit__(None, None, None)


def test_blocks_leak_no_descriptors_even_if_abandoned(count):
    def descriptors_after(blocks):
        for _ in range(blocks):
            count("page-faults").__enter__()
            with count("page-faults"):
                pass
        return len(os.listdir("/proc/self/fd"))

    assert descriptors_after(1) == descriptors_after(200)


def test_the_package_carries_the_command(project):
    assert "task-clock" in project.python("-m", "steadycount", "stat", "-etask-clock", "true")


def test_models_and_the_heap():
    import steadycount

    counts = steadycount.measure(bytearray, 10**6, events="allocated-bytes,model-cycles,task-clock")
    assert 10**6 <= counts["allocated-bytes"] < 10**6 + 1000
    assert counts["model-cycles"] > 0 and counts.reading("model-cycles").source == "model"
    clock = counts.reading("task-clock")
    assert clock.status == "inflated" and "--rerun" not in clock.remedy


def test_a_free_threaded_build_is_refused(project):
    said = project.python("-c", "import sys; sys.abiflags = 't'; import steadycount", status=1)
    assert "ImportError: steadycount does not support free-threaded Python" in said
