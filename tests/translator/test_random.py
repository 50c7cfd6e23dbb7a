"""Random instruction sequences give the registers, flags, memory and counts of a native run.

STEADYCOUNT_SEEDS  the range of seeds, as FIRST-LAST (default: 1-20)
STEADYCOUNT_ROUNDS how often each one's main loop runs (default: 2000)
STEADYCOUNT_KEEP   a directory in which to leave each sequence's source and programs; running this
                   file fills it, for a machine that has no compiler
CC                 the compiler for the programs' architecture
"""

import importlib
import os
import subprocess
from pathlib import Path

import harness
from harness import (EVENT_LISTS, EVENTS, ISA, TESTS, declared, plus, region, run, stacked, stat,
                     stepped)

Sequence = importlib.import_module(f"{ISA}.sequences").Sequence
FIRST, LAST = map(int, os.environ.get("STEADYCOUNT_SEEDS", "1-20").split("-"))
ROUNDS = int(os.environ.get("STEADYCOUNT_ROUNDS", 2000))
KEEP = os.environ.get("STEADYCOUNT_KEEP")
PROGRAMS = TESTS / "programs" / ISA


def assemble(seed, rounds, directory):
    """Return the sequence and its program. Those that are already in the directory are kept."""
    sequence, program = Sequence(seed, rounds), Path(directory) / f"seed-{seed}-{rounds}"
    source, start = Path(f"{program}.s"), PROGRAMS / "start.S"
    steps = (
        (".o", "-c", source),
        ("", "-static-pie" if seed % 2 else "-static", f"{program}.o", start),
        ("-ticking", "-static", f"{program}.o", PROGRAMS / "ticking.S"),
        ("-writable", "-static", "-Wl,-N,--no-warn-rwx-segments", f"{program}.o",
         PROGRAMS / "ticking.S"),
        (".so", "-shared", f"{program}.o"),
        ("-tally", "-static", "-Wa,--defsym,TALLY=1", source, start),
    )
    built = all(Path(f"{program}{suffix}").exists() for suffix, *_ in steps)
    if built and source.read_text() == sequence.source():
        return sequence, program
    source.write_text(sequence.source())
    for suffix, *arguments in steps:
        subprocess.run([os.environ.get("CC", "cc"), "-nostdlib", "-o", f"{program}{suffix}",
                        *arguments], check=True)
    return sequence, program


class Case(harness.TestCase):
    def build(self, seed, rounds):
        """Return the program, and the state and counts that its tallying twin gives."""
        sequence, program = assemble(seed, rounds, KEEP or self.directory())
        twin = run(f"{program}-tally")
        self.assert_ran(twin)
        counts = sequence.counts(twin.output.encode("latin-1"), EVENTS)
        return program, sequence.state(twin.output), counts

    def assert_same(self, result, state, counts):
        self.assert_ran(result)
        self.assertTrue(Sequence.state(result.output) == state, f"other state: {result.command}")
        self.assert_counts(result, counts)


class Oracle(Case):
    def test_tallies_agree_with_single_stepping(self):
        program, state, counts = self.build(FIRST, rounds=2)
        self.assert_same(stepped(program), state, plus(counts, "start.S"))


class Translated(Case):
    def check(self, seed):
        program, state, counts = self.build(seed, rounds=ROUNDS)
        self.assertTrue(Sequence.state(run(program).output) == state, "the twins differ natively")
        for events in EVENT_LISTS:
            self.assert_same(stat(program, events=events), state, plus(counts, "start.S"))
            self.assert_same(region(f"{program}.so", events), state, plus(counts, "bracket.S"))
            self.check_with_signals(stat(f"{program}-ticking", events=events), state, counts)
        self.check_with_signals(stacked(f"{program}-ticking"), state, counts)
        # Writable code checks itself as it runs, as generated code does.
        self.check_with_signals(stat(f"{program}-writable", events=EVENTS[:5]), state, counts)

    def check_with_signals(self, result, state, counts):
        signals = int.from_bytes(result.output[-8:].encode("latin-1"), "little")
        result.output = result.output[:-8]
        each = declared(PROGRAMS / "ticking.S")["each_signal"]
        counts = {event: count + signals * each.get(event, 0) for event, count in counts.items()}
        self.assert_same(result, state, plus(counts, "ticking.S"))


for number in range(FIRST, LAST + 1):
    Translated.add(f"seed_{number}", Translated.check, number)

if __name__ == "__main__":
    assemble(FIRST, 2, KEEP)
    for number in range(FIRST, LAST + 1):
        assemble(number, ROUNDS, KEEP)
