"""Find the built package, and run pytest on small projects as a user would."""

import json
import os
import subprocess
import sys
import textwrap

import pytest

PACKAGES = os.path.join(os.environ["STEADYCOUNT_BUILD"], "python")
sys.path.insert(0, PACKAGES)
INHERITED = ("PYTEST_", "PYTHON", "STEADYCOUNT_", "GLIBC_TUNABLES", "TZ")


def pytest_runtest_setup():
    if not os.path.exists(os.path.join(PACKAGES, "steadycount")):
        pytest.skip("the Python package is not part of this build")
    import steadycount

    reading = steadycount.measure(int, source="translator").readings[0]
    if reading.status == "missing":
        pytest.skip(f"no translator: {reading.detail}")


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.baseline = folder / "steadycount-baseline.json"

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(textwrap.dedent(text))

    def run(self, *command, status=0, cwd=".", **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(INHERITED)}
        environment.update(PYTHONPATH=PACKAGES, PYTHONDONTWRITEBYTECODE="1", **variables)
        done = subprocess.run(
            command, cwd=self.folder / cwd, env=environment, stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, timeout=200,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    def python(self, *arguments, **options):
        return self.run(sys.executable, *arguments, **options)

    def pytest(self, *arguments, **options):
        return self.python("-m", "pytest", *arguments, **options)

    def entries(self):
        return json.loads(self.baseline.read_text())["entries"]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)
