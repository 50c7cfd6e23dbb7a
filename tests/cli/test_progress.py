"""Slow work shows progress on a terminal, and nowhere else."""

import os
import subprocess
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


# It takes real time, and leaves a line unfinished meanwhile.
SLOW = "printf begun; sleep 0.8; echo ' and ended'"


def test_repeats_of_a_check_show_progress_but_its_first_run_keeps_the_terminal():
    terminal = Terminal("check", "--baseline", "b.json", "--name", "a", "--update", "--runs", "2",
                        "-e", "instructions", "sh", "-c", SLOW)
    assert terminal.finish() == 0
    assert "begun and ended\r\n" in terminal.screen
    assert terminal.screen.count("begun") == 1
    assert f"{ERASE}repeating the command: run 2...{ERASE}" in terminal.screen


def test_compare_says_which_command_it_is_measuring():
    terminal = Terminal("compare", "--runs", "1", "sleep 0.8", "sleep 0.1")
    assert terminal.finish() == 0
    for number in 1, 2:
        assert f"{ERASE}measuring command {number} of 2...{ERASE}" in terminal.screen


def test_against_shows_each_build_and_each_run():
    subprocess.run("git init -q -b main && git -c user.name=A -c user.email=a@example.invalid "
                   "commit -q --allow-empty -m Start", shell=True, check=True)
    terminal = Terminal("check", "--against", "main", "--build", SLOW, "--name", "a", "--runs", "1",
                        "-e", "instructions", "true")
    assert terminal.finish() == 0
    assert terminal.screen.count(f"{ERASE}building...{ERASE}") == 2
    for version in "the merge base", "the working tree":
        assert f"steadycount: measuring {version}\r\n" in terminal.screen
    assert "begun" not in terminal.screen


def test_cores_counts_its_visits_on_lines_of_their_own():
    Path("slow.c").write_text("#include <unistd.h>\nvoid step(void) { usleep(100000); }\n")
    subprocess.run(["cc", "-shared", "-fPIC", "slow.c", "-o", "slow.so"], check=True)
    terminal = Terminal("cores", "--cpus", str(min(os.sched_getaffinity(0))), "--no-experiments",
                        "-n", "1", "-r", "4", "slow.so:step")
    assert terminal.finish() == 0
    assert terminal.screen.startswith("steadycount: visiting cores: ")
    assert ERASE not in terminal.screen
