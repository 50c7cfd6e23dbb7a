"""stat --stable: one count, whatever the caller and the host."""

import json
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


@pytest.mark.skipif(not shutil.which("go"), reason="needs go")
def test_a_go_program_waits_for_its_collector():
    Path("shows.go").write_text(
        'package main\nimport "os"\nfunc main() { os.Stdout.WriteString(os.Getenv("GODEBUG")) }\n')
    run("go", "build", "-ldflags=-s -w -buildid=", "shows.go")
    assert output("./shows") == output("--", "sh", "-c", "./shows") == "gcstoptheworld=1"
    assert output("--env", "GODEBUG=mine=1", "./shows") == "mine=1"
    assert output("--real-timing", "./shows") == ""
    assert "GODEBUG" not in output("/usr/bin/env")


@pytest.mark.skipif(not shutil.which("node"), reason="needs node")
def test_nodes_hash_seed_is_fixed_but_not_its_random_numbers():
    command = "--", "node", "-p", "Math.random()"
    assert output(*command) != output(*command)
    counts = [count(*command[1:]) for _ in range(3)]
    assert max(counts) - min(counts) < min(counts) / 2000


def test_random_bytes_stay_random_unless_seeded():
    def bytes_with(*options):
        return output(*options, SUBJECT, "randomness").split()[0]

    assert bytes_with() != bytes_with()
    assert bytes_with("--seed", "1") == bytes_with("--seed", "1") != bytes_with("--seed", "0")
    record = stat("--stable", "--seed", "7", SUBJECT, "randomness")["stable"]
    assert record["seed"] == 7 and "randomness" in record["fixed"] and record["varies"] == []


@pytest.mark.parametrize("call", ["readv(fd, [data])", "preadv(fd, [data], 0)",
                                  "pread(fd, 16, 0); data += got"])
def test_a_seed_fixes_each_way_of_reading_the_device(call):
    command = "--", sys.executable, "-Sc", (
        "import os; fd = os.open('/dev/urandom', os.O_RDONLY); data = bytearray(16); "
        f"got = os.{call}; print(data.hex())")
    assert output("--seed", "1", *command) == output("--seed", "1", *command) != output(*command)


@pytest.mark.parametrize("mode", ["threads", "clocks", "randomness"])
def test_what_can_vary_is_recorded(mode):
    assert mode in stat("--stable", "--real-timing", SUBJECT, mode)["stable"]["varies"]
    assert mode not in stat("--stable", "--real-timing", SUBJECT, "work")["stable"]["varies"]


def test_mallocs_own_random_key_is_not_said_to_vary():
    assert stat("--stable", SUBJECT, "addresses")["stable"]["varies"] == []


def test_addresses_are_fixed_where_personality_is_forbidden():
    prefix = program("no_personality"), STEADYCOUNT
    run(prefix[0], "setarch", "-R", "true", status=1)
    assert len({output(SUBJECT, "addresses", prefix=prefix) for _ in range(3)}) == 1
    assert count(SUBJECT, "strings", prefix=prefix) == count(SUBJECT, "strings")


def test_addresses_are_the_same_where_the_kernels_are_not_random():
    """Google Benchmark asks for that, from 1.9.3 on, and so does a debugger."""
    if run("setarch", "-R", "true", status=None).returncode:
        pytest.skip("personality() is forbidden here")
    prefix = "setarch", "-R", STEADYCOUNT
    assert output(SUBJECT, "addresses", prefix=prefix) == output(SUBJECT, "addresses")


def emulated(model):
    """A copy of steadycount whose launcher, like itself, runs on an emulated CPU."""
    libexec = Path(model, "libexec").absolute()
    launcher = libexec / "steadycount" / "launcher"
    launcher.parent.mkdir(parents=True)
    shutil.copy(BUILD / "libexec" / "steadycount-analysis", libexec)
    qemu = [shutil.which("qemu-x86_64"), "-cpu", model]
    real = BUILD / "libexec" / "steadycount" / "launcher"
    Path("wrapper.c").write_text(
        "#include <unistd.h>\nint main(int argc, char **argv) {\n"
        f'char *all[99] = {{ "{qemu[0]}", "-cpu", "{model}", "-0", argv[0], "{real}" }};\n'
        "for (int i = 1; i < argc; i++) all[5 + i] = argv[i];\nreturn execv(all[0], all); }\n"
    )
    run("cc", "wrapper.c", "-o", launcher)
    return [*qemu, libexec / "steadycount-analysis"]


def on(prefix, *arguments):
    """Return what the command printed, and the result. QEMU's warnings share standard error."""
    printed = run(*prefix, "stat", "--json", "-o", "out.json", *arguments).stdout
    return printed, json.loads(Path("out.json").read_text())


@x86_only
def test_every_host_of_a_level_shows_one_cpu_and_gives_one_count():
    hosts = [emulated("Haswell"), emulated("EPYC")]
    assert len({on(host, "--source=translator", SUBJECT, "cpu")[0] for host in hosts}) == 2
    if stat("--stable", "true")["stable"]["cpu_profile"] == "x86-64-v3":
        hosts.append([STEADYCOUNT])
    (shown,) = {on(host, "--stable", SUBJECT, "cpu")[0] for host in hosts}
    assert "xcr0=7\navx2=1 avx512=0" in shown
    assert len({instructions(on(host, "--stable", SUBJECT, "strings")[1]) for host in hosts}) == 1


@x86_only
def test_an_older_host_gets_a_lower_profile_and_records_it():
    shown, result = on(emulated("Nehalem"), "--stable", SUBJECT, "cpu")
    assert "avx2=0" in shown and result["stable"]["cpu_profile"] == "x86-64-v2"
