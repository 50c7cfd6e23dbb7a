"""The version map, against the public headers and against what each release exported."""

import hashlib
import re

from installed import SOURCE


def nodes():
    text = (SOURCE / "cmake/exports.map").read_text()
    return {node: re.findall(r"(steady_\S*);", body)
            for node, body in re.findall(r"STEADYCOUNT_([\d.]+) \{(.*?)\}", text, re.S)}


def test_the_map_lists_each_public_function_once():
    headers = "".join(path.read_text() for path in (SOURCE / "include").rglob("*.h"))
    declared = re.findall(r"^STEADY_API\b[^(;]*?(steady_\w+)\(", headers, re.M)
    assert sorted(name for names in nodes().values() for name in names) == sorted(declared)


def test_a_released_node_never_changes():
    """A program that was linked with a release asks for each name in that release's node."""
    names = " ".join(sorted(nodes()["0.1"]))
    assert hashlib.sha256(names.encode()).hexdigest().startswith("6eafed58e0f413ff")
