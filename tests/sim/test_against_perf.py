"""Events are encoded as `perf stat -vv` encodes them."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ENCODE = Path(os.environ["STEADYCOUNT_BUILD"]) / "test-bin" / "sim-encode"
FORMATS = {"umask": "config:8-15", "edge": "config:18", "inv": "config:23", "cmask": "config:24-31"}
MACHINES = {
    "kaby-lake": {"event": "config:0-7", "offcore_rsp": "config1:0-63", "any": "config:21"},
    "zen": {"event": "config:0-7,32-35"},
}

GENERIC = """
    cycles cpu-cycles instructions branches branch-instructions branch-misses cache-references
    cache-misses bus-cycles ref-cycles stalled-cycles-frontend idle-cycles-frontend
    stalled-cycles-backend idle-cycles-backend cpu-clock task-clock page-faults faults minor-faults
    major-faults context-switches cs cpu-migrations migrations alignment-faults emulation-faults
    cgroup-switches r1a8 r81d0 r100000120
""".split()
CACHE = [
    f"{cache}-{ending}"
    for cache, operations in {
        "L1-dcache": 3, "LLC": 3, "dTLB": 3, "node": 3, "L1-icache": 1, "iTLB": 1, "branch": 1,
    }.items()
    for ending in ["loads", "load-misses", "stores", "store-misses", "prefetches",
                   "prefetch-misses"][:2 * operations]
] + """
    L1-icache-prefetches l1d l1-d-read-miss L1-data-write-refs l1i-miss LLC-misses
    Data-TLB-speculative-read-access i-tlb-load-Reference bpu-miss LLC-misses-stores
""".split()
TERMS = [
    ("kaby-lake", "cpu/event=0xa8,umask=0x1,cmask=1,inv,edge/"),
    ("kaby-lake", "cpu/event=168,umask=010/"),
    ("kaby-lake", "cpu/config=0x1b7,config1=0x10001/"),
    ("kaby-lake", "cpu/event=0xb7,umask=1,offcore_rsp=0x3fbfc00001,name=reads/"),
    ("kaby-lake", "cpu/topdown-total-slots/"),
    ("kaby-lake", "cpu/r1a8/"),
    ("kaby-lake", "cpu/r0x1a8/"),
    ("kaby-lake", "topdown-total-slots"),
    ("zen", "cpu/event=0x120,umask=0x1/"),
    ("zen", "cpu/event=0xfff/"),
]
MODIFIED = """
    cycles:u cycles:k cycles:uk cycles:h cycles:ukh cycles:uD cycles:ue cycles:uI cycles:uG
    cycles:uH cycles:upp cs:k LLC-loads:k r1a8:uk cpu/event=0x3c/k {cycles}:k {cycles:u}:k
""".split()


@pytest.fixture(scope="module")
def sysfs(tmp_path_factory):
    """For each machine, the files that perf needs to encode for its PMU."""
    roots = {}
    for machine, formats in MACHINES.items():
        roots[machine] = tmp_path_factory.mktemp(machine)
        files = {f"format/{name}": bits for name, bits in {**FORMATS, **formats}.items()}
        files["type"] = "4"
        if "any" in formats:
            files["events/topdown-total-slots"] = "event=0x3c,umask=0x0,any=1"
        for name, text in files.items():
            path = roots[machine] / "bus/event_source/devices/cpu" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text + "\n")
    return roots


def perf_attr(root, event):
    """The first attributes that perf tries, which it prints whether or not they open."""
    if not shutil.which("perf"):
        pytest.skip("perf is not installed")
    log = subprocess.run(["perf", "stat", "-vv", "-e", event, "true"], capture_output=True,
                         text=True, env={**os.environ, "SYSFS_PATH": str(root)}).stderr
    assert "perf_event_attr:" in log, log
    block = log.split("perf_event_attr:")[1].split("-----")[0]
    fields = re.findall(r"^ +(?:\{ \w+, )?(\w+)(?: \})? +(0x[0-9a-f]+|\d+)", block, re.MULTILINE)
    return {name: int(value, 0) for name, value in fields}


def encode(machine, event):
    return json.loads(subprocess.check_output([ENCODE, machine, event]))


@pytest.mark.parametrize("machine, event", [("kaby-lake", e) for e in GENERIC + CACHE] + TERMS)
def test_code(sysfs, machine, event):
    attr = perf_attr(sysfs[machine], event)
    code = [attr.get(field, 0) for field in ("type", "config", "config1")]
    for spelling in (event, event.upper(), event.lower()):
        assert encode(machine, spelling)["terms"] == [{"subtract": 0, "codes": [code]}]


@pytest.mark.parametrize("event", MODIFIED)
def test_modifiers(sysfs, event):
    attr = perf_attr(sysfs["kaby-lake"], event)
    ours = encode("kaby-lake", event)
    for bit, mode in enumerate(["user", "kernel", "hv"]):
        assert ours["modes"] >> bit & 1 == (f"exclude_{mode}" not in attr), mode
    for bit, flag in [(0, "pinned"), (1, "exclusive"), (2, "exclude_host"), (4, "exclude_idle")]:
        assert ours["flags"] >> bit & 1 == (flag in attr), flag
