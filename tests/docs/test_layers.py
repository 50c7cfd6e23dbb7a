"""Includes point only downward through the layers of docs/code-map.md."""

import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SEARCHED = ["src", "cli", "src/translator/x86_64", "src/translator/arm64"]

# From the top down. The parts on one line may not use each other.
LAYERS = [line.split() for line in """
    cli/analysis
    cli
    cli/render python
    src/tools/assert
    src/tools/baseline src/tools/stable
    src/tools/profile src/tools/cores src/tools/doctor src/tools/watch src/tools/results
    src/set
    src/translator/launcher src/translator/region
    src/translator/x86_64 src/translator/arm64 src/translator
    src/translator/turns
    src/translator/instruments
    src/translator/instruments/model
    src/translator/instruments/tree.h
    src/translator/engine
    src/translator/x86_64/machine.h src/translator/arm64/machine.h
    src/translator/engine/sys.h
    src/translator/translator.h src/translator/uncounted.h src/perf
    src/translator/markers.h
    src/events
    src/host src/json
    src/base
    include
""".strip().splitlines()]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}


def part_of(path):
    """The innermost part that holds a file. A new folder must be added to LAYERS."""
    relative = path.relative_to(ROOT)
    for name in str(relative), str(relative.parent):
        if name in DEPTH:
            return name
    assert relative.parts[0] in ("include", "python"), f"{relative.parent} is in no layer"
    return relative.parts[0]


def included_by(path):
    for name in re.findall(r'^\s*#\s*include\s+["<](.+?)[">]', path.read_text(), re.MULTILINE):
        if (path.parent / name).is_file():
            yield (path.parent / name).resolve()
        else:
            folders = (ROOT / folder for folder in ["include", *SEARCHED])
            yield from (folder / name for folder in folders if (folder / name).is_file())


INCLUDES = {
    path: list(included_by(path))
    for folder in ("cli", "include", "python", "src") for path in (ROOT / folder).rglob("*.[chS]")
}
EDGES = [(user, used) for user, all_used in INCLUDES.items() for used in all_used]


def test_includes_point_downward():
    crossing = [(user, used) for user, used in EDGES if part_of(user) != part_of(used)]
    assert len(crossing) > 100
    assert [
        f"{user.relative_to(ROOT)} includes {used.relative_to(ROOT)}" for user, used in crossing
        if DEPTH[part_of(user)] >= DEPTH[part_of(used)]
    ] == []


def test_the_translator_knows_nothing_of_perf_and_hides_its_insides():
    for user, used in EDGES:
        inside = [part_of(path).startswith("src/translator") for path in (user, used)]
        assert not (inside[0] and part_of(used) == "src/perf"), user
        assert inside != [False, True] or used.name in ("translator.h", "uncounted.h"), user


def test_tools_count_through_the_public_interface():
    """The one exception is the probe's log of context switches, which is no count."""
    above = [part for part in DEPTH if DEPTH[part] < DEPTH["src/set"]]
    assert {
        str(used.relative_to(ROOT)) for user, used in EDGES if part_of(user) in above
        and part_of(used).startswith(("src/set", "src/perf", "src/translator"))
    } == {"src/perf/ring.h"}


def test_the_command_uses_public_headers_and_plumbing_only():
    """The plumbing knows nothing of counting. tests/cli/CMakeLists.txt proves this by linking."""
    used_by_command = {used for user, used in EDGES if part_of(user).startswith("cli")}
    assert {
        str(used.relative_to(ROOT)) for used in used_by_command
        if not part_of(used).startswith(("cli", "include", "src/base"))
    } == {"src/json/document.h", "src/json/values.h"}


def test_no_headers_include_each_other():
    assert set(graphlib.TopologicalSorter(INCLUDES).static_order()) >= set(INCLUDES)


def test_a_structures_name_has_one_meaning():
    """Each instruction set defines its own of some, and only one set is built."""
    homes = {}
    for path in INCLUDES:
        for name in re.findall(r"\b(?:struct|enum|union) (\w+) \{", path.read_text()):
            homes.setdefault(name, set()).add(re.sub("x86_64|arm64", "ISA", str(path)))
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
