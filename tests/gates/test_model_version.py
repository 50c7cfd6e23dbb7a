"""A release that changes the cost model must not fail code that has not changed."""

import json
import subprocess


def test_cycles_of_another_model_are_not_judged(tmp_path):
    baseline = tmp_path / "baseline.json"

    def check(*options):
        return subprocess.run(["steadycount", "check", "--baseline", baseline, "--name", "true",
                               *options, "--", "true"], capture_output=True, text=True)

    def rewrite(**changes):
        document = json.loads(baseline.read_text())
        entry, = document["entries"]
        assert changes.keys() <= entry.keys()
        entry.update(changes)
        baseline.write_text(json.dumps(document))

    assert check("--update").returncode == 0
    rewrite(**{"model-cycles": 1000})
    assert check().returncode == 1
    rewrite(model="0")
    passed = check()
    assert passed.returncode == 0
    assert "version of the cost model" in " ".join(passed.stderr.split())
