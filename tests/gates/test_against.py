"""steadycount check --against. The program's span "a=N" takes 2 N instructions, and a few more."""

import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, run
from repositories import BUILD_APP, commit, git, project, snapshot  # noqa: F401


def check(*options, against="main", build=BUILD_APP, command=("./app",), status=0, **more):
    return run(STEADYCOUNT, "check", "--against", against, "--build", build, "-einstructions",
               *options, "--", *command, status=status, **more).stderr


def rises(*options, status=1, **more):
    result = json.loads(check("--json", *options, status=status, **more))
    return {each["name"]: each["outcome"] if each["outcome"] in ("new", "not-run")
            else each["events"][0]["after"] - each["events"][0]["before"]
            for each in result["benchmarks"]}


def test_uncommitted_work_is_compared_with_the_merge_base_and_nothing_is_touched():
    git("checkout", "main")
    commit({"work": "a=9000"})
    git("checkout", "change")
    Path("work").write_text("a=1500")
    Path(".git/hooks/post-checkout").write_text(f"#!/bin/sh\ntouch '{Path.cwd()}/hook'\n")
    Path(".git/hooks/post-checkout").chmod(0o755)
    before = snapshot(Path.cwd())
    result = json.loads(check("--json", status=1))
    assert snapshot(Path.cwd()) == before
    event = result["benchmarks"][0]["events"][0]
    assert event["after"] - event["before"] == 1000
    assert result["culprits"][0]["name"] == "planted"
    assert result["against"] == {"revision": "main", "commit": git("rev-parse", "HEAD")}


def test_an_unchanged_command_counts_the_same_and_results_go_where_they_were_asked():
    check("--name", "app", "--limit", "0", "--json", "-o", "out.json", "--html", "out.html")
    event = json.loads(Path("out.json").read_text())["events"][0]
    assert event["before"] == event["after"] and Path("out.html").exists()


@pytest.mark.parametrize("old, expected", [
    ("a=1000 gone=5", {"a": 0, "b": "new", "gone": "not-run"}), ("", {"a": "new", "b": "new"})])
def test_a_new_benchmark_passes(old, expected):
    commit({"work": old})
    commit({"work": "a=1000 b=7"})
    assert rises(against="HEAD~", status=0) == expected


def test_which_files_are_copied(tmp_path):
    commit({"deleted": "", "[odd]\nname": "", "sub/kept": ""})
    git("tag", "v1")
    for name in "new", "x.ignored", "out/CMakeCache.txt", "out/app.o":
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    Path("deleted").unlink()
    Path("link").symlink_to("nowhere")
    check(against="HEAD", build=f"{{ ls -b; git describe --tags; }} >{tmp_path}/${{PWD##*/}};"
          f" mkdir -p ro/ro; chmod 500 ro; {BUILD_APP}")
    both = {"[odd]\\nname", "sub", "work", "v1"}
    assert set((tmp_path / "base").read_text().split()) == both | {"deleted"}
    assert set((tmp_path / "head").read_text().split()) == both | {"new", "link"}


def test_an_untracked_leftover_is_older_than_its_source():
    Path("built").touch()
    check(build=f"! [ built -nt work ] && {BUILD_APP}")


def test_from_a_subfolder_of_a_linked_worktree_in_a_hook(tmp_path, monkeypatch):
    commit({"sub/work": "a=100"})
    git("worktree", "add", tmp_path / "linked")
    (tmp_path / "linked/sub/work").write_text("a=300")
    monkeypatch.setenv("GIT_INDEX_FILE", str(Path.cwd() / ".git/worktrees/linked/index"))
    before = snapshot(Path.cwd())
    assert rises(against="change", build=f"git rm --cached work; {BUILD_APP}",
                 cwd=tmp_path / "linked/sub") == {"a": 400}
    assert snapshot(Path.cwd()) == before


def test_filters_apply_to_the_base():
    git("config", "filter.swap.clean", "tr 12 21")
    git("config", "filter.swap.smudge", "tr 12 21")
    commit({".gitattributes": "work filter=swap", "work": "a=1001"})
    assert rises(against="HEAD", status=0) == {"a": 0}


@pytest.mark.parametrize("against", ["main", "origin/main", "HEAD~2", "main~0", "commit"])
def test_a_shallow_clone_with_no_main_is_not_changed(against, tmp_path, monkeypatch):
    first = git("rev-parse", "HEAD")
    commit({})
    commit({"work": "a=1200"})
    git("checkout", "main")
    commit({"work": "a=9000"})
    git("clone", "--depth=1", "-b", "change", Path.cwd().as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    before = snapshot(Path.cwd())
    assert rises(against=first if against == "commit" else against) == {"a": 400}
    assert snapshot(Path.cwd()) == before


def test_a_shallow_clone_with_no_remote_says_so(tmp_path):
    commit({})
    git("clone", "--depth=1", Path.cwd().as_uri(), tmp_path / "clone")
    git("remote", "remove", "origin", cwd=tmp_path / "clone")
    assert "too shallow" in check(against="HEAD^", cwd=tmp_path / "clone", status=125)


def test_a_partial_clone_is_not_filled_in(tmp_path):
    commit({"work": "a=1200"})
    git("config", "uploadpack.allowFilter", "true")
    git("clone", "--filter=blob:none", Path.cwd().as_uri(), tmp_path / "clone")
    before = snapshot(tmp_path / "clone")
    assert rises(cwd=tmp_path / "clone") == {"a": 400}
    assert snapshot(tmp_path / "clone") == before


def test_each_version_has_its_own_submodule(tmp_path):
    git("init", tmp_path / "library")
    commit({"work": "a=100"}, tmp_path / "library")
    git("submodule", "add", tmp_path / "library", "lib")
    base, build = commit({}), f"[ ! -d lib ] || cp lib/work .; {BUILD_APP}"
    commit({"work": "a=200"}, "lib")
    commit({})
    Path("lib/work").write_text("a=400")
    before = snapshot(Path.cwd())
    assert rises(against=base, build=build) == {"a": 600}
    assert snapshot(Path.cwd()) == before
    git("rm", "-f", "lib")
    assert rises(against=base, build=build) == {"a": 1800}


def test_absolute_paths_lead_into_the_copies(tmp_path):
    commit({"work": "a=1200"})
    run("sh", "-c", BUILD_APP)
    Path("input.ignored").touch()
    (tmp_path / "alias").symlink_to(Path.cwd())
    before = snapshot(Path.cwd())
    assert rises(command=[tmp_path / "alias/app"],
                 build=f"cd '{Path.cwd()}' && {BUILD_APP}") == {"a": 400}
    assert rises(command=["app"],
                 env={**os.environ, "PATH": f"{Path.cwd()}:{os.environ['PATH']}"}) == {"a": 400}
    check("--name", "cat", command=["cat", Path.cwd() / "input.ignored"])
    assert snapshot(Path.cwd()) == before


def test_a_hidden_way_back_to_the_checkout_gives_no_verdict(tmp_path):
    Path("work").write_text("a=5000")
    (tmp_path / "link").symlink_to(Path.cwd() / "work")
    assert "read a changed file from the checkout" in check(
        "--name", "cat", command=["cat", tmp_path / "link"], status=125)


def test_both_versions_read_the_same_pipe():
    done = subprocess.run([STEADYCOUNT, "check", "--against", "main", "--name", "cat", "--", "cat"],
                          input="text\n", capture_output=True, text=True, timeout=200)
    assert (done.returncode, done.stdout) == (0, "text\n" * 2)


@pytest.mark.parametrize("test, side", [("-e", "the merge base"), ("! -e", "the working tree")])
def test_a_failure_names_its_side(test, side):
    Path("new").touch()
    said = check(build=f"echo the log; [ {test} new ]", status=125)
    assert f"the build of {side} failed" in said and said.count("the log") == 1
    said = check("--name", "x", command=["test", *test.split(), "new"], status=125)
    assert f"in {side}, the command failed" in said


def test_mistakes_are_usage_errors(tmp_path):
    assert 'no revision "nothing"' in check(against="nothing", status=2)
    assert 'no revision "main~9"' in check(against="main~9", status=2)
    assert "needs a git checkout" in check(cwd=tmp_path, status=2)
    assert "takes no --baseline" in check("--update", status=2)
    assert "a branch, a tag" in check(against="--all", status=2)


def wait_until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interruption_leaves_nothing(number, tmp_path):
    mark = tmp_path / "pid"
    process = subprocess.Popen(
        [STEADYCOUNT, "check", "--against", "main", "--build",
         f"sleep 100 & echo $! >{mark}; wait", "--", "true"],
        start_new_session=True, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_until(lambda: mark.exists() and mark.read_text())
    (os.kill if number == signal.SIGTERM else os.killpg)(process.pid, number)
    assert process.wait(100) == (-number if number == signal.SIGKILL else 125)
    if number == signal.SIGKILL:
        wait_until(lambda: not os.listdir(os.environ["TMPDIR"]))
    else:
        assert not Path("/proc", mark.read_text().strip()).exists()
