"""allocations, allocated-bytes and peak-heap-bytes against arithmetic, for each allocator."""

import os
import sys
from pathlib import Path

import pytest
from conftest import PROGRAMS, count_cases, counted, need, run, stat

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


def test_one_function_has_no_peak(build):
    result = stat(EVENTS, "--only", "all_at_once", "--", heap_program(build, "glibc"),
                  "all_at_once", status=125)
    assert [row["value"] for row in result["readings"][:3]] == CASES["all_at_once"][:2] + [None]
    assert result["readings"][2]["cause"] == "not-split"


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


@pytest.mark.parametrize("flags", [
    ["-Copt-level=0"], ["-O", "-Ctarget-feature=+crt-static"], ["-O", "--cfg=wrapper"],
], ids=str)
def test_rust(build, flags):
    found = count_cases("stacks", EVENTS, build("heap.rs", *flags, compiler="rustc"))["work"]
    assert numbers(found)[:2] == [105, 800 + 512 + 3000 + 1000 + 1000000 + 900000]
    # The runtime's own start had made a small peak.
    # The wrapper has no realloc() of its own, and so holds both blocks for a moment.
    peak = 1000000 + 1000 * ("--cfg=wrapper" in flags)
    assert peak - 4096 <= found["peak-heap-bytes"] <= peak


@pytest.mark.parametrize("start", [[], ["sh", "-c", '"$0" "$1"; true']], ids=["alone", "child"])
def test_an_allocator_with_no_symbols_is_missing(build, start):
    program = build("heap.c", "-fno-builtin", "-pthread", "-w", "-static", "-s")
    result = stat(EVENTS, "--", *start, program, "family", status=125)
    for reading in result["readings"] + result["spans"][0]["readings"][:2]:
        assert (reading["status"], reading["value"], reading["cause"]) == \
            ("missing", None, "no-allocator")


def assert_hidden(*command, **options):
    for reading in stat(EVENTS, "--", *command, status=125, **options)["readings"]:
        assert (reading["status"], reading["value"], reading["cause"]) == \
            ("missing", None, "no-allocator")


@pytest.fixture
def mimalloc_program(build):
    need_libraries(["-l:libmimalloc.so"])
    return build("heap_mimalloc.c", "-w", "-l:libmimalloc.so")


@pytest.mark.parametrize("case, expected", [
    ("plain", [5, 100 + 200 + 300 + 40 + 7, 300]),
    ("in_a_heap", [3, 1000 + 2000 + 150, 2150]),
    ("copies", [4, 12 + 7 + 4 + 4, 12]),
])
def test_the_interface_of_mimalloc(mimalloc_program, case, expected):
    assert numbers(count_cases("stacks", EVENTS, mimalloc_program, case)[case])[:2] == expected[:2]
    assert list(count_cases("spans", EVENTS[:2], mimalloc_program, case)[case].values()) == \
        expected[:2]
    # A library that mimalloc needs may hold a block from the start.
    held = counted(stat(EVENTS, "--", mimalloc_program, "nothing")["readings"])["peak-heap-bytes"]
    assert counted(stat(EVENTS, "--", mimalloc_program, case)["readings"])["peak-heap-bytes"] == \
        held + expected[2]


def test_what_cannot_be_followed_in_mimalloc_is_missing(mimalloc_program):
    assert_hidden(mimalloc_program, "realpath")
    readings = stat(EVENTS, "--", mimalloc_program, "destroy", status=125)["readings"]
    assert [reading["cause"] for reading in readings] == [None, None, "lost-blocks"]


JEMALLOC = ["-DJEMALLOC", "-l:libjemalloc_pic.a", "-lm"]


@pytest.mark.parametrize("flags", [JEMALLOC, []], ids=str)
def test_an_allocator_that_is_linked_in_is_counted_until_it_is_stripped(build, flags):
    need_libraries(flags)
    found = count_cases("spans", EVENTS[:2], build("heap_linked_in.c", *flags))
    assert list(found["work"].values()) == [100, 3000]
    stripped = build("heap_linked_in.c", *flags, "-s")
    assert_hidden(stripped)
    assert_hidden("sh", "-c", f"{stripped}; {stripped}; true")
    # Status 4 is for a reading that is not counted.
    run(build("heap_linked_in.c", *flags, "-s", way="regions"), status=4,
        env={**os.environ, "EVENTS": "allocations"})


def test_an_allocator_may_start_with_a_jump(build):
    program = build("heap_linked_in.c", "-DFORWARDER", "-fno-plt", "-fcf-protection=none")
    assert numbers(count_cases("stacks", EVENTS, program)["work"]) == [100, 3000, 3000]


def test_mimalloc_has_the_message_that_it_is_known_by():
    need_libraries(["-l:libmimalloc.so"])
    library = Path(run("gcc", "-print-file-name=libmimalloc.so").strip())
    assert b"mimalloc: warning: " in library.read_bytes()


def test_an_inlined_allocator_is_missing(build):
    assert_hidden(build("heap_linked_in.c", "-DINLINED"))


@pytest.mark.parametrize("flags", [[], ["-Cstrip=symbols"]], ids=str)
def test_a_rust_allocator_that_is_not_built_on_malloc_is_missing(build, flags):
    assert_hidden(build("heap.rs", "-O", "--cfg=pool", *flags, compiler="rustc"))


def test_stripping_a_usual_rust_program_changes_nothing(build):
    named, stripped = (
        counted(stat(EVENTS, "--", build("heap.rs", "-O", *flags, compiler="rustc"))["readings"])
        for flags in ([], ["-Cstrip=symbols"]))
    assert named == stripped and named["allocations"] >= 105


def test_go_is_missing_even_beside_the_c_library(tmp_path):
    need("go")
    run("go", "build", "-o", tmp_path / "program", PROGRAMS / "heap.go",
        env={**os.environ, "CGO_ENABLED": "1"})
    assert_hidden(tmp_path / "program")


def test_python_is_counted_though_it_holds_a_copy_of_mimalloc():
    code = "import sys; bytes(int(sys.argv[1]))"
    small, large = (counted(stat(EVENTS[1:2], "--stable", "--", sys.executable, "-Sc", code, size)
                            ["readings"])["allocated-bytes"] for size in (1000000, 3000000))
    assert large - small == 2000000
