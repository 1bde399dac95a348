"""Cyclone DDS across test hosts, through its own ddsperf. ranks.h has the command line."""

import json
import os
import re
import statistics
import subprocess
import sys
from pathlib import Path

HOSTS = str(Path(__file__).resolve().parents[2] / "tools/hosts.sh")
DEFAULT = "<General><Interfaces><NetworkInterface name='eth0'/></Interfaces></General>"
TUNED = DEFAULT + (
    "<General><MaxMessageSize>1456B</MaxMessageSize></General><Internal><NackDelay>1ms</NackDelay>"
    "<HeartbeatInterval min='1ms' minsched='1ms'>1ms</HeartbeatInterval></Internal>"
)


def ddsperf(settings: str, seconds: float, modes: list[list[str]]) -> list[str]:
    """Runs each mode on a host of its own, and returns what each printed."""
    # It prints once a second, and a subscriber's first line includes discovery.
    flags = ["-D", str(max(round(seconds), 1) + 1.2)]
    processes = [
        subprocess.Popen(
            [HOSTS, "on", str(host), "ddsperf", *flags, *mode],
            env=os.environ | {"CYCLONEDDS_URI": settings},
            stdout=subprocess.PIPE,
            text=True,
        )
        for host, mode in enumerate(modes, 1)
    ]
    return [process.communicate()[0] for process in processes]


def fan_out(settings: str, processes: int, size: str, seconds: float) -> float:
    """Messages a second at the slowest subscriber."""
    outputs = ddsperf(settings, seconds, [["pub", "size", size], *[["sub"]] * (processes - 1)])
    rates = [re.findall(r"rate ([\d.]+) kS/s", output)[1:] for output in outputs[1:]]
    return min(1e3 * statistics.mean(map(float, each or ["0"])) for each in rates)


def round_trips(size: str, seconds: float) -> dict[str, float]:
    """Percentiles of the round trip, of which ddsperf prints half."""
    output = ddsperf(TUNED, seconds, [["ping", "size", size], ["pong"]])[0]
    return {
        f"p{percent}_us": 2
        * statistics.median(map(float, re.findall(rf" {percent}% ([\d.]+)us", output)))
        for percent in (50, 99)
    }


def main() -> None:
    """Prints the figures of one case, with the better settings for a fan-out."""
    place, workload, processes, size, seconds = sys.argv[1:]
    if place == "hosts" and workload == "pingpong":
        print(json.dumps(round_trips(size, float(seconds))))
    if place == "hosts" and workload == "fanout":
        rate = max(fan_out(each, int(processes), size, float(seconds)) for each in (DEFAULT, TUNED))
        print(json.dumps({"messages_per_second": rate}))


if __name__ == "__main__":
    main()
