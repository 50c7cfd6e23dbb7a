"""Findings from made-up samples, whose causes are known by construction."""

import random
from pathlib import Path

import pytest
from conftest import causes, explain, steadycount

GHZ_2 = "# run,step,reference_hz,2000000000\n"
SEED = GHZ_2 + "cpu,ns,cycles,ref-cycles\n4,128000,44829,44829\n"
QUIET = {"switches": 0, "moved": 0, "blocked_ns": 0, "preempted_ns": 0, "page_faults": 0}


def table(*groups):
    """Nine samples for each (cpu, phase, ns, other columns), spread by 1% either way."""
    names = list({**QUIET, **{name: 0 for group in groups for name in group[3]}})
    lines = [",".join(["cpu", "phase", "ns", *names])]
    for cpu, phase, ns, more in groups:
        cells = [{**QUIET, **more}.get(name, "") for name in names]
        for step in range(-4, 5):
            lines.append(",".join(map(str, [cpu, phase, ns + ns * step // 400, *cells])))
    return "\n".join(lines) + "\n"


def two_cores(fast, slow, notes="", extra=()):
    return explain(notes + table((0, "warm", 50_000, fast), (1, "warm", 100_000, slow), *extra))


def test_seed_003_was_not_running_and_not_slow():
    core = explain(SEED)["cores"][0]
    (finding,) = core["findings"]
    assert finding["cause"] == "halted"
    assert finding["share"] == pytest.approx(1 - 44829 / 2 / 128000, abs=1e-4)
    assert "not running this code for 82.5% of the time" in finding["detail"]
    assert "low frequency (2.00 GHz" in core["first"]["ruled_out"]
    assert "cycles:k" in core["first"]["settle"] and "page-faults" in core["first"]["settle"]


def cycles(user, reference, **more):
    return {"cycles": user, "ref-cycles": reference, **more}


FLUSH = [(0, "evicted", 95_000, {}), (0, "rewarmed", 50_000, {})]


@pytest.mark.parametrize("cause, fast, slow, notes, extra", [
    ("off-cpu", {}, {"switches": 1, "blocked_ns": 50_000}, "", []),
    ("preemption", {}, {"switches": 1, "preempted_ns": 50_000}, "", []),
    ("migration", {}, {"switches": 1, "moved": 1, "preempted_ns": 20_000}, "", []),
    ("page-faults", {}, {"page_faults": 50}, "# core,1,,fault_ns,800\n", []),
    ("page-faults", {}, {"page_faults": 100}, "# core,1,,fault_ns,1200\n", []),
    ("halted", cycles(100_000, 100_000), cycles(100_000, 100_000), GHZ_2, []),
    ("kernel-time", cycles(100_000, 100_000, **{"cycles:k": 0}),
     cycles(100_000, 100_000, **{"cycles:k": 100_000}), GHZ_2, []),
    ("kernel-time", {"cycles": 100_000, "cycles:k": 0},
     {"cycles": 100_000, "cycles:k": 100_000}, "", []),
    ("low-frequency", cycles(100_000, 100_000), cycles(100_000, 200_000), GHZ_2, []),
    ("low-frequency", cycles(200_000, 100_000), cycles(200_000, 200_000), GHZ_2, []),
    ("low-frequency", {}, {}, "# core,0,,gauge_ns,1500\n# core,1,,gauge_ns,3000\n", []),
    ("low-frequency", {}, cycles(200_000, 200_000),
     GHZ_2 + "# core,0,,gauge_ns,1500\n# core,1,,gauge_ns,3000\n", []),
    ("different-work", {"instructions": 1000}, {"instructions": 2000}, "", []),
    ("different-work", {}, {},
     "# core,0,,warm_translated,1000\n# core,1,,warm_translated,2000\n", []),
    ("cold-caches", {"cache-misses": 3}, {"cache-misses": 700}, "", []),
    ("cold-caches", {}, {}, "", FLUSH),
    ("slower-core", {}, {}, "# core,0,cpu_core\n# core,1,cpu_atom\n", []),
    ("slower-core", {}, {}, "# core,0,,capacity,1024\n# core,1,,capacity,512\n", []),
    ("busy-sibling", {}, {}, "# core,1,,sibling,5,sibling_busy_ticks,6,sibling_ticks,6\n", []),
])
def test_cause_of_half_the_time_is_named_alone(cause, fast, slow, notes, extra):
    document = two_cores(fast, slow, notes, extra)
    assert causes(document) == [set(), {cause}]
    (finding,) = document["cores"][1]["findings"]
    assert finding["share"] == pytest.approx(0.5, abs=0.02)
    assert finding["detail"] and finding["remedy"] and "nan" not in finding["detail"]


@pytest.mark.parametrize("fast, slow, notes, extra", [
    ({}, {}, "", []),
    ({}, {"page_faults": 1}, "", []),
    ({"instructions": 1000}, {"instructions": 1010}, "", []),
    ({"cache-misses": 3}, {"cache-misses": 9}, "", []),
    ({}, {}, "", [*FLUSH, (1, "evicted", 145_000, {}), (1, "rewarmed", 100_000, {})]),
    ({}, {}, "# core,0,cpu_atom,capacity,512\n# core,1,cpu_core,capacity,1024\n", []),
    ({}, {}, "# core,0,cpu_atom\n# core,1,cpu_core\n", []),
    ({}, {}, "# core,0,cpu_atom,capacity,1024\n# core,1,cpu_core,capacity,1024\n", []),
    ({}, {}, "# core,1,,sibling,5,sibling_busy_ticks,1,sibling_ticks,1\n", []),
])
def test_weak_evidence_leaves_the_gap_unexplained(fast, slow, notes, extra):
    document = two_cores(fast, slow, notes, extra)
    warm = document["cores"][1]["warm"]
    assert causes(document) == [set(), set()]
    assert warm["unexplained_ns"] == 50_000 and warm["settle"]


@pytest.mark.parametrize("state, named", [("C6,latency_us,133", {"deep-idle"}),
                                          ("C1,latency_us,2", set())])
def test_only_a_deep_idle_state_is_blamed(state, named):
    notes = f"# idle_state,0,{state},idle_entries,9\n"
    document = explain(notes + table((0, "warm", 50_000, {}), (0, "idle", 90_000, {})))
    assert causes(document, "idle") == [named]


def test_cycles_that_drown_in_the_probes_own_are_not_used():
    counts = [{"cycles": 3700 + own, "cycles:k": 12_000 + 20 * own} for own in (0, 100)]
    document = explain(table((0, "empty", 30, counts[0]), (0, "warm", 400, counts[1])))
    warm = document["cores"][0]["warm"]
    assert causes(document) == [set()]
    assert warm["kernel_share"] is warm["ghz"] is None


def test_noise_alone_is_never_blamed():
    generator = random.Random(3)
    # Every core has the marks of a slow one, so only the margin for noise holds them back.
    notes = "".join(f"# core,{cpu},kind{cpu}\n" for cpu in range(50))
    rows = [f"{cpu},warm,{generator.randint(50_000, 150_000)}\n" for cpu in range(50)
            for _ in range(200)]
    assert causes(explain(notes + "cpu,phase,ns\n" + "".join(rows))) == [set()] * 50


def test_parts_add_up_for_any_samples():
    generator = random.Random(6)
    names = "switches,moved,blocked_ns,preempted_ns,page_faults,instructions,cycles,ref-cycles," \
            "cycles:k,cache-misses"

    def figure():
        return generator.choice(["", 0, 1, generator.randrange(10 ** generator.randint(1, 12))])

    rows = [
        f"{generator.randrange(200)},{generator.choice(['first', 'warm', 'idle', 'empty'])},"
        f"{figure() or 0},{','.join(str(figure()) for _ in names.split(','))}\n"
        for _ in range(2000)
    ]
    for core in explain(f"{GHZ_2}cpu,phase,ns,{names}\n{''.join(rows)}")["cores"]:
        for phase in filter(core.get, ("first", "warm", "idle")):
            calls = core[phase]
            named = [finding for finding in core["findings"] if finding["phase"] == phase]
            whole = calls["base_ns"] + sum(f["ns"] for f in named) + calls["unexplained_ns"]
            assert whole == calls["typical_ns"] == calls["median_ns"]
            assert all(0 <= finding["share"] <= 1 for finding in named)
            assert not any(word in f["detail"] for f in named for word in ("nan", "inf "))
    steadycount("report", "--html", "page.html", "samples.csv")


def test_file_as_people_save_it_reads_the_same():
    untidy = "\ufeff\r\n" + SEED.replace("cpu,ns", 'CPU , "NS"').replace("\n", " \r\n\r\n")
    assert explain(untidy.rstrip()) == explain(SEED)
    assert explain(SEED.replace("\n", ",,\n,,,,,\n")) == explain(SEED)


@pytest.mark.parametrize("separator", [";", "\t"])
def test_other_separators_read_the_same(separator):
    samples = "faults,cpu,ns,\n100,0,90000,\n,0,21000,\n0,0,20000,\n"
    assert explain(samples.replace(",", separator)) == explain(samples)


@pytest.mark.parametrize("column", ["page_faults", "Page Faults", "page-faults"])
def test_faults_are_understood_under_each_name(column):
    assert causes(explain(f"cpu,ns,{column}\n0,90000,100\n0,20000,0\n")) == [{"page-faults"}]


@pytest.mark.parametrize("text, words", [
    ("cpu,ns\n0,12.5\n", 'line 2: "12.5" is not a whole number'),
    ("cpu,ns\n0,99999999999999999999\n", "not a whole number"),
    ("cpu,ns,cycles\n0,1,n/a\n", 'line 2: "n/a" is not a whole number'),
    ("cpu,ns\n0\n", "line 2: it has not as many fields"),
    ("cpu,ns\n9000,1\n", "from 0 to 8191"),
    ("cpu,ns\n0,\n", "needs its time"),
    ("cpu,ns,phase\n0,1,tepid\n", "a phase is first"),
    ("cpu ns\n0 1\n", "commas, semicolons or tabs"),
    ("cpu,ns\r0,1\r", "CR alone"),
    ("cpu,ns,NS\n", "a name of its own"),
    ("# steadycount samples,2\ncpu,ns\n", "has format 2"),
    ("# steadycount samples,1\n# count,2\ncpu,ns\n0,1\n", "holds 1 samples, but its count"),
    ("# steadycount samples,1\n# count,1\ncpu,ns\n0,1", "cut short"),
    ('{"format": 1, "command": "cores", "samples": [{"cpu": -1}]}', "not a whole number"),
    ('{"format": 1, "command": "cores"}', "no list of samples"),
])
def test_malformed_samples_are_refused_with_the_cause(text, words):
    Path("samples").write_text(text)
    assert words in steadycount("report", "samples", status=2).stderr


def test_samples_are_not_merged_with_other_files():
    for name in "ab":
        Path(name).write_text(SEED)
    assert "must be the only file" in steadycount("report", "a", "b", status=2).stderr
