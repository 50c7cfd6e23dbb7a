"""Inputs for the benchmarks, generated from fixed seeds and kept in the work directory."""

import itertools
import json
import random
from collections.abc import Callable, Iterator

from harness import Bench

Lines = Callable[[random.Random, int], Iterator[str]]


def prose(rng: random.Random, count: int) -> Iterator[str]:
    """Lines of invented words, with the skewed frequencies of a language."""
    letters = "eeeettaaooiinnsshrdlcumwfgypbvk"
    words = ["".join(rng.choices(letters, k=rng.randint(2, 10))) for _ in range(20000)]
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for _ in range(count):
        yield " ".join(rng.choices(words, cum_weights=weights, k=rng.randint(4, 14)))


def records(rng: random.Random, count: int) -> Iterator[str]:
    for number, text in enumerate(prose(rng, count)):
        yield json.dumps({"id": number, "group": rng.randrange(50), "words": text.split()})


def _expression(rng: random.Random, depth: int) -> str:
    if depth == 0:
        return rng.choice(["a", "b", "sum", "i", "v[i]", "v[i / 2]", str(rng.randrange(1, 999))])
    left, right = _expression(rng, depth - 1), _expression(rng, rng.randrange(depth))
    return f"({left} {rng.choice('+-*^&|')} {right})"


def c_source(rng: random.Random, count: int) -> Iterator[str]:
    """Functions with loops, switches and calls, valid as C and as C++."""
    for number in range(count):
        yield f"unsigned f{number}(unsigned *v, unsigned n, unsigned a, unsigned b) {{"
        yield "unsigned sum = 0; for (unsigned i = 0; i < n; i++) { switch (v[i] % 7) {"
        for case in range(rng.randint(2, 6)):
            target = rng.choice(["a", "b", "sum", "v[i]"])
            yield f"case {case}: {target} += {_expression(rng, 3)}; break;"
        yield f"}} if ({_expression(rng, 2)} > b) sum += f{rng.randint(0, number)}(v, i, b, a);"
        yield "} return sum; }"


def generate(bench: Bench, lines: Lines, count: int, suffix: str = ".txt") -> str:
    """Return the name, in the work directory, of a file that holds `count` items."""
    path = bench.work / f"{lines.__name__}-{count}{suffix}"
    if not path.exists():
        draft = path.with_suffix(".part")
        draft.write_text("".join(line + "\n" for line in lines(random.Random(count), count)))
        draft.replace(path)
    return path.name
