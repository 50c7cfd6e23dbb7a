"""What the architectures' generators of random programs share.

A body folds its registers and flags into checksums as it goes, and at the end writes them and its
data to standard output. No address ever stays in a register, so that output is the same wherever
the code lies. Assembled with TALLY defined, it also counts its own events, which gives the truth.
"""

import random
import struct


class Tallied:
    """A subclass has program(), the macro "tally" in MACROS, and in UNTALLIED the last events."""

    def __init__(self, seed, rounds):
        self.random = random.Random(seed)
        self.lines = []
        self.kinds = [{"rep-iterations"}]  # the events that each tally stands for
        self.labels = 0
        self.program(rounds)

    def source(self):
        return self.MACROS + "\n".join(self.lines) + "\n"

    @staticmethod
    def state(output):
        return output[256:]

    def counts(self, output, events):
        """Read the events from the output of the TALLY build."""
        pairs = list(zip(self.kinds, struct.unpack_from("<32Q", output)))
        return {event: sum((n for kind, n in pairs if event in kind), self.UNTALLIED.get(event, 0))
                for event in events}

    def emit(self, instruction, events=""):
        kind = {"instructions", *events.split()}
        if kind not in self.kinds:
            self.kinds.append(kind)
        self.lines.append(f"\ttally {self.kinds.index(kind)}; {instruction}")

    def label(self):
        self.labels += 1
        return f".L{self.labels}"

    def place(self, label):
        self.lines.append(f"{label}:")

    def mix(self, count, simple, nested, level, depth):
        """Emit `count` statements, of the kinds that those functions make."""
        for _ in range(count):
            draw = self.random.random()
            if draw < 0.005:
                self.system_call()
            elif draw < 0.45 and depth > 0:
                self.random.choice(nested)(level, depth)
            else:
                self.random.choice(simple)()
