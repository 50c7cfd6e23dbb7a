"""allocations, allocated-bytes and peak-heap-bytes against arithmetic, for each allocator."""

from pathlib import Path

import pytest
from conftest import count_cases, counted, run, stat

EVENTS = ["allocations", "allocated-bytes", "peak-heap-bytes"]
HUGE, MIB = 1 << 60, 1 << 20
FAMILY = 300 + 640 + 5000 + 70000 + MIB + 11
CASES = {
    "nothing": [0, 0, 0],
    "one_at_a_time": [1000, 100000, 100],
    "all_at_once": [6000, 3000 * 3001, 3000 * 3001 // 2],
    "family": [7, FAMILY + MIB, FAMILY],
    "resizing": [4, 100 + 300000 + 200 + 299000, 300000],
    "refused": [5, 1000 + HUGE + 50 + 10, 1010],
    "through_the_library": [2, 12 + 7, 12],
}
ALLOCATORS = {
    "glibc": ["gcc"],
    "glibc static": ["gcc", "-static"],
    "musl": ["musl-gcc"],
    "musl static": ["musl-gcc", "-static"],
    "jemalloc": ["gcc", "-l:libjemalloc.so"],
    "jemalloc static": ["gcc", "-l:libjemalloc_pic.a", "-lm"],
    "mimalloc": ["gcc", "-l:libmimalloc.so"],
}


def numbers(counts):
    return [counts[event] for event in EVENTS]


def need_libraries(flags):
    for name in (flag[3:] for flag in flags if flag.startswith("-l:")):
        if not Path(run("gcc", f"-print-file-name={name}").strip()).is_absolute():
            pytest.skip(f"needs {name}")


def heap_program(build, allocator, way="spans"):
    compiler, *flags = ALLOCATORS[allocator]
    need_libraries(flags)
    return build("heap.c", "-fno-builtin", "-pthread", "-w", *flags, compiler=compiler, way=way)


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("allocator, way", [
    *((allocator, "stacks") for allocator in ALLOCATORS),
    ("glibc", "regions"), ("glibc", "regions under stat"), ("jemalloc", "regions"),
])
def test_c(build, allocator, way, case):
    found = count_cases(way, EVENTS, heap_program(build, allocator, way), case)
    assert numbers(found[case]) == CASES[case]


@pytest.mark.parametrize("case", CASES)
def test_spans_of_a_stripped_program(build, case):
    program = build("heap.c", "-fno-builtin", "-pthread", "-w", "-s")
    span, = stat(EVENTS, "--", program, case)["spans"]
    assert [reading["value"] for reading in span["readings"]] == [*CASES[case][:2], None]
    assert span["readings"][2]["cause"] == "not-split"


@pytest.mark.parametrize("allocator", ["glibc", "musl static", "jemalloc", "mimalloc"])
def test_threads(build, allocator):
    found = count_cases("stacks", EVENTS, heap_program(build, allocator), "threads")
    assert numbers(found["worker"])[:2] == [4004, 4400000]
    # To start a thread, a C library allocates a little for itself.
    assert found["worker"]["peak-heap-bytes"] == pytest.approx(4000000, abs=4000)


def test_the_peak_is_that_of_the_largest_process(build):
    program = heap_program(build, "musl static")
    command = "--", "sh", "-c", f"{program} resizing; {program} family; {program} resizing"
    assert counted(stat(EVENTS, *command)["readings"])["peak-heap-bytes"] == FAMILY


def test_totals_need_no_peak(build):
    result = stat(EVENTS[:2], "--", heap_program(build, "musl static"), "all_at_once")
    assert list(counted(result["readings"]).values()) == CASES["all_at_once"][:2]


@pytest.mark.parametrize("flags", [[], ["-static"], ["-l:libjemalloc.so"], ["-l:libmimalloc.so"]],
                         ids=str)
def test_cpp(build, flags):
    need_libraries(flags)
    found = count_cases("stacks", EVENTS, build("heap.cc", "-std=c++17", *flags, compiler="g++"))
    assert numbers(found["forms()"]) == [7, 8 + 100 + 4 + 30 + 512 + 1024 + 1000, 1024]


def test_new_that_throws(build):
    found = count_cases("stacks", EVENTS, build("heap.cc", "-std=c++17", compiler="g++"), "throw")
    assert numbers(found["after_the_throw()"]) == [1, 5000, 5000 - 1024]
    assert found["throwing()"]["peak-heap-bytes"] == 5000 - 1024


@pytest.mark.parametrize("flags", [["-Copt-level=0"], ["-O", "-Ctarget-feature=+crt-static"]],
                         ids=str)
def test_rust(build, flags):
    found = count_cases("stacks", EVENTS, build("heap.rs", *flags, compiler="rustc"))["work"]
    assert numbers(found)[:2] == [105, 800 + 512 + 3000 + 1000 + 1000000 + 900000]
    # The runtime's own start had made a small peak.
    assert 1000000 - 4096 <= found["peak-heap-bytes"] <= 1000000


@pytest.mark.parametrize("start", [[], ["sh", "-c", '"$0" "$1"; true']], ids=["alone", "child"])
def test_an_allocator_with_no_symbols_is_missing(build, start):
    program = build("heap.c", "-fno-builtin", "-pthread", "-w", "-static", "-s")
    result = stat(EVENTS, "--", *start, program, "family", status=125)
    for reading in result["readings"] + result["spans"][0]["readings"][:2]:
        assert (reading["status"], reading["value"], reading["cause"]) == \
            ("missing", None, "no-allocator")
