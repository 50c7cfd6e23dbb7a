"""Under --stable, threads take turns on a clock and a machine of our own."""

import os
import time

import harness
from harness import PREFIX, run, stat

CASES = run("./turns").output.split()
SEEDS = range(int(os.environ.get("STEADYCOUNT_RANDOM_TURNS", 8)))
ONE_CPU = [] if PREFIX else ["taskset", "-c", min(os.sched_getaffinity(0))]
MILLISECOND = 1_000_000


def stable(*words, options=(), **settings):
    result = stat("./turns", *words, options=["--stable", *options], **settings)
    result.varies = result.document["stable"]["varies"]
    return result


class Turns(harness.TestCase):
    def repeats(self, *words):
        """On any number of CPUs, and however the code is translated."""
        first = stable(*words)
        self.assert_ran(first)
        self.assertLessEqual(set(first.varies), {"process-id"}, first)
        for again in stable(*words, under=ONE_CPU), stable(*words, options=["--by", "function"]):
            self.assertEqual(again.varies, first.varies, again)
            self.assert_counts(again, first.counts)
            self.assertEqual(again.output, first.output)

    def finishes(self, name):
        result = stable(name)
        self.assert_ran(result)
        self.assertEqual(result.statuses, {"counted"})

    def test_a_call_that_was_not_foreseen_is_reported(self):
        self.assertEqual(stable("finishes_after_an_unforeseen_call").varies, ["outside"])

    def test_a_pause_ends_the_turn(self):
        # The other thread takes a million backward branches, which is a few turns.
        self.assertLess(int(stable("repeats_spin_with_pause").output), 20)

    def test_a_delay_loop_gives_way_only_once(self):
        # A turn ends at the first look after 200,000 branches, and looks are 13,440 apart.
        self.assertAlmostEqual(int(stable("shows_rounds_during_a_delay").output), 207_000,
                               delta=7_000)

    def test_loops_that_only_seem_to_spin_get_longer_turns(self):
        # Giving way at the first look of each turn, after 420 branches, would make 23,800.
        self.assertLess(int(stable("shows_handovers").output), 500)

    def test_a_head_start_is_not_spent_waiting_for_the_waker(self):
        # The waker needs three short turns, one after each turn. A head start has 800 turns.
        self.assertLess(int(stable("shows_retries").output), 10 * 200_000)

    def test_a_helper_finishes_its_job_though_the_main_thread_wakes_later_and_another_spins(self):
        self.assertEqual(int(stable("shows_whether_the_helper_finished_first").output), 1)

    def test_a_loop_that_counts_on_its_stack_does_not_give_way_at_each_look(self):
        # It has two turns of work. Giving way after every 420 branches would make 900 turns.
        self.assertLess(int(stable("shows_rounds_during_work_on_the_stack").output), 40_000_000)

    def test_signals_from_outside_may_come_at_any_point_of_a_loop(self):
        storm = 'while kill -WINCH 0; do sleep 0.001; done & "$@"; status=$?; kill $!; exit $status'
        result = stable("shows_interruptions", under=["/bin/sh", "-c", storm, "sh", *PREFIX])
        self.assert_ran(result)
        self.assertGreaterEqual(int(result.output), 300)
        self.assertEqual(result.varies, ["signals"])

    def test_a_process_that_outlives_the_command_goes_on(self):
        done = self.directory() / "done"
        result = stable("outlives", done)
        self.assertEqual(result.document["readings"][0]["cause"], "outlived", result)
        for _ in range(600):
            if not done.exists():
                time.sleep(0.05)
        self.assertTrue(done.exists())

    def test_the_clock_follows_instructions_and_sleeps(self):
        began = time.monotonic()
        counter, cpu, wall = map(int, stable("shows_time_of_instructions").output.split())
        self.assertGreater(time.monotonic() - began, 0.030)
        # It runs 16 million instructions, at 8 a nanosecond, and sleeps for 30 ms.
        self.assertAlmostEqual(cpu, 2 * MILLISECOND, delta=MILLISECOND / 20)
        self.assertAlmostEqual(wall, 32 * MILLISECOND, delta=MILLISECOND / 20)
        self.assertAlmostEqual(counter, 32 * MILLISECOND, delta=MILLISECOND / 20)

    def test_the_date_is_the_real_one_even_with_a_seed(self):
        before = int(time.time())
        result = stable("shows_date", options=["--seed", "1"])
        self.assertTrue(before <= int(result.output) <= time.time())
        self.assertEqual(result.varies, ["date"])

    def test_the_machine_is_fixed(self):
        result = stable("shows_machine", under=ONE_CPU)
        self.assertEqual(result.output, f"4 4 {8 << 30}\n4 0\n1 3\n", result)

    def test_hash_seeds_are_fixed_but_all_differ(self):
        first, second = stable("shows_hash_seeds"), stable("shows_hash_seeds")
        self.assertEqual(first.output, second.output)
        self.assertEqual(len(set(first.output.split())), 5)
        self.assertEqual(first.varies, ["process-id"])

    def test_each_way_to_see_an_id_is_reported(self):
        for way in "getpid", "getppid", "gettid", "fork":
            self.assertEqual(stable("shows_id", way).varies, ["process-id"], way)
        for way in "thread", "raise":
            self.assertEqual(stable("shows_id", way).varies, [], way)

    def test_the_start_of_a_thread_does_not_depend_on_its_id(self):
        first, second = stable("shows_first_tid"), stable("shows_first_tid")
        self.assert_ran(first)
        self.assertEqual(first.output, second.output)

    def test_secrets_stay_random(self):
        first, second = stable("shows_secret"), stable("shows_secret")
        self.assertNotEqual(first.output, second.output)
        self.assertEqual(first.varies, ["randomness"])

    def test_real_timing_leaves_everything_alone(self):
        first, second = (stable("shows_hash_seeds", options=["--real-timing"]) for _ in range(2))
        self.assertFalse(set(first.output.split()) & set(second.output.split()))
        self.assertEqual(first.varies, ["children", "randomness"])


for case in CASES:
    if case.startswith("repeats_"):
        Turns.add(case, Turns.repeats, case)
    elif case.startswith("finishes_"):
        Turns.add(case, Turns.finishes, case)
for seed in SEEDS:
    Turns.add(f"random_program_{seed}", Turns.repeats, "random_program", seed)
