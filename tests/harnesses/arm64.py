"""The three harnesses, cross-built and gated in one boot of the lab. This is lab/harnesses."""

import json
import shutil
from pathlib import Path

import pytest
import test_google_benchmark
import test_rust
from conftest import costs, failures, is_loop_of, run
from installed import SOURCE

LAB = SOURCE / "tests" / "lab" / "run"
PROGRAMS = Path(__file__).parent / "programs"
CHECKS = {
    "spans": "--update -- ./spans",
    "google": "--update -- ./google",
    "slower google": "--env SLOW=1 -- ./google --benchmark_filter=changing",
    "rust": "--update --env CARGO_PKG_NAME=user -- ./rust --bench",
}


def build(folder):
    files = Path(run(LAB, "--unpack", "libbenchmark-dev", "libstd-rust-dev").stdout.strip(), "usr")
    # The library itself comes from the guest's root, under a name that has its version.
    [library] = (word for word in run("dpkg-query", "-Wf${Depends}", "libbenchmark-dev")
                 .stdout.split() if word.startswith("libbenchmark"))
    libraries = Path(run(LAB, "--unpack", library).stdout.strip(), "usr/lib/aarch64-linux-gnu")
    run("aarch64-linux-gnu-gcc", "-O2", f"-I{SOURCE}/include", PROGRAMS / "spans.c", "-o", "spans",
        cwd=folder)
    run("aarch64-linux-gnu-g++", "-O2", f"-I{files}/include", PROGRAMS / "suite.cc", "-o", "google",
        min(libraries.glob("libbenchmark.so.*")), "-pthread", cwd=folder)
    rustc = ["/usr/bin/rustc", "-O", "--edition=2021", "--target=aarch64-unknown-linux-gnu",
             f"--sysroot={files}", "-Clinker=aarch64-linux-gnu-gcc"]
    run(*rustc, "--crate-type=lib", "--crate-name=criterion", SOURCE / "rust/src/lib.rs",
        cwd=folder)
    (folder / "benches").mkdir()
    shutil.copy(PROGRAMS / "suite.rs", folder / "benches")
    run(*rustc, "--extern=criterion=libcriterion.rlib", "benches/suite.rs", "-o", "rust",
        cwd=folder)
    return library


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("arm64")
    script = "".join(
        f"steadycount check --baseline perf.json --runs 1 --json -o result {arguments} >&2\n"
        "tr -d '\\n' <result; echo; rm result\n" for arguments in CHECKS.values())
    done = run(LAB, "--package", build(folder), "--with", folder, "--", "sh", "-c", script,
               cwd=folder)
    return dict(zip(CHECKS, map(json.loads, done.stdout.splitlines())))


@pytest.mark.parametrize("harness, nops", [
    ("spans", {"outer": 4300, "inner": 1000}), ("google", test_google_benchmark.NOPS),
    ("rust", test_rust.NOPS),
])
def test_each_benchmark_costs_its_no_ops(results, harness, nops):
    found = costs(results[harness])
    assert all(is_loop_of(found[name], count) for name, count in nops.items()), found
    assert costs(results[harness], "model-cycles").keys() == found.keys()


def test_a_slowdown_is_named(results):
    result = results["slower google"]
    assert failures(result) == ["changing"]
    assert "planted" in [each["name"] for each in result["benchmarks"][0]["culprits"]]
