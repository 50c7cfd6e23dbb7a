"""Run the examples in README.md and docs/, a page at a time in a fresh folder.

- In a `console` block, each "$ " line is run by bash and must succeed. Output is not compared.
- A block whose fence names a file, as in "```c count.c", is saved under that name.
- "<!-- exit 125 -->" before a block gives the status of its last command.
- "<!-- not run: REASON -->" before a block leaves it out.
"""

import re
import subprocess
import sys
import textwrap

import pytest
from installed import BUILD, SOURCE, environment, install

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"^(?: *<!-- (?P<note>.*) -->\n+)?(?P<indent> *)```(?P<language>\S*) *(?P<file>\S*)\n"
    r"(?P<body>(?:.*\n)*?)(?P=indent)```$", re.M)
CHECK_C = "cc -fsyntax-only -Wall -Werror $(pkg-config --cflags steadycount)"
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    found = BLOCK.finditer(page.read_text())
    return [block for block in found if not (block["note"] or "").startswith("not run")]


def commands(block):
    return re.findall(r"^\$ ((?:.*\\\n)*.*)", textwrap.dedent(block["body"]), re.M)


def script_for(page):
    """One script, so that cd and variables last from block to block."""
    lines = ["expect() { [ $1 = $2 ] || { echo \"exit status $1, not $2\"; exit 1; }; }"]
    everything = "\n".join(line for block in blocks(page) for line in commands(block))
    for block in blocks(page):
        if name := block["file"]:
            body = textwrap.dedent(block["body"])
            lines += [f"mkdir -p $(dirname {name})", f"cat >{name} <<'END_BLOCK'\n{body}END_BLOCK"]
            if name.endswith(".c") and name not in everything:
                lines += [f"{CHECK_C} {name}", "expect $? 0"]
        elif block["language"] == "console":
            last = re.match(r"exit (\d+)", block["note"] or "")
            for left, command in zip(range(len(commands(block)), 0, -1), commands(block)):
                lines += [command, f"expect $? {last[1] if last and left == 1 else 0}"]
    return "\n".join(lines) if len(lines) > 1 else None


@pytest.fixture(scope="module")
def variables(tmp_path_factory):
    prefix = install(tmp_path_factory.mktemp("installed"))
    for name, arguments in ("python3", ""), ("python", ""), ("pytest", "-m pytest"):
        (prefix / "bin" / name).write_text(f'#!/bin/sh\nexec {sys.executable} {arguments} "$@"\n')
        (prefix / "bin" / name).chmod(0o755)
    return {**environment(prefix), "PYTHONPATH": str(BUILD / "python")}


@pytest.mark.parametrize("page", filter(script_for, PAGES), ids=lambda page: page.name)
def test_examples(page, variables, tmp_path):
    done = subprocess.run(
        ["bash", "-vc", script_for(page)], cwd=tmp_path, env=variables, stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace", timeout=120)
    if done.returncode:
        pytest.fail(done.stdout[-3000:], pytrace=False)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@each_page
def test_links_resolve(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for path, anchor in re.findall(r"\]\((?![a-z]+:)([^)#\s]*)#?([^)\s]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), f"{page.name} links to {path}"
        assert not anchor or anchor in anchors(target), f"{page.name} links to {path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(SOURCE)})" not in readme] == []
