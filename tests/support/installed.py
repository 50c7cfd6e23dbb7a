"""An installed copy of the build, for tests that use steadycount as its users do."""

import os
import subprocess
from pathlib import Path

BUILD = Path(os.environ["STEADYCOUNT_BUILD"])
SOURCE = Path(__file__).resolve().parents[2]


def install(folder):
    """Install under `folder` and then move the tree. Returns its prefix."""
    subprocess.run(["cmake", "--install", BUILD, "--prefix", folder / "first"],
                   check=True, stdout=subprocess.DEVNULL, umask=0o022)
    return (folder / "first").rename(folder / "moved")


def environment(prefix):
    """Variables with which shells, pkg-config and CMake find that copy, and not the build."""
    path = [entry for entry in os.environ["PATH"].split(":") if entry != str(BUILD / "bin")]
    return {
        **os.environ,
        "PATH": ":".join([str(prefix / "bin"), *path]),
        "PKG_CONFIG_PATH": str(next(prefix.rglob("pkgconfig"))),
        "CMAKE_PREFIX_PATH": str(prefix),
    }
