import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

PACKAGES = ["prometheus", "prometheus-node-exporter"]


def unpack(destination):
    with tempfile.TemporaryDirectory(dir=destination.parent) as work:
        # Later releases have promtool in a package of its own.
        separate = subprocess.run(["apt-cache", "show", "promtool"], capture_output=True).stdout
        fetched = subprocess.run(
            ["apt-get", "download", *PACKAGES, *(["promtool"] if separate else [])],
            cwd=work, capture_output=True, text=True)
        if fetched.returncode:
            pytest.skip(f"cannot fetch Prometheus: {fetched.stderr}")
        for package in Path(work).glob("*.deb"):
            subprocess.run(["dpkg-deb", "-x", package, f"{work}/root"], check=True)
        Path(work, "root").rename(destination)


@pytest.fixture(scope="session")
def programs():
    """Debian's programs, unpacked: installing them would start servers on every interface."""
    root = Path(os.environ["STEADYCOUNT_BUILD"]) / "prometheus"
    if not root.exists():
        if not shutil.which("apt-get"):
            pytest.skip("needs Debian's Prometheus packages")
        unpack(root)
    return root / "usr" / "bin"
