"""Which function a gate blames."""

import json
import re
import shutil
from pathlib import Path

import pytest
from conftest import ROOT, STEADYCOUNT, run

SOURCE = ROOT / "tests/gates/programs/blamed.c"
ROUNDS = 10000


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    folder, built = tmp_path_factory.mktemp("builds"), {}

    def as_app(change, *flags, name="app"):
        if (change, flags) not in built:
            built[change, flags] = folder / str(len(built))
            run("cc", "-O2", f"-DCHANGE={change}", *flags, SOURCE, "-o", built[change, flags])
        shutil.copy(built[change, flags], name)
        return f"./{name}"
    return as_app


def check(app, *options, status=0):
    return run(STEADYCOUNT, "check", "--baseline", "perf.json", "--name", "job", "-einstructions",
               *options, app, status=status).stderr


def result(app, *options, status=0):
    return json.loads(check(app, "--json", *options, status=status))


@pytest.fixture(scope="module")
def recorded(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        check(build("NONE", "-g"), "--update")
    return folder / "perf.json"


@pytest.mark.parametrize("change, path, reason", [
    ("INLINED_ALLOCATES", "parse number", "now calls malloc 10,000 more times, and free 10,000"),
    ("CALLS_MORE", "parse", "now calls store 10,000 more times"),
    ("LOOPS_LONGER", "parse lookup", "more instructions in its own code"),
    ("CALLS_ANOTHER", "parse lookup", "now calls checksum 10,000 more times"),
    ("SCANS_MORE", "parse measure", "that now take"),
    ("RECURSES_DEEPER", "parse descend", "more instructions in its own code"),
])
def test_the_function_that_changed_is_blamed_alone(build, recorded, change, path, reason):
    shutil.copy(recorded, ".")
    verdict = result(build(change, "-g"), status=1)
    (culprit,) = verdict["culprits"]
    assert (culprit["name"], culprit["object"]) == (path.split()[-1], "app")
    assert culprit["path"] == ["main", *path.split()] and reason in culprit["reason"]
    rise = verdict["events"][0]["after"] - verdict["events"][0]["before"]
    assert culprit["rise"] == pytest.approx(rise, rel=0.1)


def test_each_format_names_the_culprit_before_what_it_calls(build, recorded):
    shutil.copy(recorded, ".")
    app = build("INLINED_ALLOCATES", "-g")
    text = check(app, "--html", "page.html", status=1)
    assert "number now calls malloc 10,000 more times" in text.splitlines()[2]
    assert "main > parse > number" in text.splitlines()[3]
    assert "<code>number</code> now calls <code>malloc</code>" in Path("page.html").read_text()
    (line,) = check(app, "--markdown", "-o", "out.md", status=1).splitlines()
    assert 'Failed "job"' in line and "number now calls malloc" in line
    assert "- `number` now calls `malloc` 10,000" in Path("out.md").read_text()


def test_a_renamed_function_and_program_are_not_blamed(build, recorded):
    shutil.copy(recorded, ".")
    verdict = result(build("LOOPS_LONGER", "-g", "-DRENAMED", name="app-2"), status=1)
    assert [(each["name"], each["object"]) for each in verdict["culprits"]] == [("lookup", "app-2")]


@pytest.mark.parametrize("old, new", [
    (["-g"], []), ([], ["-g"]), (["-g"], ["-s"]), (["-s"], ["-g"]),
])
def test_other_symbols_alone_change_no_row(build, old, new):
    check(build("NONE", *old), "--update")
    verdict = result(build("NONE", *new))
    # What the baseline leaves out of a function that is folded into another is under 0.3%.
    least = 0.003 * verdict["events"][0]["before"]
    assert [row for row in verdict["changes"] if abs(row["after"] - row["before"]) > least] == []
    culprits = result(build("LOOPS_LONGER", *new), status=1)["culprits"]
    assert [each["name"] for each in culprits] == ["app" if "-s" in old + new else "lookup"]


def test_calls_that_the_baseline_leaves_out_hide_no_culprit_and_make_no_row(build):
    check(build("NONE", "-g", "-DWITH_HELPERS"), "--update")
    assert "[other]" in json.loads(Path("perf.json").read_text())["entries"][0]["profile"][
        "calls"]["lookup"]
    verdict = result(build("LOOPS_LONGER", "-g", "-DWITH_HELPERS"), "--html=page.html", status=1)
    # The picture would show a function that the baseline leaves out as new.
    for name in set(re.findall(r"helper\d+", Path("page.html").read_text())):
        assert name in Path("perf.json").read_text()
    assert "[other]" in Path("page.html").read_text()
    rise = verdict["events"][0]["after"] - verdict["events"][0]["before"]
    assert [(each["name"], each["rise"]) for each in verdict["culprits"]] == [
        ("lookup", pytest.approx(rise, rel=0.01))]
    assert result(build("NONE", "-s", "-DWITH_HELPERS"))["changes"] == []


@pytest.mark.parametrize("change, culprit, reason", [
    ("NEW_CALL", "update", "now calls digest 1 more time"), ("DEARER_CALL", "header", "own code"),
])
def test_a_new_call_is_told_from_a_small_one_that_grew(change, culprit, reason):
    """Both checksums inline one loop, and a baseline leaves out the call of header()."""
    Path("app.c").write_text("""
        #define OUT_OF_LINE __attribute__((noipa))
        static inline __attribute__((always_inline)) void mix(int rounds)
        {
            for (volatile int i = 0; i < rounds; i++);
        }
        OUT_OF_LINE void running(void) { mix(1000000); }
        OUT_OF_LINE void digest(void) { mix(400000); }
        OUT_OF_LINE void header(void) { for (volatile int i = 0; i < DEARER_CALL * 400000; i++); }
        OUT_OF_LINE void update(void) { header(); running(); if (NEW_CALL) digest(); }
        int main(void) { update(); }""")
    compile_app = "cc", "-O1", "-g", "app.c", "-o", "app"
    run(*compile_app, "-DNEW_CALL=0", "-DDEARER_CALL=0")
    check("./app", "--update")
    run(*compile_app, *(f"-D{name}={int(name == change)}" for name in ("NEW_CALL", "DEARER_CALL")))
    culprits = result("./app", status=1)["culprits"]
    assert culprits[0]["name"] == culprit and reason in culprits[0]["reason"]
    assert "mix" not in [each["name"] for each in culprits]


def test_a_new_call_of_a_stripped_runtime_is_not_the_callers_own_code():
    Path("app.cpp").write_text("""
        #include <string>
        int main(int argc, char **argv)
        {
            std::string text = argv[0];
            for (int i = 0; i < ROUNDS; i++)
                argc += text.find(argv[0], i % 2);
            __asm__ volatile("" : : "r"(argc));
        }""")
    run("c++", "-O1", "-DROUNDS=1", "app.cpp", "-o", "app")
    check("./app", "--update")
    # So it seems when most of the library's work is its unnamed start-up code.
    baseline = json.loads(Path("perf.json").read_text())
    library = Path(run("c++", "-print-file-name=libstdc++.so").stdout.strip()).resolve()
    baseline["entries"][0]["profile"]["symbols"][library.name] = "none"
    Path("perf.json").write_text(json.dumps(baseline))
    run("c++", "-O1", "-DROUNDS=100000", "app.cpp", "-o", "app")
    (culprit,) = result("./app", status=1)["culprits"]
    assert culprit["name"] == "main" and "find 100,000 more times" in culprit["reason"]


def test_a_method_of_a_primitive_in_rust_is_never_blamed():
    Path("app.c").write_text("""
        void lower(void) __asm__("_RNvMs3_NtCs1_5alloc3stre12to_lowercase");
        void lower(void) { for (volatile int i = 0; i < 1000; i++); }
        int main(void) { for (int i = 0; i < CALLS; i++) lower(); }""")
    run("cc", "-DCALLS=0", "app.c", "-o", "app")
    check("./app", "--update")
    run("cc", "-DCALLS=100", "app.c", "-o", "app")
    (culprit,) = result("./app", status=1)["culprits"]
    assert culprit["name"] == "main" and "str::to_lowercase 100 more times" in culprit["reason"]


def test_an_update_of_another_event_alone_is_not_called_unchanged(build, recorded):
    baseline = json.loads(recorded.read_text())
    baseline["entries"][0]["rep-iterations"] += 1000
    Path("perf.json").write_text(json.dumps(baseline))
    assert "other events changed" in check(build("NONE", "-g"), "--update")
    assert "unchanged" in check(build("NONE", "-g"), "--update")


def test_a_crash_is_named_by_its_signal():
    said = run(STEADYCOUNT, "check", "--baseline", "perf.json", "--name", "job", "--update",
               "sh", "-c", "kill -USR1 $$", status=125).stderr
    assert "ended by signal 10 (User defined signal 1)" in said


def test_diff_blames_as_check_does(build):
    for change, name in ("NONE", "old"), ("INLINED_ALLOCATES", "new"):
        app = build(change, "-g")
        run(STEADYCOUNT, "stat", "--stable", "--by=stack", "--json", "-o", name, app)
        check(app, "--update")
        Path("perf.json").rename(f"{name}.baseline")
    for files in ("old", "new"), ("old.baseline", "new.baseline"), ("old.baseline", "new"):
        verdict = json.loads(run(STEADYCOUNT, "diff", "--json", *files, status=1).stdout)
        assert [each["name"] for each in verdict["culprits"]] == ["number"]


def test_another_compiler_is_noted(build, recorded):
    entry = json.loads(recorded.read_text())
    assert "GCC" in entry["entries"][0]["compiler"] or "clang" in entry["entries"][0]["compiler"]
    entry["entries"][0]["compiler"] = "GCC 3.4"
    Path("perf.json").write_text(json.dumps(entry))
    assert 'compiler differs: it was "GCC 3.4"' in check(build("NONE", "-g"))


def test_only_one_function_is_judged(build):
    app = build("NONE", "-g")
    recorded = result(app, "--update", "--only", "lookup")["readings"][0]["value"]
    assert 20 * ROUNDS < recorded < 100 * ROUNDS
    check(build("CALLS_MORE", "-g"), "--only", "lookup", "--limit", "0")
    assert "the same --only" in check(app, status=125)
    assert "lookup" in check(app, "--only", "lokup", status=125)
    assert result(build("LOOPS_LONGER", "-g"), "--only", "lookup", status=1)["culprits"]


def test_a_baseline_stays_small(recorded):
    assert len(recorded.read_text().splitlines()) < 100
