"""Costs that repeat, and the assertions on them."""

import asyncio
import cProfile
import gc
import random
import re
import sys
import threading

import pytest


@pytest.fixture
def steady():
    from steadycount import testing

    return testing


def linear(size):
    total = 0
    for _ in range(size):
        total ^= 1
    return total


def quadratic(size):
    for _ in range(size):
        linear(size)


def test_budget(steady):
    cost = steady.warm(quadratic, 30)
    steady.assert_at_most(cost, cost.instructions)
    with pytest.raises(AssertionError) as failure:
        steady.assert_at_most(cost, cost.instructions - 1)
    message = str(failure.value)
    assert f"{cost.instructions:,}" in message and "translator" in message
    assert re.search(r"linear.*test_assertions.py.*\n.*quadratic", message)
    steady.assert_at_most(cost, 1e9)
    for budget in -1, float("nan"), float("inf"):
        with pytest.raises(ValueError, match="a budget is"):
            steady.assert_at_most(cost, budget)


def test_limits_as_people_type_them(steady, tmp_path):
    recording = steady.Baselines(tmp_path / "baseline.json", update=True)
    recording.check("linear", steady.warm(linear, 1000))
    recording.save()
    baselines, cost = steady.Baselines(tmp_path / "baseline.json"), steady.warm(linear, 1030)
    baselines.check("linear", cost, "5 %")
    with pytest.raises(AssertionError):
        baselines.check("linear", cost, "1%")
    for limit in "1,5", float("nan"), -1, True:
        with pytest.raises(ValueError, match="percentage"):
            recording.check("linear", cost, limit)


def test_cheaper(steady):
    small, large = steady.warm(linear, 100), steady.warm(linear, 101)
    steady.assert_cheaper(small, large)
    with pytest.raises(AssertionError):
        steady.assert_cheaper(large, small)


def test_growth(steady):
    def costs(function):
        return {size: steady.warm(function, size) for size in (200, 50, 100)}

    steady.assert_growth("O(n)", costs(linear))
    steady.assert_growth("n^2", costs(quadratic))
    with pytest.raises(AssertionError, match="linear"):
        steady.assert_growth("O(n log n)", costs(quadratic))
    with pytest.raises(ValueError, match="the order is"):
        steady.assert_growth("fast", costs(linear))
    with pytest.raises(AssertionError, match="three"):
        steady.assert_growth("O(n)", {1: steady.warm(int)})


def test_what_is_not_a_cost_is_refused(steady):
    with pytest.raises(TypeError, match="warm"):
        steady.assert_at_most(linear, 10**9)
    with pytest.raises(RuntimeError, match="has not ended"):
        steady.assert_at_most(steady.once(), 10**9)


def test_what_could_not_be_measured_never_passes(project):
    output = project.python("-c", """if True:
        from steadycount import testing
        testing.assert_at_most(testing.warm(int), 10**12)
    """, status=1, STEADYCOUNT_SOURCE="nonsense")
    assert "STEADYCOUNT_SOURCE" in output


def test_once_runs_once_and_warm_as_often_as_it_says(steady):
    calls = []
    with steady.once() as cost:
        calls.append(linear(100))
    assert len(calls) == 1 and cost.instructions > 100
    steady.warm(calls.append, 0, warmup=2)
    assert len(calls) == 1 + 2 + 4


def test_setup_is_fresh_for_each_call_and_not_counted(steady):
    def consume(items, size):
        items.pop()
        linear(size)

    cheap = steady.warm(consume, 1000, setup=lambda: [0])
    dear = steady.warm(consume, 1000, setup=lambda: [linear(10_000)])
    assert dear.instructions == pytest.approx(cheap.instructions, rel=0.002)


def test_a_first_call_is_not_in_a_warm_cost(steady):
    def lazy(table):
        table or table.append(linear(10_000))
        linear(1000)

    first, later = steady.warm(lazy, []), steady.warm(lazy, [0])
    assert first.instructions == pytest.approx(later.instructions, rel=0.001)


def test_what_earlier_code_allocated_does_not_move_a_cost(steady):
    generator, kept, costs = random.Random(3), [], []
    for _ in range(8):
        litter = [bytes(generator.randrange(100)) for _ in range(generator.randrange(30_000))]
        kept += litter[::generator.randrange(2, 2000)]
        del litter
        costs.append(steady.warm(lambda: [str(n) for n in range(5000)]).instructions)
    assert max(costs) == pytest.approx(min(costs), rel=0.001)


def test_no_path_of_the_allocator_is_taken_for_a_miss_of_the_method_cache(steady):
    from steadycount import _lookups

    generator, kept, costs = random.Random(1), [], []
    for _ in range(8):
        litter = [("x" * generator.randrange(100), []) for _ in range(generator.randrange(2000))]
        kept += litter[::generator.randrange(1, 4)]
        del litter
        _lookups.leave_misses_out()
        costs.append(steady.warm(lambda: [(f"w{n}", [n]) for n in range(1000)]).instructions)
    assert max(costs) == pytest.approx(min(costs), rel=0.0002)


BODIES = {
    "an exception searches for its line": " unused = 1\n" * 200 + " try: {}[0]\n except: pass",
    "loads are fused": " a = b = 1\n" + " a = a * b\n" * 200,
    "names are cached": " len, abs, min\n" * 200,
}


@pytest.mark.parametrize("body", BODIES)
@pytest.mark.parametrize("past", ["a hook", "a tracer", "a running tracer", "many calls"])
def test_the_past_of_code_does_not_change_its_cost(steady, body, past):
    """Each warm() ends with a call under a hook. Each body shows on another version of Python."""
    scope = {}
    exec("def work():\n" + BODIES[body], scope)
    fresh = steady.warm(scope["work"]).instructions
    earlier = sys.gettrace()
    try:
        sys.settrace((lambda *_: None) if "tracer" in past else None)
        for _ in range(2000 if past == "many calls" else 1):
            scope["work"]()
        if past != "a running tracer":
            sys.settrace(None)
        assert steady.warm(scope["work"]).instructions == pytest.approx(fresh, rel=0.005)
    finally:
        sys.settrace(earlier)


@pytest.mark.parametrize("allocator", ["malloc", "debug"])
def test_other_allocators_work(project, allocator):
    program = "from steadycount import testing as t; print(t.warm(sum, range(9)).result)"
    assert project.python("-c", program, PYTHONMALLOC=allocator) == "36\n"


@pytest.mark.parametrize("enabled", [True, False])
def test_the_collector_waits_and_is_left_as_it_was(steady, enabled):
    collections = []
    gc.callbacks.append(lambda *_: collections.append(None))
    gc.enable() if enabled else gc.disable()
    try:
        with pytest.raises(ZeroDivisionError), steady.once():
            before = len(collections)
            garbage = [[] for _ in range(10_000)]
            divmod(len(garbage), len(collections) - before)
        assert gc.isenabled() == enabled
    finally:
        gc.callbacks.pop()
        gc.enable()


def test_a_tracer_is_not_counted_and_carries_on(steady):
    plain, seen = steady.warm(linear, 1000), []

    def tracer(frame, event, argument):
        seen.append(frame.f_code.co_name)
        return tracer

    sys.settrace(tracer)
    try:
        traced = steady.warm(linear, 1000)
        with steady.once():
            quadratic(2)
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(None)
    assert traced.instructions == pytest.approx(plain.instructions, rel=0.001)
    assert "linear" in seen and "quadratic" not in seen


def test_a_profiler_is_not_counted_and_carries_on(steady):
    plain = steady.warm(quadratic, 30)
    with cProfile.Profile() as profiler:
        profiled = steady.warm(quadratic, 30)
        quadratic(1)
    calls = {entry.code: entry.callcount for entry in profiler.getstats()}
    assert profiled.instructions == pytest.approx(plain.instructions, rel=0.001)
    assert calls[quadratic.__code__] == 2


def test_an_exception_in_any_call_leaves_no_hook_behind(steady):
    for good_calls in range(5):
        with pytest.raises(StopIteration):
            steady.warm(next, iter(range(good_calls)), warmup=1)
        assert sys.getprofile() is None and gc.isenabled()


def test_a_call_that_runs_none_of_its_body_is_refused(steady):
    async def stream():
        yield linear(1000)

    for function in stream, lambda: (linear(size) for size in (1000,)):
        with pytest.raises(TypeError, match="unstarted"):
            steady.warm(function)


def test_threads_that_the_code_starts_are_counted_and_named(steady):
    def in_thread(size):
        thread = threading.Thread(target=linear, args=[size])
        thread.start()
        thread.join()

    direct = steady.warm(linear, 50_000, warmup=1)
    with steady.once() as block:
        in_thread(50_000)
    steady.assert_cheaper(direct, block)
    with pytest.raises(AssertionError, match=r"costliest functions:\n.*other threads"):
        steady.assert_at_most(steady.warm(in_thread, 50_000, warmup=1), direct.instructions)
    for cost in direct, steady.warm(quadratic, 30), steady.warm(sorted, range(9)):
        with pytest.raises(AssertionError) as failure:
            steady.assert_at_most(cost, 0)
        assert "other threads" not in str(failure.value)


def test_keyword_arguments_and_coroutines(steady):
    async def later(size):
        await asyncio.sleep(0)
        return linear(size)

    async def from_a_running_loop():
        return steady.warm(later, size=5001)

    direct, awaited = steady.warm(linear, size=5001), asyncio.run(from_a_running_loop())
    assert direct.result == awaited.result == 1
    assert direct.instructions < awaited.instructions < direct.instructions * 1.2


def test_names_that_collide_in_the_method_cache_cost_no_more(steady):
    by_slot = {}
    for number in range(4000):
        name = sys.intern(f"attribute{number + 10_000}")
        by_slot.setdefault(id(name) % 32768, []).append(name)
    first, colliding = next(names for names in by_slot.values() if len(names) > 1)[:2]
    apart = next(names[0] for names in by_slot.values() if first not in names)

    def cost(second):
        subject = type("Subject", (), {first: 1, second: 2})()
        names = [first, second] * 200
        return steady.warm(lambda: list(map(getattr, [subject] * 400, names))).instructions

    assert cost(colliding) == pytest.approx(cost(apart), rel=0.03)


def test_allocations(steady):
    steady.assert_no_allocations(steady.warm(linear, 100))
    with pytest.raises(AssertionError, match="no allocations"):
        steady.assert_no_allocations(steady.warm(bytearray, 100_000))
