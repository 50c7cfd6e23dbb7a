"""Slow work shows progress on a terminal, and nowhere else."""

import os
from pathlib import Path

import pytest
from command import Terminal, run

ERASE = "\r\033[K"


@pytest.mark.parametrize("arguments, words", [
    (["report", "slow"], "reading results"),
    (["diff", "slow", "saved"], "reading the results"),
    (["check", "--baseline", "slow", "--name", "a", "true"], "reading the baselines"),
])
def test_a_slow_file_is_announced_and_the_line_is_erased(arguments, words):
    os.mkfifo("slow")
    terminal = Terminal(*arguments)
    terminal.read_until(f"{ERASE}{words}...")
    Path("slow").write_text("")
    assert terminal.finish() == 2
    assert f"{words}...{ERASE}steadycount: slow is empty" in terminal.screen


def test_repeats_are_counted_on_lines_of_their_own():
    arguments = "stat", "-e", "task-clock", "-r", "4", "sleep", "0.3"
    terminal = Terminal(*arguments)
    assert terminal.finish() == 0
    assert terminal.screen.splitlines()[0] in [f"steadycount: runs: {n} of 4" for n in (2, 3)]
    assert "runs:" not in run(*arguments).stderr
