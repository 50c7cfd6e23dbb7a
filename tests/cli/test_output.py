"""Where results go, and that none is lost."""

import csv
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


def test_appended_results_are_whole_and_all_kept():
    Path("results").write_text('{"mine": 1}')
    runs = [subprocess.Popen(["steadycount", *STAT, "-o", "results", "--append", "true"])
            for _ in range(8)]
    assert [each.wait(timeout=60) for each in runs] == [0] * 8
    text, documents = Path("results").read_text(), []
    while text.strip():
        document, end = json.JSONDecoder().raw_decode(text.strip())
        documents.append(document.get("command"))
        text = text.strip()[end:]
    assert documents == [None] + ["stat"] * 8


@pytest.mark.parametrize("command", ["stat", "watch"])
def test_appended_csv_has_one_heading(command):
    for _ in range(2):
        run(command, "-e", "task-clock", "--csv", "-o", "rows", "--append", "true")
    events = [row["event"] for row in csv.DictReader(Path("rows").read_text().splitlines())]
    assert len(events) >= 2 and set(events) == {"task-clock"}


@pytest.mark.parametrize("before", ["notes", "notes\n", "notes\n\n"])
def test_an_appended_paragraph_follows_one_blank_line(before):
    Path("summary").write_text(before)
    run("list", "-o", "summary", "--append", "task-clock")
    assert Path("summary").read_text().startswith("notes\n\nevent")


def test_a_failed_append_leaves_no_half():
    Path("result").write_text("x" * 500)
    one_block = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh"]
    done = run(*STAT, "-oresult", "--append", "true", prefix=one_block, status=125)
    assert is_result(done.stderr.split("\n", 1)[1])
    assert Path("result").read_text() == "x" * 500


def test_append_needs_a_file():
    assert "--append needs -o" in run(*STAT, "--append", "true", status=2).stderr


@pytest.mark.parametrize("options", [
    "-o a -o b", "-r 2 --repeat 3", "--source pmu --source auto", "--by line --by function",
    "--stable --env A=1 --env B --env A=2", "--stable --env A --env A=2"])
def test_a_second_value_does_not_replace_the_first(options):
    assert "was given twice" in run("stat", *options.split(), "touch", "ran", status=2).stderr
    assert os.listdir() == []


def test_lists_add_up_and_one_value_may_be_repeated():
    cpus = sorted(os.sched_getaffinity(0))[:2]
    done = run(*STAT, "-e", "page-faults", "-o", "a", "-o", "a", *(f"--pin={cpu}" for cpu in cpus),
               "nproc", env={"PATH": os.environ["PATH"]})
    assert int(done.stdout) == len(cpus)
    assert len(json.loads(Path("a").read_text())["readings"]) == 2


@pytest.mark.parametrize("command", [
    "stat -e task-clock", "stat -e task-clock -p {pid}", "watch -e task-clock",
    "watch -e task-clock -p {pid}", "check --baseline b --name n"])
@pytest.mark.parametrize("program, status, cause", [
    ("absent", 127, "command-not-found"), ("./plain", 126, "cannot-execute")])
def test_json_says_why_a_command_did_not_start(command, program, status, cause):
    Path("plain").touch()
    run(*command.format(pid=os.getpid()).split(), "--json", "-o", "result", "--", program,
        status=status)
    document = json.loads(Path("result").read_text())
    assert document["error"]["cause"] == cause and program in document["error"]["detail"]
    assert all((each["value"], each["cause"]) == (None, cause) for each in document["readings"])
