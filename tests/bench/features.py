"""Times object models, regions, ownership and checkpoints through each interface, at two sizes.

One federate updates all of its objects in each step, and another checks what it gets.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from compare import BUILT, HERE, PYTHON_PATH, short

STEPS = 60
ROUNDS = 3
SIZES = (2_000, 20_000)
FEATURES = ("plain", "model", "regions", "ownership", "checkpoints")
PROGRAMS = {
    "C++": [str(BUILT / "tests/bench/feature_federate")],
    "Python": [sys.executable, "-B", str(HERE / "feature_federate.py"), "python"],
    "gRPC": [sys.executable, "-B", str(HERE / "feature_federate.py"), "grpc"],
}
MODEL = """<objectModel xmlns="http://standards.ieee.org/IEEE1516-2010"><objects>
<objectClass><name>HLAobjectRoot</name><objectClass><name>Thing</name>
<attribute><name>x</name><dataType>HLAfloat64BE</dataType></attribute>
</objectClass></objectClass></objects></objectModel>"""


def microseconds(feature: str, program: list[str], objects: int, folder: Path) -> float:
    """What one object costs in one step; or for ownership, in one change of hands."""
    parameters = {"feature": feature, "objects": objects}
    federation = {
        "name": "features",
        "until": f"{STEPS + 1}s",
        "federates": [{"name": "side", "count": 2, "run": program, "params": parameters}],
    }
    if feature == "model":
        (folder / "model.xml").write_text(MODEL)
        federation["fom"] = ["model.xml"]
    (folder / "features.yaml").write_text(json.dumps(federation))
    command = [str(BUILT / "cli/lrd"), "run", "features.yaml", "--json"]
    command += ["--checkpoint-every", "10s"] if feature == "checkpoints" else []
    output = subprocess.check_output(
        command, cwd=folder, env=os.environ | {"PYTHONPATH": PYTHON_PATH}, timeout=600
    )
    results = [federate["results"] for federate in json.loads(output)["federates"]]
    seen = sum(result["seen"] for result in results)
    if seen < objects * STEPS / 20:
        raise ValueError(f"{feature}: only {seen} arrived")
    done = seen if feature == "ownership" else objects * STEPS
    return float(1e6 * max(result["seconds"] for result in results) / done)


def print_table() -> None:
    """In Markdown, with the median of the rounds."""
    print("| Feature | Objects |", " | ".join(PROGRAMS), "|\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder:
        for feature in FEATURES:
            for objects in SIZES:
                medians = (
                    statistics.median(
                        microseconds(feature, program, objects, Path(folder)) for _ in range(ROUNDS)
                    )
                    for program in PROGRAMS.values()
                )
                figures = " | ".join(map(short, medians))
                print(f"| {feature} | {objects:,} | {figures} |", flush=True)


if __name__ == "__main__":
    print_table()
