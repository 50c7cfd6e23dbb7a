"""stat --stable: one count, whatever the caller and the host."""

import platform
import shutil
import sys
from pathlib import Path

import pytest
from conftest import BUILD, STEADYCOUNT, instructions, program, run, stat

SUBJECT = program("subject")
x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="emulates x86-64 CPUs")


def count(*command, **options):
    return instructions(stat("--stable", "--", *command, **options))


def output(*arguments, prefix=(STEADYCOUNT,), **options):
    return run(*prefix, "stat", "--stable", *arguments, **options).stdout


def test_the_callers_environment_and_folder_change_nothing():
    deep = Path("a" * 99, "b" * 50)
    deep.mkdir(parents=True)
    callers = [
        {"env": {}}, {"env": {}, "cwd": deep},
        {"env": {f"V{i}": "x" * i for i in range(99)}},
        {"env": {"LC_ALL": "de_DE", "TZ": "CET", "GLIBC_TUNABLES": "glibc.malloc.perturb=1"}},
        *({"env": {"HOME": "/" + "h" * n, "PATH": "/bin" + ":/x" * n}} for n in (1, 6, 29, 1500)),
    ]
    for command in [SUBJECT, "strings"], ["/usr/bin/sort", __file__]:
        assert len({count(*command, **caller) for caller in callers}) == 1
    assert len({output(SUBJECT, "addresses", **caller) for caller in callers}) == 1


def test_what_chooses_code_is_kept_and_recorded():
    kept = dict.fromkeys(["PATH", "HOME", "LD_LIBRARY_PATH", "PYTHONPATH", "VIRTUAL_ENV"], "/kept")
    kept["LD_PRELOAD"] = "libm.so.6"
    caller = {**kept, "DROPPED": "1", "TOKEN": "secret", "PYTHONHASHSEED": "9"}
    command = "--env", "A=b=c", "--env", "TOKEN", "--env", "TZ=CET", "--env=UNSET", "/usr/bin/env"
    seen = dict(line.split("=", 1) for line in output(*command, env=caller).splitlines())
    wanted = {**kept, "A": "b=c", "TOKEN": "secret", "TZ": "CET", "PYTHONHASHSEED": "0"}
    assert wanted.items() <= seen.items() and not {"DROPPED", "UNSET"} & set(seen)
    record = stat("--stable", *command, env=caller)["stable"]
    assert record["environment"] == {**seen, "TOKEN": None}


@pytest.mark.parametrize("command", [
    [sys.executable, "-c", "import helper; print({str(n) for n in range(999)})"],
    ["perl", "-e", "%h = map { $_, 1 } 1..999; print keys %h"],
])
def test_interpreters_repeat(command):
    Path("helper.py").write_text("value = 1\n")
    assert len({output(*command) for _ in range(2)}) == 1
    counts = [count(*command) for _ in range(3)]
    assert max(counts) - min(counts) < min(counts) / 10000


def test_random_bytes_stay_random_unless_seeded():
    def bytes_with(*options):
        return output(*options, SUBJECT, "randomness").split()[0]

    assert bytes_with() != bytes_with()
    assert bytes_with("--seed", "1") == bytes_with("--seed", "1") != bytes_with("--seed", "0")
    record = stat("--stable", "--seed", "7", SUBJECT, "randomness")["stable"]
    assert record["seed"] == 7 and "randomness" in record["fixed"] and record["varies"] == []


@pytest.mark.parametrize("mode", ["threads", "clocks", "randomness"])
def test_what_can_vary_is_recorded(mode):
    assert mode in stat("--stable", SUBJECT, mode)["stable"]["varies"]
    assert mode not in stat("--stable", SUBJECT, "work")["stable"]["varies"]


def test_addresses_are_fixed_where_personality_is_forbidden():
    prefix = program("no_personality"), STEADYCOUNT
    run(prefix[0], "setarch", "-R", "true", status=1)
    assert len({output(SUBJECT, "addresses", prefix=prefix) for _ in range(3)}) == 1
    assert count(SUBJECT, "strings", prefix=prefix) == count(SUBJECT, "strings")


def emulated(model):
    """A copy of steadycount all of whose programs run on an emulated CPU."""
    tree = Path(model).absolute()
    shutil.copytree(BUILD / "libexec", tree / "libexec")
    launcher = tree / "libexec" / "steadycount" / "launcher"
    qemu = [shutil.which("qemu-x86_64"), "-cpu", model]
    launcher.rename(launcher.with_name("real"))
    launcher.write_text(f'#!/bin/sh\nexec {" ".join(qemu)} {launcher.with_name("real")} "$@"\n')
    launcher.chmod(0o755)
    return [*qemu, tree / "libexec" / "steadycount-analysis"]
