"""The installed tree, after it has been moved."""

import gzip
import json
import math
import os
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from installed import BUILD, SOURCE, environment, install

NOBODY = 65534


@pytest.fixture(scope="module")
def prefix():
    # Not pytest's own folder, which other users cannot enter.
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield install(Path(folder))


@pytest.fixture
def shell(prefix):
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o777)

        def run(script, status=0, **options):
            done = subprocess.run(
                ["bash", "-ec", script], cwd=folder, capture_output=True, text=True, timeout=200,
                env={**environment(prefix), "SOURCE": str(SOURCE)}, umask=0o022, **options)
            assert done.returncode == status, done.stdout + done.stderr
            return done.stdout + done.stderr

        run.folder = Path(folder)
        yield run


def test_the_main_job_as_an_ordinary_user_with_perf_forbidden(shell):
    user = {"user": NOBODY, "group": NOBODY, "extra_groups": []} if os.geteuid() == 0 else {}
    shutil.copy(BUILD / "test-bin/cli_forbid_perf", shell.folder / "forbid")
    shutil.copy(BUILD / "test-bin/cli_countdown", shell.folder / "countdown")
    shell('cc -O2 "$SOURCE/examples/region.c" -o region $(pkg-config --cflags --libs steadycount)')

    table = shell("seq 50000 >FILE; ./forbid steadycount stat -- gzip -k FILE", **user)
    assert re.search(r"\d,\d{3},\d{3} +instructions +translator +counted", table)
    original = (shell.folder / "FILE").read_bytes()
    assert gzip.decompress((shell.folder / "FILE.gz").read_bytes()) == original

    document = json.loads(shell("./forbid steadycount stat --json ./countdown", **user))
    assert document["readings"][0]["value"] == 1 + 2 * 50_000 + 3

    # glibc's own work moves by a few instructions with the random addresses of each process.
    lines = shell("for run in 1 2 3; do ./forbid ./region; done", **user)
    counts = list(map(int, re.findall(r"(\d+) instructions, counted by the translator", lines)))
    assert len(counts) == 3 and 1000 * math.log2(1000) < min(counts) > 0.99 * max(counts)

    refusal = shell("./forbid steadycount stat -e cycles -- true", status=125, **user)
    assert re.search(r"cycles +.*missing: (seccomp|no-pmu)", refusal) and "Remedy:" in refusal


def test_cmake_package_with_shared_and_static_libraries(shell):
    shell('cmake -S "$SOURCE/tests/install/consumer" -B . && cmake --build . && ctest -V')
    assert "libsteadycount" in shell("ldd with-steadycount-test")
    assert "libsteadycount" not in shell("ldd with-steadycount-test-static")


def test_pkg_config_names_all_that_a_static_link_needs(shell):
    shell(r"""cc -DWITH_PROFILES "$SOURCE/tests/install/consumer/main.c" -o main \
        $(pkg-config --static --cflags --libs steadycount-test |
          sed -E 's/-l(steadycount[a-z-]*)/-l:lib\1.a/g')
        ./main""")
    assert "libsteadycount" not in shell("ldd main")


def test_a_link_to_the_command_works(shell, prefix):
    shell(f"ln -s {prefix}/bin/steadycount link; PATH=/usr/bin ./link stat --by function true")


@pytest.mark.parametrize("library", ["libsteadycount", "libsteadycount-test"])
def test_only_the_public_names_are_exported(shell, prefix, library):
    shared = next(prefix.rglob(f"{library}.so"))
    exported = shell(f"nm -D --defined-only -j {shared} | grep -v ^STEADYCOUNT_").split()
    assert all(re.fullmatch(r"steady_\w+@@STEADYCOUNT_[\d.]+", name) for name in exported)
    headers = "".join(path.read_text() for path in (prefix / "include").rglob("*.h"))
    names = {name.split("@")[0] for name in exported}
    assert names and names <= set(re.findall(r"steady_\w+", headers))
    archived = shell(f"nm -g --defined-only -j {shared.with_suffix('.a')}").split()
    assert all(name.startswith("steady_") for name in archived) and names <= set(archived)


def test_counting_needs_few_libraries(shell, prefix):
    needed = re.findall(r"NEEDED +([a-zA-Z]+)",
                        shell(f"objdump -p {next(prefix.rglob('libsteadycount.so'))}"))
    assert "libc" in needed and set(needed) <= {"libc", "libm", "ld", "libZydis"}


def test_each_header_stands_alone_in_c_and_cpp(shell, prefix):
    headers = " ".join(map(str, (prefix / "include").rglob("*.h")))
    flags = "-Wall -Wextra -Werror -fsyntax-only $(pkg-config --cflags steadycount)"
    shell(f"cc -std=c11 {flags} {headers}; c++ -std=c++11 {flags} -x c++ {headers}")


def test_manuals_and_completion_are_installed(prefix):
    names = {path.name for path in (prefix / "share").rglob("*")}
    assert {"steadycount.1", "steadycount-check.1", "_steadycount", "stat.md"} <= names
    assert (prefix / "share/bash-completion/completions/steadycount").is_file()
