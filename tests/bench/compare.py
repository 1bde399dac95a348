"""Prints LRD's figures beside the raw limits and the peers at hand. Run it as `./dev bench`."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from cells import CELLS, WITH_PEERS, Cell, Figures

HERE = Path(__file__).resolve().parent
HOSTS = str(HERE.parents[1] / "tools/hosts.sh")
BUILT = HERE.parents[1] / "bazel-bin"
PYTHON_PATH = f"{BUILT}/federates/python:{BUILT}/federates/examples"


def find_peers(folder: Path | None) -> dict[str, list[str]]:
    """The command of each program that is measured beside LRD."""
    peers = {name: [str(BUILT / "tests/bench" / name)] for name in ("raw", "zeromq")}
    if shutil.which("ddsperf"):
        peers["cyclone"] = [sys.executable, str(HERE / "cyclone.py")]
    for path in sorted(folder.iterdir()) if folder else []:
        if path.is_file() and os.access(path, os.X_OK):
            peers[path.name] = [str(path.resolve())]
    return peers


def lrd_command(cell: Cell, seconds: float) -> list[str]:
    """The case as `lrd bench` runs it, with its default settings."""
    command = [str(BUILT / "cli/lrd"), "bench", cell.workload, "--json", *cell.flags]
    command += [
        "--federates",
        str(cell.processes),
        "--bytes",
        str(cell.size),
        "--seconds",
        str(seconds),
    ]
    if cell.interface:
        command += [
            "--program",
            f"PYTHONPATH={PYTHON_PATH} {sys.executable} -B {HERE}/federate.py {cell.interface}",
        ]
    if cell.place == "hosts":
        command += ["--interface", "eth0", "--launcher", HOSTS + " on {}"]
    return command


def figure_of(command: list[str], cell: Cell, seconds: float) -> float | None:
    """Runs one program once. Gives nothing if it lacks the case, and says so if it fails."""
    try:
        output = subprocess.check_output(command, text=True, timeout=120 + 4 * seconds)
    except subprocess.SubprocessError as error:
        print(f"{cell.title}: {error}", file=sys.stderr)
        return None
    return float(json.loads(output)[cell.figure]) if output.strip() else None


def measure(cell: Cell, options: argparse.Namespace) -> Figures:
    """The median of each program's runs, which alternate. Needs the cell's test hosts."""
    seconds = max(options.seconds, cell.least_seconds)
    commands = {"lrd": lrd_command(cell, seconds)}
    case = [cell.place, cell.workload, str(cell.processes), str(cell.size), str(seconds)]
    for name, command in find_peers(options.peers).items() if cell in WITH_PEERS else []:
        if name != "raw" or not cell.loss:  # It repairs nothing.
            commands[name] = command + case
    if cell.loss and cell.workload == "lockstep":
        commands["lossless"] = commands["lrd"]
    subprocess.run([HOSTS, "offload", "on" if cell.offload else "off"], check=True)
    runs = defaultdict(list)
    for _ in range(options.rounds):
        for name, command in commands.items():
            subprocess.run([HOSTS, "loss", str(0 if name == "lossless" else cell.loss)], check=True)
            if (figure := figure_of(command, cell, seconds)) is not None:
                runs[name].append(figure)
    return {name: statistics.median(figures) for name, figures in runs.items()}


def short(figure: float) -> str:
    """Three significant digits."""
    scale, unit = (1e6, "M") if figure >= 999_500 else (1e3, "k") if figure >= 999.5 else (1, "")
    return f"{figure / scale:.3g}{unit}"


def row(cell: Cell, figures: Figures) -> str:
    """One line of the Markdown table."""
    verdict = cell.aim
    if cell.target:
        try:
            target = cell.target(figures)
            verdict += (
                f": {short(target)}, {'met' if cell.is_met(figures['lrd'], target) else 'MISSED'}"
            )
        except KeyError as missing:
            verdict += f": no figure from {missing}"
    shown = {name: short(figure) for name, figure in figures.items()}
    ours, raw = shown.pop("lrd", "failed"), shown.pop("raw", "")
    peers = ", ".join(f"{name} {figure}" for name, figure in shown.items())
    return f"| {cell.title} | {ours} | {raw} | {peers} | {verdict} |"


def main() -> int:
    """Runs each row on test hosts of its own. Fails only if LRD does."""
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("--peers", type=Path, help="a folder of programs that measure more peers")
    parser.add_argument("--only", default="", help="a regular expression for the rows to run")
    parser.add_argument("--seconds", type=float, default=1.0, help="of each run (default 1)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each program (default 3)")
    parser.add_argument("--cell", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.cell is not None:
        figures = measure(CELLS[options.cell], options)
        print(row(CELLS[options.cell], figures), flush=True)
        return 0 if "lrd" in figures else 1
    chosen = [i for i, cell in enumerate(CELLS) if re.search(options.only, cell.title)]
    if not chosen:
        parser.error(f"no row matches '{options.only}'")
    if options.peers and not options.peers.is_dir():
        parser.error(f"{options.peers} is not a folder")
    print(
        "| Case | LRD | Raw limit | Peers | Target |\n| --- | --- | --- | --- | --- |", flush=True
    )
    failed = False
    for index in chosen:
        hosts = CELLS[index].processes if CELLS[index].place == "hosts" else 1
        command = [HOSTS, "run", str(hosts), sys.executable, *sys.argv, "--cell", str(index)]
        failed |= subprocess.run(command, check=False).returncode != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
