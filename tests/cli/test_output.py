"""Where results go, and that none is lost."""

import json
import os
import socket
import subprocess
from pathlib import Path

import pytest
from command import run

STAT = ("stat", "-e", "task-clock", "--json")


def is_result(text):
    return json.loads(text)["readings"][0]["event"] == "task-clock"


@pytest.mark.parametrize("path", ["absent/result", ".", "/dev/fd/9"])
def test_a_bad_path_is_found_before_the_command_runs(path):
    assert f"cannot write {path}" in run(*STAT, "-o", path, "touch", "ran", status=2).stderr
    assert os.listdir() == []


def test_the_old_file_stands_until_the_new_one_is_whole():
    Path("result").write_text("old")
    Path("result").chmod(0o640)
    assert run(*STAT, "-o", "result", "cat", "result").stdout == "old"
    assert is_result(Path("result").read_text())
    assert Path("result").stat().st_mode & 0o777 == 0o640
    assert os.listdir() == ["result"]


def test_a_usage_error_leaves_the_file_alone():
    Path("result").write_text("old")
    run("stat", "-o", "result", "-e", "nonsense", "true", status=2)
    assert Path("result").read_text() == "old"


def test_a_failed_write_keeps_the_old_file_and_shows_the_result():
    Path("result").write_text("old")
    no_room = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"]
    message, text = run(*STAT, "-oresult", "true", prefix=no_room, status=125).stderr.split("\n", 1)
    assert "cannot write result" in message and is_result(text)
    assert Path("result").read_text() == "old"
    assert os.listdir() == ["result"]


def test_a_full_disk_is_an_error():
    assert "No space" in run(*STAT, "-o", "/dev/full", "true", status=125).stderr
    with open("/dev/full", "w") as full:
        assert "No space" in run("list", "task", stdout=full, status=125).stderr


def test_a_link_is_followed():
    Path("link").symlink_to("target")
    run(*STAT, "-o", "link", "true")
    assert Path("link").is_symlink() and is_result(Path("target").read_text())


def test_a_named_pipe_is_written_in_place():
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        run(*STAT, "-o", "pipe", "true")
        assert is_result(reader.stdout.read())


@pytest.mark.parametrize("path", ["-", "/dev/stdout", "/dev/fd/1", "log"])
def test_standard_output_keeps_what_the_command_wrote(path):
    with open("log", "w") as log:
        run(*STAT, "-o", path, "echo", "first", stdout=log)
    first, rest = Path("log").read_text().split("\n", 1)
    assert first == "first" and is_result(rest)


def test_names_expand():
    run(*STAT, "-o", "%h.json", "true")
    assert os.listdir() == [f"{socket.gethostname()}.json"]


def test_a_reader_that_has_seen_enough_is_no_error():
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    assert run("list", "task", stdout=writing_end).stderr == ""
    os.close(writing_end)
