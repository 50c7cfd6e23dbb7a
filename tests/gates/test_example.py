"""The CMake example, built against an installed tree as its README says."""

import os
import shutil
from pathlib import Path

from conftest import BUILD, ROOT, run


def test_both_gates_catch_the_planted_regression():
    prefix = Path("prefix").absolute()
    for component in "library", "development", "command":
        run("cmake", "--install", BUILD, "--prefix", prefix, "--component", component)
    shutil.copytree(ROOT / "examples" / "cmake", "tags", ignore=shutil.ignore_patterns("build"))
    run("cmake", "-S", "tags", "-B", "build", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "build")
    ctest = "ctest", "--test-dir", "build", "--output-on-failure"
    run(*ctest, env={**os.environ, "STEADYCOUNT_UPDATE": "1"})
    assert '"timing": "fixed"' in Path("tags/steadycount-baseline.json").read_text()
    run(*ctest, "--repeat", "until-fail:3")

    run("cmake", "-S", "tags", "-B", "build", "-DPLANT_REGRESSION=ON")
    run("cmake", "--build", "build")
    output = run(*ctest, status=8).stdout
    assert "1 FAILED TEST" in output
    assert "already_listed" in output.split("at the largest size:\n")[1].splitlines()[0]
    assert "already_listed" in output.split("1 FAILED TEST")[1]
