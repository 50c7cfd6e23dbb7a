"""Gates on several kinds of Python. UNITS=103 makes each do 3% more work."""

import ast
import dataclasses
import decimal
import json
import os
import re
import textwrap
import zlib
from collections.abc import Callable
from typing import Any

UNITS = int(os.environ.get("UNITS", 100))
TEXT = " ".join(f"word{n * n % 89}" for n in range(60))


@dataclasses.dataclass(order=True)
class Point:
    x: int
    y: int


def cycle() -> None:
    ring: list[object] = [{"name": str(n)} for n in range(20)]
    ring.append(ring)


WORK: dict[str, Callable[[], object]] = {
    "tiny": lambda: len(TEXT) + 1,
    "sets": lambda: set(TEXT.split()) & {f"word{n}" for n in range(40)},
    "json": lambda: json.loads(json.dumps({word: [1, 2.5] for word in TEXT.split()})),
    "regex": lambda: re.sub(r"(\w+?)(\d+)", r"\2\1", TEXT),
    "objects": lambda: sorted(Point(n % 7, n) for n in range(20)),
    "cycles": cycle,
    "decimal": lambda: sum(decimal.Decimal(n) / 7 for n in range(20)),
    "textwrap": lambda: textwrap.fill(TEXT, 30),
    "ast": lambda: ast.unparse(ast.parse("def f(a, b=2): return [a * n for n in b]")),
    "integers": lambda: sum(n ^ 1 for n in range(300, 500)),
    "growing": lambda: list(map(str, range(2000))),
    "malloc": lambda: zlib.crc32((TEXT * 20).upper().encode()),
}


def repeat(work: Callable[[], object]) -> None:
    for _ in range(UNITS):
        work()


def pytest_generate_tests(metafunc: Any) -> None:
    metafunc.parametrize("kind", WORK)


def test_gate(steady: Any, kind: str) -> None:
    cost = steady.warm(repeat, WORK[kind])
    print(f"\ncost {kind} {cost.instructions}")
    steady.assert_baseline(cost)
