"""stat --by stack and --only, against arithmetic and against Callgrind."""

import csv
import re
from collections import Counter
from pathlib import Path

import pytest
from conftest import BUILD, INCLUDE, PROGRAMS, need, run, stat


def spins(turns, calls=1):
    return calls * (2 * turns + 1)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    run("gcc", "-O2", "-shared", "-fPIC", PROGRAMS / "library.c", "-o", folder / "libspin.so")
    link = "-pthread", f"-L{folder}", "-lspin", f"-Wl,-rpath,{folder},-z,lazy"
    run("gcc", "-O2", "-g", PROGRAMS / "shapes.c", "-o", folder / "debug", *link)
    run("gcc", "-O2", "-fomit-frame-pointer", "-fno-asynchronous-unwind-tables",
        "-fno-unwind-tables", PROGRAMS / "shapes.c", "-o", folder / "bare", *link)
    return folder


@pytest.fixture(params=["debug", "bare"])
def shapes(request, built):
    return built / request.param


class Profile:
    def __init__(self, *command, events="instructions"):
        self.result = stat("-e", events, "--by", "stack", *command)
        self.stacks = self.result["stacks"]
        self.functions = {row["name"]: row for row in self.result["functions"]}
        for reading in self.result["readings"]:
            assert reading["status"] == "counted"
            for rows in self.stacks, self.result["functions"]:
                assert sum(row[reading["event"]] for row in rows) == reading["value"]

    def spun(self, start):
        """The cost of spin() in each stack that holds `start`, by the path from there."""
        found = Counter()
        for row in self.stacks:
            if row["frames"][-1] == "spin" and start in row["frames"]:
                found[" ".join(row["frames"][row["frames"].index(start) + 1:-1])] += \
                    row["instructions"]
        return found

    def calls(self, *names):
        return [self.functions[name]["calls"] for name in names]

    def inclusive(self, name):
        return self.functions[name]["inclusive"]["instructions"]

    def own(self, *names):
        return sum(self.functions[name]["instructions"] for name in names)


def test_each_stack_has_its_own_cost_in_every_event(shapes):
    profile = Profile(shapes, "plain", events="instructions,conditional-branches")
    assert profile.spun("main") == {
        "plain left leaf": spins(100, 15), "plain right leaf": spins(100),
        "plain right": spins(1000),
    }
    assert profile.calls("main", "left", "leaf", "spin") == [1, 5, 16, 17]
    assert profile.inclusive("plain") == profile.own("plain", "left", "right", "leaf", "spin")
    assert profile.functions["right"]["inclusive"]["conditional-branches"] == 1100


def test_recursion_counts_once(shapes):
    profile = Profile(shapes, "recursion")
    assert profile.calls("fork_twice", "even", "odd") == [1023, 501, 500]
    assert profile.inclusive("fork_twice") == profile.own("fork_twice") + spins(10, 1023)
    assert profile.inclusive("even") == (
        profile.own("even", "odd", "leaf") + spins(1, 501) + spins(2, 500) + spins(100))
    # All but the outermost even() runs below an odd().
    outermost = profile.inclusive("even") - profile.inclusive("odd")
    assert spins(1) < outermost < 30
    assert profile.spun("recursion")["after"] == spins(7)


def test_deep_recursion_makes_few_stacks(built):
    profile = Profile(built / "bare", "deep")
    assert profile.calls("descend") == [2000001]
    assert profile.inclusive("descend") == profile.own("descend", "leaf") + spins(100)
    assert profile.spun("deep_thread")["after"] == spins(7)
    assert sum("descend" in row["frames"] for row in profile.stacks) < 200


def test_a_function_that_makes_a_tail_call_stays_on_the_stack(shapes):
    profile = Profile(shapes, "tails")
    assert profile.spun("tails") == {
        "tail_direct tail_indirect leaf": spins(100, 4), "after": spins(7)}
    assert profile.calls("tail_indirect", "leaf", "ping", "pong") == [4, 4, 1000001, 1000000]
    assert profile.inclusive("ping") == profile.own("ping", "pong")


def test_a_call_through_the_plt_goes_straight_to_the_function_even_the_first_time(shapes):
    profile = Profile(shapes, "library")
    assert profile.spun("library") == {"library_spin": spins(50, 6), "after": spins(7)}
    assert profile.calls("library_spin") == [6]
    assert not any("plt" in name for name in profile.functions)


def test_longjmp_leaves_the_frames_that_it_skips(shapes):
    assert Profile(shapes, "jumps").spun("main") == {
        "jumps jump_middle jump_out leaf": spins(100, 5), "jumps after": spins(7, 5)}


@pytest.mark.parametrize("flags", [["-g"], ["-static"]])
def test_an_exception_leaves_the_frames_that_it_skips(flags):
    run("g++", "-O2", *flags, PROGRAMS / "exceptions.cpp", "-o", "exceptions")
    profile = Profile("./exceptions")
    outer = "shop::attempt(int) shop::pass_on(int)"
    assert profile.spun("main") == {
        f"{outer} shop::fail(int)": spins(10, 5), f"{outer} shop::Guard::~Guard()": spins(20, 5),
        "shop::attempt(int)": spins(30, 5) + spins(40, 5), "": spins(50),
    }
    assert profile.calls("shop::attempt(int)", "shop::pass_on(int)") == [5, 5]


def test_handlers_return_or_jump_to_the_interrupted_stack(shapes):
    profile = Profile(shapes, "signals")
    assert profile.spun("handler") == {"leaf": spins(100, 3)}
    assert profile.calls("handler") == [3]
    assert profile.spun("main")["signals raiser"] == spins(20, 2)
    assert profile.spun("main")["signals after"] == spins(7)


def test_a_signal_at_any_instruction_moves_no_cost(built):
    profile = Profile(built / "debug", "timer")
    (ticks,) = profile.calls("handler")
    assert ticks > 0 and profile.spun("handler") == {"leaf": spins(100, ticks)}
    assert profile.spun("main")["timer left leaf"] == spins(100, 150000)
    assert profile.calls("left", "leaf") == [50000, 150000 + ticks]


def test_a_thread_has_a_stack_of_its_own(shapes):
    profile = Profile(shapes, "threads")
    assert profile.spun("worker") == {"left leaf": spins(100, 9)}
    assert profile.spun("main") == {"threads after": spins(7)}


def test_a_child_inherits_the_stack_until_it_runs_another_program(shapes):
    profile = Profile(shapes, "children")
    assert profile.spun("children") == {"in_child leaf": spins(100, 2), "after": spins(7)}
    assert profile.spun("main")["plain left leaf"] == spins(100, 15)
    assert profile.calls("main", "children") == [2, 1]


def test_so_does_a_child_that_shares_its_memory(shapes):
    spun = Profile("--only", "sharers", shapes, "sharers").spun("sharers")
    assert spun.pop("in_child leaf") == spins(100) and spun.pop("after") == spins(7)
    ((path, cost),) = spun.items()
    assert path.endswith(" on_own_stack in_child leaf") and cost == spins(100)


def callers_in(profile, name):
    return {row["frames"][-2] for row in profile.stacks
            if row["frames"][-1] == name and len(row["frames"]) > 1}


def test_coroutines_have_their_true_callers_or_none(shapes):
    profile = Profile(shapes, "coroutines")
    assert profile.spun("yield") == {"": spins(30, 3)}
    assert profile.spun("resume")[""] == spins(40, 4)
    assert profile.spun("coroutine")["leaf"] == spins(100, 4)
    for name, caller in ("yield", "coroutine"), ("resume", "coroutines"), ("after", "coroutines"):
        assert callers_in(profile, name) <= {caller, "[unknown]"}


def test_goroutines_have_their_true_callers_or_none(tmp_path):
    need("go")
    run("go", "build", "-o", "goroutines", PROGRAMS / "goroutines.go")
    profile = Profile("./goroutines")
    assert profile.calls("main.leftWork", "main.rightWork") == [100, 200]
    assert callers_in(profile, "main.leftWork") == {"main.left"}
    assert callers_in(profile, "main.rightWork") == {"main.right"}
    assert not any({"main.left", "main.right"} <= set(row["frames"]) for row in profile.stacks)
    assert not any({"main.step", "main.right"} <= set(row["frames"]) for row in profile.stacks)


def test_inlined_functions_are_frames_where_there_is_debug_information(built):
    profile = Profile(built / "debug", "inlining")
    assert profile.spun("inlining") == {
        "outer_inlined inner_inlined": spins(60, 10), "after": spins(7)}
    # Each asm statement is whole in its function. The call and its argument are inner's too.
    assert (profile.own("outer_inlined"), profile.own("inner_inlined")) == (30, 70)
    assert profile.functions["inner_inlined"]["inlined"]
    assert Profile(built / "bare", "inlining").spun("inlining")[""] == spins(60, 10)


def test_a_cold_part_is_no_function_of_its_own(shapes):
    profile = Profile(shapes, "split")
    assert profile.spun("main") == {"split rare": spins(5, 3), "split after": spins(7, 3)}
    assert profile.calls("split") == [1]


@pytest.mark.parametrize("prefix", [[], ["steadycount", "stat", "--by", "stack", "--"]])
def test_a_region_has_stacks_even_under_stat(prefix):
    lib = BUILD / "lib"
    run("gcc", "-O2", f"-I{INCLUDE}", PROGRAMS / "region.c", "-o", "region", f"-L{lib}",
        f"-Wl,-rpath,{lib}", "-lsteadycount-test", "-lsteadycount")
    rows = [line.rsplit(" ", 1) for line in run(*prefix, "./region").stdout.splitlines()]
    assert {tuple(stack.split(";")[-3:]): int(n) for stack, n in rows if "spin" in stack} == {
        ("begin", "work", "spin"): spins(10), ("main", "work", "spin"): spins(20)}


def annotated(path):
    """The inclusive cost of each function, and the calls between functions."""
    text = run("callgrind_annotate", "--inclusive=yes", "--tree=calling", "--threshold=100",
               "--auto=no", path).stdout
    costs, calls, caller = {}, Counter(), None
    for cost, mark, name, count in re.findall(
            r"^ *([\d,]+) .*?([*>]) +\S*?:(\S+)(?:.*? \(([\d,]+)x\))?", text, re.M):
        if mark == "*":
            caller = name
            costs[name] = max(costs.get(name, 0), int(cost.replace(",", "")))
        else:
            calls[caller, name] += int(count.replace(",", ""))
    return costs, calls


def test_inclusive_costs_and_calls_are_those_of_callgrind(shapes):
    need("valgrind")
    command = shapes, "plain", "recursion", "inlining"
    run("valgrind", "--tool=callgrind", "--callgrind-out-file=theirs", "--separate-recs=1",
        *command)
    profile = Profile("--callgrind", "ours", *command)
    (costs, calls), (our_costs, our_calls) = annotated("theirs"), annotated("ours")
    # Callgrind takes each turn of spin()'s loop for a call, and counts recursion many times.
    for name in "plain", "left", "right", "leaf", "recursion", "inlining", "after":
        assert profile.inclusive(name) == our_costs[name] == costs[name]
    ours = {"plain", "left", "right", "leaf", "recursion", "fork_twice", "even", "odd", "inlining"}
    assert ({edge: count for edge, count in our_calls.items() if edge[0] in ours}
            == {edge: count for edge, count in calls.items() if edge[0] in ours})


def test_only_narrows_the_readings_and_every_view(built):
    command = built / "debug", "plain", "inlining"
    whole = Profile(*command)
    for name in "left", "inner_inlined":
        part = Profile("--only", name, "--folded", "folded", *command)
        assert part.result["readings"][0]["value"] == whole.inclusive(name)
        assert {row["frames"][0] for row in part.stacks} == {name}
        assert sum(int(line.split()[-1]) for line in open("folded")) == whole.inclusive(name)
    lines = stat("--only", "right", "--by", "line", *command)["lines"]
    assert sum(row["instructions"] for row in lines) == whole.inclusive("right")


def test_only_gives_no_number_that_it_does_not_know(built):
    result = stat("--only", "lef", "-e", "instructions", built / "bare", "plain", status=125)
    (reading,) = result["readings"]
    assert (reading["value"], reading["cause"]) == (None, "never-entered")
    assert "left" in reading["detail"]
    table = run("steadycount", "stat", "--only", "odd", built / "bare", "plain", status=125).stderr
    assert "'odd' was entered" in table
    result = stat("--only", "left", "-e", "task-clock", built / "bare", "plain", status=125)
    assert [reading["status"] for reading in result["readings"]] == ["missing", "counted"]


def test_spans_are_listed_and_narrowed_too():
    run("gcc", "-O2", f"-I{INCLUDE}", PROGRAMS / "spans.c", "-o", "spans")
    spans = stat("-e", "instructions", "--only", "spin", "./spans")["spans"]
    assert [(span["name"], span["iterations"], span["readings"][0]["value"]) for span in spans] == [
        ("outer", 1, spins(100) + spins(10)), ("inner", 5, spins(10))]
    table = run("steadycount", "stat", "-e", "conditional-branches", "./spans").stderr
    assert re.search(r"^ +outer +1 +110$", table, re.M)


def test_the_table_and_csv_show_the_same_stacks(built):
    command = "steadycount", "stat", "-e", "instructions", "--by", "stack", "--only", "plain"
    table = run(*command, "--top", "4", built / "bare", "plain").stderr
    assert re.search(r" 1 +bare +plain\n.* 5 +bare {6}left\n.* 15 +bare {8}leaf\n"
                     rf".* {spins(100, 15):,} +15 +bare {{10}}spin\n +\(4 more\)", table)
    rows = csv.DictReader(run(*command, "--csv", built / "bare", "plain").stderr.splitlines())
    assert {"frames": "plain;right;spin", "object": str(built / "bare"), "called": "1",
            "instructions": str(spins(1000))} in list(rows)


def test_the_flame_graph_opens_on_the_first_event(built):
    stat("-e", "branches", "--flamegraph", "page.html", built / "bare", "plain")
    page = Path("page.html").read_text()
    assert 'data-event="1"' in page and "instructions\tbranches" in page and "\nleaf\tbare" in page


def test_threads_that_still_run_at_the_exit():
    run("gcc", "-O2", "-pthread", PROGRAMS / "busy_at_exit.c", "-o", "busy")
    profile = Profile("./busy", events="instructions,model-cycles")
    assert not [row for row in profile.stacks if "[unattributed]" in row["frames"]]
    assert profile.own("work") >= 2 * 2 * 10000
