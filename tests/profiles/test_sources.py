"""Names from perf maps, and the files and lines of a profile."""

import os
import re
import shutil
from pathlib import Path

import pytest
from conftest import PROGRAMS, need, run, stat


@pytest.fixture
def jit():
    """A program whose generated code takes 2,001, 201 and 21 instructions, in three places."""
    run("gcc", "-O2", PROGRAMS / "jit.c", "-o", "jit")
    yield "./jit"
    Path(f"/tmp/perf-{Path('pid').read_text()}.map").unlink()


def generated(result):
    return {row["name"]: row["instructions"]
            for row in result["functions"] if row["object"] == "[generated]"}


@pytest.mark.parametrize("by", ["function", "stack"])
def test_generated_code_has_the_names_of_its_process_s_map(jit, by):
    assert generated(stat("--by", by, "sh", "-c", f"{jit} fresh; true")) == {
        "hot loop@2.cold": 2001, "second": 200, "[generated]": 22}


def test_a_map_that_an_earlier_process_left_is_not_believed(jit):
    assert generated(stat("--by", "function", jit, "stale")) == {"[generated]": 2223}


def without_its_map(command):
    result = stat("--by", "stack", "sh", "-c", 'echo $$ > pid; exec "$@"', "sh", *command)
    Path(f"/tmp/perf-{Path('pid').read_text().strip()}.map").unlink()
    return result


def test_a_python_function_has_its_name_and_calls():
    pythons = filter(None, (shutil.which(f"python3.{minor}") for minor in range(12, 20)))
    python = next((name for name in pythons if not run(name, "-V", status=None).returncode), None)
    if not python:
        pytest.skip("needs Python 3.12 or later")
    Path("work.py").write_text("def scan(): return sum(range(99))\nfor _ in range(7): scan()\n")
    result = without_its_map([python, "-SI", "-X", "perf", "work.py"])
    assert [row["calls"] for row in result["functions"] if "py::scan:" in row["name"]] == [7]


def test_files_of_one_name_are_told_apart():
    for folder in "src/lexer", "src/parser":
        os.makedirs(folder)
        Path(folder, "mod.c").write_text(
            f"void {folder[4:]}(void) {{ for (volatile int i = 0; i < 99999; i++); }}\n")
    Path("main.c").write_text(
        "void lexer(void), parser(void);\n"
        "int main(void) { lexer(); parser(); for (volatile int i = 0; i < 99999; i++); }\n")
    run("gcc", "-g", "main.c", "src/lexer/mod.c", "src/parser/mod.c", "-o", "app")
    table = run("steadycount", "stat", "--by", "line", "--top", "3", "./app").stderr
    assert set(re.findall(r"\S+\.c:\d", table)) == {"lexer/mod.c:1", "parser/mod.c:1", "main.c:2"}


def test_zstd_sections_give_lines_or_the_reason():
    need("objcopy")
    Path("app.c").write_text("int main(void) { for (volatile int i = 0; i < 99999; i++); }\n"
                             + "".join(f"int padding{i};\n" for i in range(100)))
    run("gcc", "-g", "app.c", "-o", "app")
    if run("objcopy", "--compress-debug-sections=zstd", "app", status=None).returncode:
        pytest.skip("needs an objcopy that knows zstd")
    result = stat("--by", "line", "./app")
    if result["lines"][0]["line"] != 1:
        assert "app has no lines" in result["findings"][0]["detail"]
        assert "zstd" in run("steadycount", "stat", "--by", "line", "./app").stderr
