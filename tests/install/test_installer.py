"""tools/install-packages, with stand-ins for the system's programs."""

import shutil
import subprocess

import pytest
from installed import SOURCE

TOOLS = "awk cat dirname env grep paste sed sort tr".split()
STAND_INS = {
    "id": "echo 0",
    "dpkg-query": "echo 'installed have,virtual (= 1), other'; echo 'config-files removed,'",
    "apt-cache": r"printf '%s:\n  Candidate: %s\n' removed 1 new 2 old '(none)'",
    "apt-get": 'echo "apt-get $*" >>log',
    "sudo": 'echo "sudo $1" >>log; [ "$1" = -n ] || exec "$@"',
}


@pytest.fixture
def install(tmp_path):
    def run(packages, **changes):
        """Returns what the installer said, and what it ran."""
        (tmp_path / "packages/group").mkdir(parents=True)
        (tmp_path / "packages/group/list.txt").write_text(packages)
        (tmp_path / "log").touch()
        for name in TOOLS:
            (tmp_path / name).symlink_to(shutil.which(name))
        for name, script in {**STAND_INS, **changes}.items():
            if script:
                (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
                (tmp_path / name).chmod(0o755)
        said = subprocess.check_output(
            [shutil.copy(SOURCE / "tools/install-packages", tmp_path), "group"], text=True,
            cwd=tmp_path, env={"PATH": str(tmp_path)}, stdin=subprocess.DEVNULL)
        return said, (tmp_path / "log").read_text()

    return run


def test_nothing_happens_when_all_is_there(install):
    assert install("have\r\n\n virtual # provided\n", id="echo 1000") == ("", "")


def test_only_what_is_missing_and_offered_is_installed(install):
    said, ran = install("have\nnew\nold\nremoved\n")
    assert "Installing: new removed\n" in said and "does not offer: old\n" in said
    assert ran.endswith("--no-install-recommends new removed\n") and "sudo" not in ran


def test_one_of_several_names_is_enough(install):
    said, ran = install("new|have\nold|new|removed\n")
    assert ran.endswith("--no-install-recommends new\n") and "does not offer" not in said


def test_an_ordinary_user_goes_through_sudo(install):
    said, ran = install("new\n", id="echo 1000")
    assert "with sudo" in said and "sudo env" in ran and " install " in ran


def test_without_sudo_it_gives_the_command(install):
    said, ran = install("new\n", id="echo 1000", sudo=None)
    assert "apt-get install new\n" in said and ran == ""


def test_elsewhere_it_names_the_packages(install):
    said, ran = install("have\nnew\n", **{"apt-get": None})
    assert "have new\n" in said and ran == ""
