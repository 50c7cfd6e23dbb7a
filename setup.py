"""Has CMake build the native part of the Python package. Debian 12 has no backend that would."""

import os
import re
import sys
import sysconfig
import tempfile
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

MODULE = "steadycount._native"

if sysconfig.get_config_var("Py_GIL_DISABLED"):
    sys.exit("steadycount does not support free-threaded Python; use a standard build of CPython")


class BuildWithCMake(build_ext):
    def run(self):
        prefix = Path(self.get_ext_fullpath(MODULE)).resolve().parents[1]
        self.spawn([
            "cmake", "-S", ".", "-B", self.build_temp, "-DCMAKE_BUILD_TYPE=Release",
            "-DSTEADYCOUNT_WHEEL=ON", f"-DPython_EXECUTABLE={sys.executable}",
        ])
        self.spawn(["cmake", "--build", self.build_temp, "-j", str(len(os.sched_getaffinity(0)))])
        self.spawn(["cmake", "--install", self.build_temp, "--strip", "--prefix", str(prefix)])


# By default it would build in build/, which is make's, and pack whatever it left there before.
with tempfile.TemporaryDirectory() as scratch:
    setup(
        version=re.search(r"steadycount VERSION ([\d.]+)", Path("CMakeLists.txt").read_text())[1],
        license="MIT",  # old and new setuptools accept no one spelling of it in pyproject.toml
        ext_modules=[Extension(MODULE, sources=[], py_limited_api=True)],
        cmdclass={"build_ext": BuildWithCMake},
        options={"build": {"build_base": scratch}, "bdist_wheel": {"py_limited_api": "cp310"}},
    )
