"""Run the examples in README.md and docs/, a page at a time in a fresh folder.

- In a `console` block, each "$ " line is run by bash and must succeed.
- The output shown under a command must be what it prints. Numbers, absolute paths and spacing may
  differ, and "..." stands for any text. A command that shows no output may print anything.
- A block whose fence names a file, as in "```c count.c", is saved under that name.
- "<!-- exit 125 -->" before a block gives the status of its last command.
- "<!-- output varies: REASON -->" before a block runs it, and compares nothing. It may follow
  "exit 125; " in one comment.
- "<!-- not run: REASON -->" before a block leaves it out.
"""

import functools
import platform
import re
import subprocess
import sys
import textwrap
from typing import NamedTuple

import pytest
from installed import BUILD, SOURCE, environment, install

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"^(?: *<!-- (?P<note>.*) -->\n+)?(?P<indent> *)```(?P<language>\S*) *(?P<file>\S*)\n"
    r"(?P<body>(?:.*\n)*?)(?P=indent)```$", re.M)
COMMAND = re.compile(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", re.M)
NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)*(?: (?:ns|us|ms|s)\b)?")
ABSOLUTE_PATH = re.compile(r"(?<![\w.])/[\w./-]+")
CHECK_C = "cc -fsyntax-only -Wall -Werror $(pkg-config --cflags steadycount)"
END = "end of the step, with exit status "


class Step(NamedTuple):
    command: str
    status: int = 0
    shown: str = ""


def console_steps(block):
    note = block["note"] or ""
    steps = [Step(command, shown="" if "output varies: " in note else shown)
             for command, shown in COMMAND.findall(textwrap.dedent(block["body"]))]
    if status := re.match(r"exit (\d+)", note):
        steps[-1] = steps[-1]._replace(status=int(status[1]))
    return steps


def steps_of(page):
    blocks = [block for block in BLOCK.finditer(page.read_text())
              if not (block["note"] or "").startswith("not run")]
    typed = "".join(block["body"] for block in blocks if block["language"] == "console")
    steps = []
    for block in blocks:
        if name := block["file"]:
            body = textwrap.dedent(block["body"])
            steps += [Step(f"mkdir -p $(dirname {name}); cat >{name} <<'END_FILE'\n{body}END_FILE")]
            if name.endswith(".c") and name not in typed:
                steps += [Step(f"{CHECK_C} {name}")]
        elif block["language"] == "console":
            steps += console_steps(block)
    return steps


def plain(text):
    return " ".join(NUMBER.sub("0", ABSOLUTE_PATH.sub("/", text)).split())


def shows(shown, printed):
    pieces = (re.escape(piece.strip()) for piece in plain(shown).split("..."))
    return re.fullmatch(".*".join(pieces), plain(printed)) is not None


def each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    prefix = install(tmp_path_factory.mktemp("installed"))
    for name, arguments in ("python3", ""), ("python", ""), ("pytest", "-m pytest"):
        (prefix / "bin" / name).write_text(f'#!/bin/sh\nexec {sys.executable} {arguments} "$@"\n')
        (prefix / "bin" / name).chmod(0o755)
    return {**environment(prefix), "PYTHONPATH": str(BUILD / "python")}


@pytest.fixture(scope="module")
def run_page(variables, tmp_path_factory):
    """A page is one script, so that cd and variables last from block to block, and it runs once."""
    @functools.cache
    def run(page):
        folder = tmp_path_factory.mktemp(page.stem)
        (folder / "examples").symlink_to(SOURCE / "examples")
        steps = steps_of(page)
        script = "".join(f'{step.command}\necho "{END}$?"\n' for step in steps)
        output = subprocess.run(
            ["bash", "-c", script], cwd=folder, env=variables, stdin=subprocess.DEVNULL, text=True,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace", timeout=300).stdout
        results = re.findall(rf"(.*?){END}(\d+)\n", output, re.S)
        assert len(results) == len(steps), output[-3000:]
        return [(step, int(status), printed) for step, (printed, status) in zip(steps, results)]
    return run


@pytest.fixture(scope="module")
def machine_of_the_manual(variables):
    answer = subprocess.run(["steadycount", "stat", "-e", "instructions", "--", "true"],
                            env=variables, capture_output=True, text=True, check=True)
    if platform.machine() != "x86_64" or "translator" not in answer.stderr:
        pytest.skip("the manual shows the output of an x86-64 machine with no PMU")


@each([page for page in PAGES if steps_of(page)])
def test_examples_run(page, run_page):
    for step, status, printed in run_page(page):
        if status != step.status:
            pytest.fail(f"$ {step.command}\n{printed[-3000:]}"
                        f"exit status {status}, not {step.status}", pytrace=False)


@each([page for page in PAGES if any(step.shown for step in steps_of(page))])
def test_examples_print_what_is_shown(page, machine_of_the_manual, run_page):
    wrong = [f"$ {step.command}\n--- shown\n{step.shown}--- printed\n{printed[:4000]}"
             for step, _, printed in run_page(page)
             if step.shown and not shows(step.shown, printed)]
    if wrong:
        pytest.fail("\n".join(wrong), pytrace=False)


def test_only_numbers_paths_and_spacing_may_differ():
    printed = "Failed: /tmp/a/b\n  1,234  +5.10%  3.2 ms  parse\n  7  lex\n"
    assert shows("Failed: /home/c\n 9 -1% 80 us parse\n 12,000 lex\n", printed)
    assert shows("Failed: ...\n 1 lex\n", printed)
    assert not shows("Passed: ...\n", printed)
    assert not shows("Failed: /home/c\n 9 -1% 80 us parse\n", printed)
    assert not shows("...\n lex\n...\n parse\n...\n", printed)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each([*PAGES, SOURCE / "CHANGELOG.md"])
def test_links_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name} links to {path}"
        assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(SOURCE)})" not in readme] == []
