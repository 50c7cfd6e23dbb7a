"""Exact counts of the bodies in tests/programs, from arithmetic or from single-stepping.

The comment that opens a body may give the count of any event, and these:

stepped = 0  it is too long for the oracle
region = 0   its counts include other threads, processes or asynchronous handlers
leaves = 1   a region may call itself partial
modelled = 0 it touches memory in ways that the models cannot follow
dynamic = 1  it cannot be linked statically
shared_tolerance = X  unless it is, the dynamic linker's work varies by this share with the order of
             mappings and the state of the heap, even natively
"""

import harness
from harness import EVENT_LISTS, ISA, TESTS, declared, plus, region, stacked, stat, stepped


class Oracle(harness.TestCase):
    """The two sources of truth agree. No translator is involved."""

    def check(self, name, facts):
        self.assert_counts(stepped(f"./{name}"), plus(facts, "start.S"))


class Command(harness.TestCase):
    def check(self, name, facts):
        expected = plus(facts, "start.S")
        tolerance = facts["shared_tolerance"] if facts.get("dynamic") else 0
        if facts.get("stepped", 1):
            truth = stepped(f"./{name}")
            self.assert_ran(truth)
            expected = truth.counts | expected
        for events in EVENT_LISTS:
            self.assert_counts(stat(f"./{name}", events=events), expected, tolerance)
        profiled = stat(f"./{name}", events=EVENT_LISTS[-1], options=["--by", "function"])
        self.assert_counts(profiled, expected, tolerance)
        attributed = [row["instructions"] for row in profiled.document["functions"]
                      if row["object"] != "[unattributed]"]
        self.assertEqual(sum(attributed), profiled.counts["instructions"], profiled)
        by_stack = stacked(f"./{name}", modelled=facts.get("modelled", 1))
        self.assert_counts(by_stack, expected, tolerance)


class Region(harness.TestCase):
    def check(self, name, facts):
        if facts.get("stepped", 1):
            truth = stepped("--call", "./call_body", f"./{name}.so", "instructions", "stepped")
            self.assert_ran(truth)
            facts = truth.counts | facts
        expected = plus(facts, "bracket.S")
        for events in EVENT_LISTS:
            result = region(f"./{name}.so", events)
            if facts.get("leaves") and result.statuses == {"partial"}:
                self.assert_ran(result)
                self.assertLessEqual(result.counts["instructions"], expected["instructions"])
            else:
                self.assert_counts(result, expected, facts.get("shared_tolerance", 0))


class OtherProcessors(harness.TestCase):
    """Indirect branches are translated in one way for AMD's Zen, and in another for the rest."""

    def check(self, model, name):
        truth = stepped("--call", "./call_body", f"./{name}.so", "instructions", "stepped")
        result = region(f"./{name}.so", EVENT_LISTS[-1], under=["qemu-x86_64", "-cpu", model])
        self.assert_counts(result, plus(truth.counts, "bracket.S"))


def add_tests():
    programs = TESTS / "programs"
    for source in [*programs.glob("bodies/*"), *programs.glob(f"{ISA}/bodies/*")]:
        name, facts = source.stem, declared(source)
        Command.add(name, Command.check, name, facts)
        if facts.get("region", 1):
            Region.add(name, Region.check, name, facts)
        if facts.get("stepped", 1) and "instructions" in facts:
            Oracle.add(name, Oracle.check, name, facts)
    for model in ("Haswell", "EPYC") if ISA == "x86_64" else ():
        for name in "calls", "transfers":
            OtherProcessors.add(f"{name}_on_{model}", OtherProcessors.check, model, name)


add_tests()
