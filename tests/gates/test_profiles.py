"""stat --by and --callgrind."""

import csv
import re
from pathlib import Path

from conftest import STEADYCOUNT, instructions, program, run, stat

SUBJECT = program("subject")


def counts(result):
    assert sum(row["instructions"] for row in result["functions"]) == instructions(result)
    return {
        (row["name"], Path(row["object"]).name): row["instructions"] for row in result["functions"]
    }


def test_functions_are_exact_and_add_up():
    found = counts(stat("--by", "function", SUBJECT, "work", 500))
    assert list(found.items())[0] == (("spin", SUBJECT.name), 2000001)
    assert found["planted", SUBJECT.name] == 1001


def test_threads_and_children_are_included():
    script = f"'{SUBJECT}' threads 100; '{SUBJECT}' threads 200"
    assert counts(stat("--by", "function", "sh", "-c", script))["planted", SUBJECT.name] == 602


def test_generated_unloaded_and_kernel_code_have_names():
    found = counts(stat("--by", "function", SUBJECT, "fleeting", 100))
    assert found["[generated]", "[generated]"] == 201
    assert found["planted", "libgates_plugin.so"] == 401
    found = counts(stat("--by", "function", SUBJECT, "clocks"))
    assert any("clock_gettime" in name for name, place in found if place == "[vdso]")


def test_lines_add_up_and_open_in_callgrind_annotate():
    Path("loop.c").write_text(
        "int main(void) {\n volatile int sum = 0;\n for (int i = 0; i < 100000; i++)\n"
        '  __asm__("nop; nop; nop; nop; nop; nop; nop");\n return sum;\n}\n'
    )
    run("cc", "-g", "loop.c", "-o", "loop")
    result = stat("--by", "line", "--callgrind", "profile", "./loop")
    assert sum(row["instructions"] for row in result["lines"]) == instructions(result)
    assert result["lines"][0] == {
        "name": "main", "object": f"{Path.cwd()}/loop", "instructions": 700000,
        "file": f"{Path.cwd()}/loop.c", "line": 4,
    }
    annotated = run("callgrind_annotate", "profile").stdout
    assert re.search(rf"^{instructions(result):,} .*PROGRAM TOTALS", annotated, re.M)
    assert re.search(r"^700,000 .*nop; nop", annotated, re.M)


def test_the_table_adds_up_too_and_csv_has_every_row():
    command = STEADYCOUNT, "stat", "--stable", "-e", "instructions", "--by", "function"
    table = run(*command, "--top", "2", SUBJECT, "work").stderr
    shown = [int(n.replace(",", "")) for n in re.findall(r"^ *([\d,]+) +[\d.]+%", table, re.M)]
    rows = csv.DictReader(run(*command, "--csv", SUBJECT, "work").stderr.splitlines())
    assert len(shown) == 3 and sum(shown) == sum(int(row["instructions"]) for row in rows)
