"""Gates on several kinds of Python. EXTRA, in JSON, gives each some more instructions to run."""

import ast
import dataclasses
import decimal
import importlib
import json
import os
import re
import textwrap
from collections.abc import Callable
from typing import Any

# The module "unrelated" is rewritten for each run, and moves all that is allocated after it.
unrelated, jinja2, markdown, numpy, yaml = map(
    importlib.import_module, ["unrelated", "jinja2", "markdown", "numpy", "yaml"])

EXTRA = json.loads(os.environ.get("EXTRA", "{}"))
INSTRUCTIONS_PER_ROUND = 87  # near enough, as the result shows the true rise
PAGE = "## Title\n\nSome *text*, `code` and a [link](#top).\n\n* one\n* two\n\n" * 3
TEMPLATE = "{% for item in items %}<li>{{ item | e }}</li>{% endfor %}"
MATRIX, NUMBERS = numpy.ones((200, 200)), numpy.random.default_rng(0).random(10_000)
TEXT = " ".join(f"word{n * n % 89}" for n in range(60))


@dataclasses.dataclass(order=True)
class Point:
    x: int
    y: int


WORK: dict[str, Callable[[], object]] = {
    "Markdown": lambda: markdown.markdown(PAGE),
    "YAML": lambda: yaml.safe_load("one: [1, 2, 3]\ntwo: {three: four}\n"),
    "Jinja": lambda: jinja2.Environment().from_string(TEMPLATE).render(items=range(9)),
    "BLAS": lambda: MATRIX @ MATRIX,
    "SIMD": lambda: numpy.sort(NUMBERS),
    "sets": lambda: set(TEXT.split()) & {f"word{n}" for n in range(40)},
    "json": lambda: json.loads(json.dumps({word: [1, 2.5] for word in TEXT.split()})),
    "regex": lambda: re.sub(r"(\w+?)(\d+)", r"\2\1", TEXT),
    "objects": lambda: sorted(Point(n % 7, n) for n in range(20)),
    "decimal": lambda: sum(decimal.Decimal(n) / 7 for n in range(20)),
    "textwrap": lambda: textwrap.fill(TEXT, 30),
    "ast": lambda: ast.unparse(ast.parse("def f(a, b=2): return [a * n for n in b]")),
}


def with_extra(work: Callable[[], object], rounds: list[None]) -> None:
    work()
    for _ in rounds:
        pass


def pytest_generate_tests(metafunc: Any) -> None:
    metafunc.parametrize("kind", WORK)


def test_gate(steady: Any, kind: str) -> None:
    rounds = [None] * (EXTRA.get(kind, 0) // INSTRUCTIONS_PER_ROUND)
    steady.assert_baseline(steady.warm(with_extra, WORK[kind], rounds))
