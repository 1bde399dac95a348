"""What the Python tests share."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

LRD = str(Path("cli/lrd").absolute())
FOLDERS = [str(Path(folder).absolute()) for folder in os.environ["PYTHONPATH"].split(":")]


def together(*models):
    """Runs each function on a thread of its own, and returns their results."""
    with ThreadPoolExecutor(len(models)) as pool:
        return [future.result() for future in [pool.submit(model) for model in models]]


class Run:
    """`lrd run` on a file of the given federates: by name, a command or more keys."""

    def __init__(self, folder, federates, flags=(), **settings):
        entries = [{"name": name, **entry} for name, entry in federates.items()]
        path = folder / "federation.yaml"
        path.write_text(json.dumps({"name": "test", **settings, "federates": entries}))
        external = [f"--external={name}" for name, entry in federates.items() if "run" not in entry]
        self.log = folder / "log"
        with self.log.open("w") as log:
            command = [LRD, "run", path, "--json", "--trace", *external, *flags]
            self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log)

    def summary(self):
        return json.loads(self.process.communicate(timeout=60)[0])

    def results(self, name):
        summary = self.summary()
        assert summary["status"] == "finished", self.log.read_text()
        return next(f["results"] for f in summary["federates"] if f["name"] == name)


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Starts runs. A federate with no `run` is left for the test to play."""
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", ":".join(FOLDERS))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}:{os.environ['PATH']}")
    runs = []

    def start(federates, **settings):
        runs.append(Run(tmp_path, federates, **settings))
        if any("run" not in entry for entry in federates.values()):
            while "yourself" not in runs[-1].log.read_text():
                assert runs[-1].process.poll() is None, runs[-1].log.read_text()
                os.sched_yield()
        return runs[-1]

    yield start
    for each in runs:
        each.process.kill()
        each.process.wait()
        print(each.log.read_text())
