"""The steps of the GitHub Action and of the GitLab job, run as their runners would run them."""

import os
import re
from pathlib import Path

import pytest
import yaml
from conftest import ROOT, STEADYCOUNT, run
from repositories import BUILD_APP, commit, git, project  # noqa: F401

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
PATH = f"{STEADYCOUNT.parent}:{os.environ['PATH']}"


@pytest.fixture(autouse=True)
def history(project):  # noqa: F811
    """The branch adds 400 instructions, and since it began, main has moved on."""
    commit({"work": "a=1200"})
    git("checkout", "main")
    commit({"other": ""})
    git("checkout", "--detach")
    git("merge", "change")
    git("update-ref", "refs/pull/1/merge", "HEAD")


def check_out(ref):
    """One commit and no branch, as runners fetch it."""
    origin = Path.cwd()
    git("init", "../runner")
    os.chdir("../runner")
    git("remote", "add", "origin", origin.as_uri())
    git("fetch", "--depth=1", "origin", ref)
    git("checkout", "FETCH_HEAD")


def run_action(ref, event, status, path=PATH, **inputs):
    check_out(ref)
    temporary = Path.cwd().parent
    values = {f"inputs.{name}": inputs.get(name, each.get("default", ""))
              for name, each in ACTION["inputs"].items()}
    values |= {"github.event.repository.default_branch": "main", **event}
    runner = {
        **os.environ, "GITHUB_ACTION_PATH": str(ROOT), "RUNNER_TEMP": str(temporary),
        "GITHUB_PATH": str(temporary / "path"), "GITHUB_STEP_SUMMARY": str(temporary / "summary"),
        "GITHUB_REF": ref, "GITHUB_SHA": git("rev-parse", "HEAD"), "PATH": path}

    def expand(text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: values.get(found[1], ""), text)

    (temporary / "summary").write_text("Earlier.\n")
    for step in ACTION["runs"]["steps"]:
        assert step["shell"] == "bash" and "${{" not in step["run"]
        variables = {name: expand(text) for name, text in step.get("env", {}).items()}
        run("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"],
            env=runner | variables, cwd=expand(step.get("working-directory", ".")),
            status=status if step is ACTION["runs"]["steps"][-1] else 0, timeout=1800)
        runner["PATH"] = ":".join([*(temporary / "path").read_text().splitlines(), path])
    return (temporary / "summary").read_text()


@pytest.mark.parametrize("ref", ["refs/pull/1/merge", "refs/heads/change"])
def test_the_action_fails_a_slower_change_and_names_the_cause(ref):
    summary = run_action(ref, {"github.event.before": "0" * 40}, 1, command="./app 'a b'\n",
                         build=BUILD_APP, options="-e instructions")
    assert summary.startswith("Earlier.\n") and "+400" in summary and "`planted`" in summary


def test_a_push_to_the_default_branch_is_compared_with_what_was_there():
    before = git("rev-parse", "main^")
    summary = run_action("refs/heads/main", {"github.event.before": before}, 0, command="true",
                         name="it's $(whole)")
    assert before[:12] in summary and "it's $(whole)" in summary


def test_the_action_needs_a_command():
    assert run_action("refs/heads/main", {}, 2) == "Earlier.\n"


@pytest.mark.skipif("STEADYCOUNT_TEST_ACTION" not in os.environ,
                    reason="it builds all of steadycount: set STEADYCOUNT_TEST_ACTION=1")
def test_the_action_installs_steadycount(tmp_path):
    assert "+400" in run_action("refs/pull/1/merge", {}, 1, path="/usr/bin:/bin", command="./app",
                                build=BUILD_APP)
    assert (tmp_path / "steadycount/bin/steadycount").exists()


def test_the_gitlab_job_in_the_guide(tmp_path):
    snippets = re.findall(r"```yaml[^\n]*\n(.*?)```", (ROOT / "docs/gates.md").read_text(), re.S)
    job = yaml.safe_load(next(text for text in snippets if "CI_MERGE" in text))["steadycount"]
    commit({"Makefile": f"all:\n\t{BUILD_APP.replace('$', '$$')}; mv app bench\n"})
    base = git("rev-parse", "HEAD")
    git("update-ref", "refs/merge-requests/1/head", commit({"work": "a=1400"}))
    check_out("refs/merge-requests/1/head")
    variables = {**os.environ, "PATH": PATH, "CI_MERGE_REQUEST_DIFF_BASE_SHA": base}
    said = run("bash", "-ec", "\n".join(job["script"]), env=variables, status=1).stderr
    assert "+400" in said and all(Path(path).exists() for path in job["artifacts"]["paths"])
