"""Waiting for the lock of a baseline's folder."""

import fcntl
import json
import os
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import STEADYCOUNT, run

UPDATE = [STEADYCOUNT, "check", "--baseline", "b.json", "--name", "x", "--update", "--", "true"]


@pytest.fixture
def waiting():
    """An update that has said that it waits, and the file whose lock it waits for."""
    with open(".steadycount-lock.tmp", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with subprocess.Popen(["env", "--default-signal", *UPDATE], stdin=subprocess.DEVNULL,
                              stderr=subprocess.PIPE, text=True) as update:
            try:
                assert "waiting to update b.json" in update.stderr.readline()
                yield update, lock
            finally:
                update.kill()


def test_a_lock_on_the_folder_is_no_obstacle():
    assert "waiting" not in run("flock", ".", *UPDATE).stderr
    assert os.listdir() == ["b.json"]


def test_the_update_follows_once_the_lock_is_free(waiting):
    update, lock = waiting
    lock.close()
    assert update.wait(timeout=60) == 0 and os.listdir() == ["b.json"]
    assert json.loads(Path("b.json").read_text())["entries"][0]["name"] == "x"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_wait(waiting, number):
    update, _ = waiting
    update.send_signal(number)
    assert update.wait(timeout=60) == 125 and "b.json was not updated" in update.stderr.read()
    assert not Path("b.json").exists()
