"""The Rust crate, as a project that has a Criterion suite uses it."""

import os
import shutil
from pathlib import Path

import pytest
from conftest import check, costs, failures, is_loop_of, run
from installed import SOURCE

NOPS = {
    "plain": 1000, "plain #2": 100, "it's warm": 500, "input/7": 2000, "group/4": 3000,
    "group/batched": 300, "group/by reference": 400, "heap litter": 100,
    'each/"a"': 200, 'each/"b"': 200, "sole": 600,
}
MANIFEST = """
[package]
name = "user"
version = "1.0.0"
edition = "2021"

[dev-dependencies]
criterion = {{ package = "steadycount", {source}, features = ["html_reports"] }}

[[bench]]
name = "suite"
harness = false
"""
BENCH = ("cargo", "bench", "--offline")


def write_project(folder, source):
    (folder / "benches").mkdir(parents=True)
    (folder / "src").mkdir()
    (folder / "src" / "lib.rs").touch()
    shutil.copy(Path(__file__).parent / "programs" / "suite.rs", folder / "benches")
    (folder / "Cargo.toml").write_text(MANIFEST.format(source=source))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a user's project")
    write_project(folder, f'path = "{SOURCE / "rust"}"')
    return folder


@pytest.fixture
def project(written, monkeypatch):
    """Cargo runs a benchmark in its package's folder, wherever the user is."""
    monkeypatch.chdir(written / "src")
    monkeypatch.delenv("CARGO_TARGET_DIR", raising=False)
    Path("perf.json").unlink(missing_ok=True)


@pytest.fixture
def repository(tmp_path_factory, monkeypatch):
    """The crate where a clone has it, for cargo to fetch. That asks no registry."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(SOURCE / "rust", folder / "rust", ignore=shutil.ignore_patterns("target"))
    for words in "init", "add .", "-c user.name=Me -c user.email=me@example.org commit -m All":
        run("git", *words.split(), cwd=folder)
    monkeypatch.setenv("CARGO_HOME", str(tmp_path_factory.mktemp("cargo")))
    return f'git = "{folder.as_uri()}"'


def assert_costs_are_right(result):
    found = costs(result)
    assert found.keys() == {*NOPS, "heap use"}
    assert all(is_loop_of(found[name], nops) for name, nops in NOPS.items()), found


def test_each_benchmark_costs_one_warm_iteration_without_its_setup(project):
    assert_costs_are_right(check("--update", "--", *BENCH))


def test_a_filter_chooses_benchmarks_and_moves_no_figure(project):
    recorded = costs(check("--update", "--", *BENCH))
    options = ["--bench", "suite", "--", "--sample-size", "10", "it's|^group/b.*d$|use"]
    chosen = costs(check("--", *BENCH, *options))
    names = "it's warm", "group/batched", "heap use"
    assert chosen == pytest.approx({name: recorded[name] for name in names}, rel=0.001)


def test_a_slowdown_is_named_and_the_build_has_the_users_variables(project, tmp_path):
    check("--update", "--", *BENCH)
    variables = {**os.environ, "SLOW": "1", "CARGO_TARGET_DIR": str(tmp_path)}
    result = check("--", *BENCH, env=variables, status=1)
    assert failures(result) == ["input/7"]
    assert "suite::planted" in [each["name"] for each in result["benchmarks"][0]["culprits"]]


def test_no_verdict_if_cargo_or_a_benchmark_fails(project):
    for wrong in ["--bench", "absent"], ["--bench", "suite", "--", "[a]"]:
        result = check("--update", "--", *BENCH, *wrong, status=125)
        assert result["error"]["cause"] == "command-failed"


def test_the_total_of_a_suite_is_refused(project):
    run(*BENCH, "--bench", "suite", "--no-run")
    program = next(path for path in Path("../target/release/deps").glob("suite-*")
                   if not path.suffix).resolve()
    result = check("--name", "all", "--update", "--env", "CARGO_PKG_NAME=user", "--",
                   "env", "-C", "..", program, "--bench", "input", status=125)
    assert result["error"]["cause"] == "whole-suite"


def test_natively_it_times_lists_or_tests(project):
    name, time, unit, rate, rate_unit = run(
        *BENCH, "--bench", "suite", "--", "--exact", "group/4").stdout.split()
    assert (name, unit, rate_unit) == ("group/4", "ns", "MB/s")
    assert float(rate) == pytest.approx(4000 / float(time), rel=0.05, abs=0.01)
    listed = run(*BENCH, "--bench", "suite", "--", "--list", "input").stdout
    assert listed == "input/7: benchmark\n"
    tested = run("cargo", "test", "--offline", "--release", "--bench", "suite").stdout
    assert [line.split()[-1] for line in tested.splitlines()] == ["ok"] * (len(NOPS) + 1)


def test_the_guides_benchmark_builds_and_runs(tmp_path, repository):
    write_project(tmp_path, repository)
    guide = (SOURCE / "docs" / "rust.md").read_text()
    Path("benches/suite.rs").write_text(guide.split("```rust\n")[1].split("```")[0])
    assert run("cargo", "test", "--bench", "suite").stdout.split() == ["sort", "ok"]


def test_the_crates_own_tests_pass(tmp_path):
    shutil.copytree(SOURCE / "rust", "crate", ignore=shutil.ignore_patterns("target", "*.lock"))
    run("cargo", "test", "--offline", cwd="crate")


@pytest.mark.skipif(not Path("/usr/bin/cargo").exists(), reason="needs the system's cargo")
def test_it_works_with_the_distributions_compiler(tmp_path, repository):
    write_project(tmp_path, repository)
    variables = {**os.environ, "PATH": f"{Path(shutil.which('steadycount')).parent}:/usr/bin:/bin"}
    assert_costs_are_right(check("--update", "--", "cargo", "bench", env=variables))
