"""Small git repositories whose one program does as much work as a file says."""

import os
from pathlib import Path

import pytest
from conftest import program, run

# A stand-in for a compiler: the program is ready, and its arguments are what the versions change.
BUILD_APP = 'printf "#!/bin/sh\\nexec %s %s\\n" "$SPANS" "$(cat work)" >app && chmod +x app'


def git(*arguments, cwd="."):
    return run("git", "-c", "protocol.file.allow=always", *arguments, cwd=cwd).stdout.strip()


def commit(files, cwd="."):
    for name, text in files.items():
        Path(cwd, name).parent.mkdir(parents=True, exist_ok=True)
        Path(cwd, name).write_text(text)
    git("add", "-A", cwd=cwd)
    git("commit", "--allow-empty", "-m", "Change", cwd=cwd)
    return git("rev-parse", "HEAD", cwd=cwd)


def snapshot(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ctime_ns)
            for path in [folder, *folder.rglob("*")]}


@pytest.fixture(autouse=True)
def project(in_own_folder, tmp_path, monkeypatch):
    """On the branch "change", at the same commit as "main". No test may leave temporary files."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "GITHUB_"))]:
        monkeypatch.delenv(name)
    (tmp_path / "config").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    (tmp_path / "t m p").mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "t m p"))
    monkeypatch.setenv("SPANS", str(program("spans")))
    git("init", "-b", "main", "my project")
    monkeypatch.chdir("my project")
    commit({"work": "a=1000", ".gitignore": "app\n*.ignored\n"})
    git("checkout", "-b", "change")
    yield Path.cwd()
    assert list((tmp_path / "t m p").iterdir()) == []
