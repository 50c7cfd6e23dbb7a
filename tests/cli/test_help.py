"""Help, manual pages, completion and usage errors."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from command import BUILD, run

COMMANDS = run("--commands").stdout.split()


def long_options(command):
    return re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", run(command, "--help").stdout, re.M)


def test_every_command_is_there():
    assert set(COMMANDS) >= set("stat plan list doctor watch cores check diff report".split())
    assert all(f"\n  {command} " in run("--help").stdout for command in COMMANDS)


def test_version():
    assert re.fullmatch(r"steadycount \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example_and_the_shared_options(command):
    text = run(command, "--help").stdout
    assert text == run("help", command).stdout
    assert f"steadycount {command}" in text.split("Examples:")[1]
    assert {"--json", "--output"} <= set(long_options(command))


@pytest.mark.parametrize("command", ["stat", "list", "plan"])
def test_the_examples_run(command):
    examples = run(command, "--help").stdout.split("Examples:")[1]
    done = subprocess.run(["sh", "-ec", examples], capture_output=True, text=True, timeout=60)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_manual_page_is_clean_and_has_every_option(command):
    source = BUILD / f"manuals/man1/steadycount-{command}.1"
    page = subprocess.run(["groff", "-man", "-ww", "-Tascii", "-P-cbou", source],
                          capture_output=True, text=True, check=True)
    assert page.stderr == ""
    assert all(option in page.stdout for option in long_options(command))


def complete(line):
    words = line.split(" ")
    script = f"""source {shlex.quote(str(BUILD / "manuals/bash/steadycount"))}
        COMP_WORDS=({shlex.join(words)}) COMP_CWORD={len(words) - 1}
        _steadycount; echo "${{COMPREPLY[@]}}" """
    return subprocess.check_output(["bash", "-c", script], text=True).split()


def test_bash_completion():
    Path("some-file").touch()
    assert complete("steadycount st") == ["stat"]
    assert complete("steadycount stat --source t") == ["translator"]
    assert complete("steadycount stat --source = t") == ["translator"]
    assert complete("steadycount stat -e instructions,task-c") == ["instructions,task-clock"]
    assert complete("steadycount stat -o some") == ["some-file"]
    assert "gzip" in complete("steadycount stat -- gzi")
    assert complete("steadycount stat -- gzip --j") == []
    for command in COMMANDS:
        assert complete(f"steadycount {command} --") == long_options(command)


@pytest.mark.parametrize("typed, completed", [
    ("stat --sou\tt\t", "stat --source=translator"),
    ("pla\t-e instructions,task-cl\t", "plan -e instructions,task-clock"),
])
def test_zsh_completion(typed, completed):
    # The shell under test prints its line when Ctrl-X is typed.
    Path(".zshrc").write_text(f"""fpath=({shlex.quote(str(BUILD / "manuals/zsh"))} $fpath)
        autoload compinit; compinit -u -D
        show() {{ print -r -- "<<$BUFFER>>"; exit }}; zle -N show; bindkey -e; bindkey '^X' show
        KEYTIMEOUT=1 PS1='ready '""")
    driver = """zmodload zsh/zpty; zpty shell 'ZDOTDIR=. TERM=vt100 zsh -d -i'
        zpty -r shell line '*ready*'; zpty -w -n shell "$1"; zpty -r shell line '*>>*'
        print -r -- $line"""
    screen = subprocess.check_output(
        ["zsh", "-fc", driver, "zsh", f"steadycount {typed}\x18"], text=True, timeout=60)
    assert f"<<steadycount {completed}" in screen


@pytest.mark.parametrize("line, message", [
    ("", "Commands:"),
    ("stats", "unknown command 'stats'"),
    ("stat", "nothing to count"),
    ("stat --nonsense true", "--nonsense"),
    ("stat -e", "requires an argument"),
    ("stat -e '' true", "event"),
    ("stat -e instrucions true", "instructions"),
    ("stat --source magic true", "auto, pmu, translator"),
    ("stat --json --csv true", "one output format"),
    ("stat -r 0 true", "whole number from 1"),
    ("stat -r -1 true", "whole number"),
    ("stat -r 2x true", "whole number"),
    ("stat -p 99999999999", "whole number"),
    ("stat -p 2147483647", "2147483647"),
    ("stat -p 1 -a", "choose one"),
    ("stat --on-cpu 0 --whole-cpu 0 true", "choose one"),
    ("stat --on-cpu 1-0 true", "--on-cpu"),
    ("stat --on-cpu '' true", "list of CPUs"),
    ("stat --on-cpu 8000 true", "8000"),
    ("stat --pin 8000 true", "8000"),
    ("stat --rerun -p 1", "needs a command"),
    ("stat --env A=b true", "needs --stable"),
    ("stat --top 3 true", "needs --by"),
    ("stat --by function -p 1", "cannot go with -p"),
    ("stat --stable --source pmu true", "needs the translator"),
    ("stat -o '' true", "empty"),
    ("plan", "-e"),
    ("plan -e cycels", "cycles"),
    ("list one two", "unexpected argument 'two'"),
])
def test_usage_errors_name_their_cause(line, message):
    done = run(*shlex.split(line), status=2)
    assert message in done.stderr
    assert done.stdout == ""


@pytest.mark.parametrize("option", ["--cpu=0", "--cpu 0", "-C 0", "-C0"])
def test_cpu_is_refused_with_its_two_meanings(option):
    message = run("stat", *option.split(), "touch", "ran", status=2).stderr
    assert "--on-cpu" in message and "--whole-cpu" in message
    assert not Path("ran").exists()
