"""Measures the combat case on LRD and on OpenRTI, for docs/case-study.md."""

import argparse
import json
import os
import re
import resource
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

HLA = Path(__file__).resolve().parent
COMBAT = HLA.parent
BUILT = COMBAT.parents[1] / "bazel-bin"
SCENARIO = COMBAT / "scenario.yaml"
FEDERATES = ["attackers.cc", "radar.cc", "command_post.cc", "battery.cc", "umpire.cc"]
LIMIT_SECONDS = 900


@dataclass
class Run:
    """What one run printed and reported, and what it took."""

    outcome: dict[str, str]
    wall: float
    cpu: float

    def __str__(self) -> str:
        names = ("destroyed", "struck", "missiles_fired", "strays_taken_over")
        return ", ".join(f"{name} {self.outcome[f'umpire: {name}']}" for name in names)


def command(system: str, seed: int = 0, scenario: Path = SCENARIO) -> list[str]:
    """Runs the whole case, from the start of the services to their end."""
    if system == "HLA":
        return [str(HLA / "run.sh"), str(seed), str(scenario)]
    lrd = [str(BUILT / "cli/lrd"), "run", str(BUILT / "federates/combat/combat.yaml")]
    return [*lrd, f"--seed={seed}", f"--param=scenario={scenario}"]


def run(system: str, seed: int = 0, scenario: Path = SCENARIO, unsorted: bool = False) -> Run:
    """The outcome is every row of the umpire's tables, and every federate's results."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    done = subprocess.run(
        command(system, seed, scenario) + (["--json"] if system == "LRD" else []),
        env=os.environ | ({"UNSORTED": "1"} if unsorted else {}),
        capture_output=True,
        text=True,
        timeout=LIMIT_SECONDS,
    )
    wall, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode:
        sys.exit(f"{system} failed:\n{done.stderr}")
    output = done.stdout + done.stderr
    outcome = dict(re.findall(r"(\w+)((?:  +\d+){3,4})$", output, re.MULTILINE))
    if system == "HLA":
        outcome |= re.findall(r"^(.+) = (\d+)$", output, re.MULTILINE)
    else:
        for federate in json.loads(done.stdout)["federates"]:
            for name, value in federate["results"].items():
                outcome[f"{federate['name']}: {name}"] = f"{value:.0f}"
    return Run(outcome, wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def likeness(one: Run, other: Run) -> str:
    """Compares two outcomes."""
    names = sorted(one.outcome.keys() | other.outcome.keys())
    unlike = [name for name in names if one.outcome.get(name) != other.outcome.get(name)]
    return f"differs in {unlike}" if unlike else f"the same in all {len(names)} rows"


def lines(_: argparse.Namespace) -> None:
    """Lines that are neither blank nor comments."""

    def count(folder: Path, *names: str) -> int:
        text = "".join((folder / name).read_text() for name in names)
        return len(re.findall(r"^ *(?!//|# |#$|#!)\S", text, re.MULTILINE))

    for name in [*FEDERATES, "common.h"]:
        print(f"{name}: LRD {count(COMBAT, name)}, HLA {count(HLA, name)}")
    print("HLA's helper:", count(HLA, "message.h", "ambassador.h", "federate.h", "federate.cc"))
    print("LRD's checkpoints:", count(COMBAT, "state.h"))
    print(f"starting: LRD {count(COMBAT, 'combat.yaml')}, HLA {count(HLA, 'run.sh')}")
    models = ("models.h", "models.cc", "physics.h", "scenario.h", "scenario.cc")
    print("shared models:", count(COMBAT, *models))


def outcomes(options: argparse.Namespace) -> None:
    """Whether the two agree, seed by seed."""
    for seed in range(options.runs):
        ours = run("LRD", seed)
        print(f"seed {seed}: LRD has {ours}; HLA is {likeness(ours, run('HLA', seed))}")


def ties(options: argparse.Namespace) -> None:
    """Whether one seed repeats if ties are left in the RTI's order."""
    runs = [run("HLA", unsorted=True) for _ in range(options.runs)]
    print(*runs, sep="\n")
    print(len({frozenset(each.outcome.items()) for each in runs}), "different outcomes")


def tenfold(scenario: str) -> str:
    """Ten times the aircraft, missiles and channels, in the same time."""
    scenario = re.sub(r"\b((?:aircraft|missiles|channels): \d+)", r"\g<1>0", scenario)
    return re.sub(r"spacing: (\d+)", lambda found: f"spacing: {int(found[1]) / 10}", scenario)


def times(options: argparse.Namespace) -> None:
    """The two take turns, at both sizes."""
    with tempfile.TemporaryDirectory() as folder:
        large = Path(folder, "tenfold.yaml")
        large.write_text(tenfold(SCENARIO.read_text()))
        for scenario in (SCENARIO, large):
            turns = [
                (run("LRD", 0, scenario), run("HLA", 0, scenario)) for _ in range(options.rounds)
            ]
            print(f"{scenario.name}: {turns[0][0]}; HLA is", *{likeness(*turn) for turn in turns})
            for system, runs in zip(("LRD", "HLA"), zip(*turns, strict=True), strict=True):
                walls = sorted(each.wall for each in runs)
                wall, cpu = statistics.median(walls), statistics.median(each.cpu for each in runs)
                print(
                    f"  {system}: {wall:.2f} s ({walls[0]:.2f} to {walls[-1]:.2f}), CPU {cpu:.2f} s"
                )


def descendants(pid: int) -> Iterator[int]:
    """The processes that this one has started, and theirs."""
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in map(int, children.read_text().split()):
            yield child
            yield from descendants(child)


def is_federate(pid: int, name: str) -> bool:
    """An HLA federate has its name as an argument, and one of LRD's in its environment."""
    words = b"".join(Path(f"/proc/{pid}/{part}").read_bytes() for part in ("cmdline", "environ"))
    return f"{name}\0".encode() in words


def disturb(arguments: list[str], after: float, number: signal.Signals) -> None:
    """Signals battery-1, and prints what follows with its delay. A stop lasts ten seconds."""
    with subprocess.Popen(
        arguments, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        assert process.stdout
        time.sleep(after)
        victim = next(pid for pid in descendants(process.pid) if is_federate(pid, "battery-1"))
        start = time.monotonic()
        os.kill(victim, number)
        if number == signal.SIGSTOP:
            threading.Timer(10, os.kill, (victim, signal.SIGCONT)).start()
        limit = threading.Timer(after * 10 + 60, process.terminate)
        limit.start()
        for line in process.stdout:
            print(f"  {time.monotonic() - start:7.3f} s  {line}", end="")
        limit.cancel()
    print(f"  {time.monotonic() - start:7.3f} s  exit status {process.returncode}")


def losses(_: argparse.Namespace) -> None:
    """A federate is killed, or stopped, a third of the way through."""
    # LRD's run is paced to six seconds, so that the signal comes during the raid.
    cases = {
        "LRD": ([*command("LRD"), "--rate=100"], 2.0),
        "HLA": (command("HLA"), run("HLA").wall / 3),
    }
    for number in (signal.SIGKILL, signal.SIGSTOP):
        for system, (arguments, after) in cases.items():
            print(f"{system}, {number.name}:")
            disturb(arguments, after, number)


def main() -> None:
    """Runs the parts that are named, or all."""
    parts = {part.__name__: part for part in (lines, outcomes, ties, times, losses)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", choices=parts, help="by default, all")
    parser.add_argument("--runs", type=int, default=10, help="of outcomes and ties (default 10)")
    parser.add_argument("--rounds", type=int, default=3, help="of times (default 3)")
    options = parser.parse_args()
    for name in options.parts or parts:
        print(f"== {name}", flush=True)
        parts[name](options)


if __name__ == "__main__":
    main()
