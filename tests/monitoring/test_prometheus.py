"""From a watch to a query, through node_exporter and Prometheus on loopback."""

import json
import os
import re
import shlex
import shutil
import socket
import subprocess
import time
import urllib.parse
import urllib.request
from contextlib import ExitStack
from pathlib import Path

import pytest
from installed import BUILD, SOURCE

ALERTS = SOURCE / "contrib" / "prometheus" / "steadycount-alerts.yml"
UNIT = SOURCE / "contrib" / "systemd" / "steadycount-watch.service"


def watch_once(path, *options):
    """With one event that a watch can never count."""
    done = subprocess.run(
        ["steadycount", "watch", "-e", "page-faults,task-clock,syscalls", "-I", "3600000", "--json",
         "--openmetrics", path, *options, "--", "true"], capture_output=True)
    assert done.returncode == 125, done.stderr
    return json.loads(done.stderr)["readings"]


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"127.0.0.1:{probe.getsockname()[1]}"


class Server:
    """One that is asked nothing until its own log says that it has the port."""

    def __init__(self, stack, log, *command):
        self.address = free_address()
        with open(log, "w") as output:
            self.process = stack.enter_context(subprocess.Popen(
                [*command, f"--web.listen-address={self.address}"], stderr=output))
        stack.callback(self.process.kill)
        self.log = log
        self.wait_for(lambda: "Listening on" in log.read_text())

    def wait_for(self, condition):
        deadline = time.monotonic() + 90
        while not (result := condition()):
            assert self.process.poll() is None and time.monotonic() < deadline, self.log.read_text()
            time.sleep(0.2)
        return result

    def query(self, expression):
        url = f"http://{self.address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as answer:
            return json.load(answer)["data"]["result"]


def test_promtool_accepts_the_metrics(programs, tmp_path):
    watch_once(tmp_path / "m.prom", "--name", b'a"\\\n\xff')
    with open(tmp_path / "m.prom") as metrics:
        subprocess.run([programs / "promtool", "check", "metrics"], stdin=metrics, check=True)


def test_alerts_fire_when_they_should(programs):
    subprocess.run([programs / "promtool", "check", "rules", ALERTS], check=True)
    cases = Path(__file__).with_name("alerts.yml")
    subprocess.run([programs / "promtool", "test", "rules", cases], check=True)


def test_query_returns_the_series_of_two_watches(programs, tmp_path):
    faults = {name: watch_once(tmp_path / f"{name}.prom", "--name", name)[0]["value"]
              for name in ("one", "two")}
    with ExitStack() as stack:
        exporter = Server(
            stack, tmp_path / "exporter.log", programs / "prometheus-node-exporter",
            "--collector.disable-defaults", "--collector.textfile",
            f"--collector.textfile.directory={tmp_path}")
        (tmp_path / "prometheus.yml").write_text(json.dumps({
            "global": {"scrape_interval": "1s", "evaluation_interval": "1s"},
            "rule_files": [str(ALERTS)],
            "scrape_configs": [
                {"job_name": "node", "static_configs": [{"targets": [exporter.address]}]}],
        }))
        server = Server(
            stack, tmp_path / "prometheus.log", programs / "prometheus",
            f"--config.file={tmp_path}/prometheus.yml", f"--storage.tsdb.path={tmp_path}/data")
        server.wait_for(lambda: "Server is ready" in server.log.read_text())
        series = server.wait_for(lambda: server.query("steadycount_events_total"))
        assert {one["metric"]["target"]: int(one["value"][1]) for one in series} == faults
        assert server.query("node_textfile_scrape_error")[0]["value"][1] == "0"
        for name in set(re.findall(r"steadycount_\w+", ALERTS.read_text())):
            assert server.query(name), name
        alerts = server.wait_for(lambda: server.query("ALERTS"))
        assert {(one["metric"]["alertname"], one["metric"]["event"]) for one in alerts} == {
            ("SteadycountEventNotCounted", "syscalls")}


def test_systemd_accepts_the_unit(tmp_path):
    if not shutil.which("systemd-analyze"):
        pytest.skip("needs systemd-analyze")
    unit = tmp_path / UNIT.name
    unit.write_text(UNIT.read_text().replace("ExecStart=", f"ExecStart={BUILD}/bin/"))
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True)
    assert done.returncode == 0 and UNIT.name.encode() not in done.stderr, done.stderr


def test_the_units_command_writes_metrics(tmp_path):
    text = UNIT.read_text()
    settings = dict(shlex.split(line)[0].split("=", 1)
                    for line in re.findall("^Environment=(.*)", text, re.M))
    settings.update(METRICS=str(tmp_path / "m.prom"),
                    OPTIONS=re.sub(r"-I \d+", "-I 10 -n 2", settings["OPTIONS"]))
    command = re.findall("^ExecStart=(.*)", text, re.M)[0]
    done = subprocess.run(["sh", "-c", command], env={**os.environ, **settings},
                          capture_output=True, text=True)
    assert done.returncode in (0, 125) and not done.stdout, done.stderr
    for event in settings["EVENTS"].split(","):
        assert f'ratio{{target="cpus:all",event="{event}"}}' in (tmp_path / "m.prom").read_text()
