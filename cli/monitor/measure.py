"""Measures the monitor with 10,000 moving entities. docs/monitor.md has the figures.

./dev bazel build //cli:lrd //tests/integration:crowd
$(./dev prefix)/bin/python -B cli/monitor/measure.py
"""

import json
import os
import random
import re
import statistics
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from browser import Page, start_chromium
from selenium.webdriver import Chrome

BUILT = Path(__file__).resolve().parents[2] / "bazel-bin"
LRD = str(BUILT / "cli/lrd")
SECONDS = 15

# For each frame, the time since the last; and the time in the page's own animation callbacks.
TIME_FRAMES = """
const [gaps, work, request] = [[], [], requestAnimationFrame];
window.requestAnimationFrame = (callback) => request((now) => {
  const began = performance.now();
  callback(now);
  if (work.length > 0) work[work.length - 1] += performance.now() - began;
});
const next = () => new Promise(request);
return (async () => {
  for (let last = await next(), end = last + arguments[0] * 1000; last < end;) {
    work.push(0);
    const now = await next();
    gaps.push(now - last);
    last = now;
  }
  window.requestAnimationFrame = request;
  return [gaps, work];
})();
"""


@contextmanager
def running(*arguments: str) -> Iterator[tuple[int, str]]:
    """The lrd command's process id, and the address that it prints if it is a monitor."""
    with subprocess.Popen(
        [LRD, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        assert process.stderr is not None
        try:
            line = next(line for line in process.stderr if "watch it at" in line)
            yield process.pid, line.split()[-1]
        finally:
            process.terminate()
            process.communicate()


def cpu_seconds(pid: int, with_children: bool = False) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    seconds = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    for children in Path(f"/proc/{pid}/task").glob("*/children") if with_children else []:
        seconds += sum(cpu_seconds(int(child), True) for child in children.read_text().split())
    return seconds


def peak_megabytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1000


def spread(milliseconds: list[float]) -> str:
    cuts = statistics.quantiles(milliseconds, n=100, method="inclusive")
    return f"p50 {cuts[49]:.1f} ms, p99 {cuts[98]:.1f} ms"


def time_page(title: str, page: Page, pid: int) -> None:
    time.sleep(2)
    browser = page.chromium.service.process.pid
    before = cpu_seconds(pid), cpu_seconds(browser, True)
    gaps, work = page.script(TIME_FRAMES, SECONDS)
    own = (cpu_seconds(pid) - before[0]) / SECONDS
    browsers = (cpu_seconds(browser, True) - before[1]) / SECONDS
    print(f"{title}: {len(gaps) / SECONDS:.0f} frames a second, {spread(gaps)}")
    print(f"  script {spread(work)}; lrd {own:.0%} of a core, Chromium {browsers:.0%}")
    print(f"  lrd's peak memory {peak_megabytes(pid)} MB; {page.text('#map-note')}")


def measure_live(chromium: Chrome, crowd: str) -> None:
    for rate in ["1", "10"]:
        with running("run", crowd, "--rate", rate, "--monitor") as (pid, url):
            page = Page(chromium, url)
            page.wait_for_text("#map-note", "10,000 in view")
            time_page(f"live, {rate} steps a second", page, pid)
            page.find("#map").send_keys("++++++")
            time_page("  zoomed in", page, pid)
            chromium.get("about:blank")


def measure_replay(chromium: Chrome, crowd: str, recording: str) -> None:
    subprocess.run([LRD, "run", crowd, "--record", recording], check=True, capture_output=True)
    began = time.monotonic()
    with running("monitor", recording) as (pid, url):
        while json.load(urllib.request.urlopen(f"{url}api/status"))["run"]["loading"]:
            time.sleep(0.1)
        print(f"recording: read in {time.monotonic() - began:.1f} s")
        seeks = []
        for seconds in random.Random(1).sample(range(600), 100):
            began = time.monotonic()
            urllib.request.urlopen(f"{url}api/frame?time_ns={seconds * 10**9}").read()
            seeks.append((time.monotonic() - began) * 1000)
        print(f"  seeks: {spread(seeks)}")
        time_page("  played at rate 10", Page(chromium, url), pid)


def measure_slowdown(crowd: str) -> None:
    took: dict[str, list[float]] = {"--json": [], "--monitor": []}
    for flag in [*took] * 5:
        command = list(dict.fromkeys([LRD, "run", crowd, "--json", flag]))
        summary = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        took[flag].append(summary["wall_seconds"])
    alone, watched = (statistics.median(each) for each in took.values())
    print(f"unpaced: {alone:.2f} s alone, and {watched:.2f} s with the monitor")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        program = [str(BUILT / "tests/integration/crowd")]
        movers = [
            {"name": f"mover-{n}", "run": program, "params": {"place": n, "regions": False}}
            for n in range(2)
        ]
        crowd = folder / "crowd.yaml"
        crowd.write_text(json.dumps({"name": "crowd", "until": "600s", "federates": movers}))
        with start_chromium(folder / "profile") as chromium:
            measure_live(chromium, str(crowd))
            measure_replay(chromium, str(crowd), str(folder / "crowd.lrd"))
        measure_slowdown(str(crowd))


if __name__ == "__main__":
    main()
