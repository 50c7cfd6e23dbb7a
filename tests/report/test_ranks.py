"""Output names for the processes of a job, and a job under Open MPI on this machine."""

import json
import os
import shutil
import subprocess

import pytest

RANK_VARIABLES = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"]
STAT = ["steadycount", "stat", "--json", "-e", "page-faults"]


def stat(folder, pattern, **variables):
    environment = {k: v for k, v in os.environ.items() if k not in RANK_VARIABLES} | variables
    return subprocess.run(
        [*STAT, "-o", pattern, "--", "sh", "-c", "echo $PPID"],
        cwd=folder, env=environment, capture_output=True, text=True,
    )


def test_host_pid_and_percent(tmp_path):
    pid = stat(tmp_path, "%h.%p.100%%").stdout.strip()
    assert os.listdir(tmp_path) == [f"{os.uname().nodename}.{pid}.100%"]


@pytest.mark.parametrize("variable", RANK_VARIABLES)
def test_each_launcher_gives_a_rank_and_mpi_outranks_slurm(tmp_path, variable):
    stat(tmp_path, "r%r", **{"SLURM_PROCID": "0", variable: "17"})
    assert os.listdir(tmp_path) == ["r17"]


@pytest.mark.parametrize("pattern, variables, complaint", [
    ("%r", {}, "no MPI or Slurm launcher"),
    ("%r", {"PMI_RANK": "../x"}, "not a number"),
    ("%q", {}, "unknown field"),
    ("100%", {}, "unknown field"),
])
def test_a_bad_name_is_refused_before_the_command_runs(tmp_path, pattern, variables, complaint):
    done = stat(tmp_path, pattern, **variables)
    assert (done.returncode, done.stdout, os.listdir(tmp_path)) == (2, "", [])
    assert complaint in done.stderr


@pytest.mark.skipif(not shutil.which("mpirun.openmpi"), reason="Open MPI is not installed")
def test_the_heavy_rank_of_a_job_is_named(tmp_path):
    # Rank 2 starts more processes than the others, and each of them faults.
    work = 'for i in $(seq $((OMPI_COMM_WORLD_RANK == 2 ? 40 : 1))); do /bin/true; done'
    # Open MPI 5 has no such launcher, and refuses to use loopback alone.
    older = ") 4." in subprocess.check_output(["mpirun.openmpi", "--version"], text=True)
    local = ["--mca", "plm", "isolated", "--mca", "oob_tcp_if_include", "lo"] if older else []
    subprocess.run([
        "mpirun.openmpi", *(["--allow-run-as-root"] if os.geteuid() == 0 else []),
        "--host", "localhost:4", "--oversubscribe", "--bind-to", "none", "-n", "4", *local,
        *STAT, "-o", "%h.%r.json", "--", "sh", "-c", work,
    ], cwd=tmp_path, check=True, stdin=subprocess.DEVNULL, timeout=120)

    names = [f"{os.uname().nodename}.{rank}.json" for rank in range(4)]
    assert sorted(os.listdir(tmp_path)) == names
    values = [json.loads((tmp_path / name).read_text())["readings"][0]["value"] for name in names]
    output = subprocess.check_output(["steadycount", "report", "--json", *names], cwd=tmp_path)
    event = json.loads(output)["readings"][0]
    assert (event["total"], event["status"]) == (sum(values), "counted")
    assert event["maximum_file"] == names[2] and event["imbalance"] > 2
