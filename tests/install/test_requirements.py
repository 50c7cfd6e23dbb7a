"""Configuring a build where the dependencies are too old."""

import platform
import subprocess

from installed import SOURCE

OLD_HEADERS = {
    "jansson.h": "#define JANSSON_VERSION_HEX 0x020c00",
    "Zydis/Zydis.h": "#define ZYDIS_VERSION 0x0003000200010000",
    "elfutils/version.h": "#define _ELFUTILS_PREREQ(major, minor) (176 >= (minor))",
}


def test_all_that_is_too_old_is_named_at_once(tmp_path):
    for name, text in OLD_HEADERS.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    done = subprocess.run(
        ["cmake", "-S", SOURCE, "-B", tmp_path / "build", f"-DCMAKE_C_FLAGS=-I{tmp_path}"],
        capture_output=True, text=True, timeout=200)
    said = " ".join(done.stderr.split())
    lacking = ["Jansson 2.13", "elfutils 0.183", *["Zydis 4"] * (platform.machine() == "x86_64")]
    assert done.returncode and said.count("steadycount needs") == len(lacking)
    assert all(f"needs {what}" in said for what in lacking) and "libjansson-dev" in said
