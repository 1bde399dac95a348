"""The rows of the table: each workload, and what LRD is to reach in it."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

# The figure of each program that ran, by its name.
Figures = Mapping[str, float]


@dataclass(frozen=True)
class Cell:
    """One case, which every program at hand runs in turn."""

    place: str  # "one" host, or one test host for each process: "hosts".
    workload: str
    processes: int
    figure: str
    size: int = 64
    loss: int = 0  # In percent.
    offload: bool = True
    least_seconds: float = 0  # For a case that takes long to settle.
    flags: tuple[str, ...] = ()  # For `lrd bench`.
    interface: str = ""  # "python" or "grpc", instead of C++.
    aim: str = ""
    # What the aim comes to. Raises KeyError if a peer that it needs is missing.
    target: Callable[[Figures], float] | None = None

    @property
    def title(self) -> str:
        """Names the row."""
        where = "one host" if self.place == "one" else "across hosts"
        words = [where, self.workload, f"N={self.processes}", f"{self.size} B"]
        words += [self.interface] if self.interface else []
        words += [f"{self.loss}% loss"] if self.loss else []
        words += [] if self.offload else ["offload off"]
        words += [" ".join(self.flags)] if self.flags else []
        return ", ".join([*words, self.figure])

    def is_met(self, ours: float, target: float) -> bool:
        """Rates are to be high, and all else low."""
        return ours >= target if self.figure.endswith("_per_second") else ours <= target


def times(factor: float, peer: str) -> Callable[[Figures], float]:
    """A target that is a multiple of one peer's figure."""
    return lambda figures: factor * figures[peer]


def fan_out_target(figures: Figures) -> float:
    """Twice the best transport, unless that is beyond 70% of the raw limit."""
    best = max(figures[peer] for peer in ("aeron", "zeromq", "cyclone"))
    return min(2 * best, 0.7 * figures["raw"])


STEPS = "steps_per_second"
MESSAGES = "messages_per_second"
FAN_OUTS = [(subscribers + 1, size) for size in (64, 1024) for subscribers in (1, 4)]


def on_one_host() -> Iterator[Cell]:
    """The rows in which SIL Kit uses Unix sockets."""
    for n in (2, 4, 8, 16):
        yield Cell("one", "lockstep", n, STEPS, aim="10x silkit", target=times(10, "silkit"))
    yield Cell("one", "pingpong", 2, "p50_us", aim="silkit / 10", target=times(0.1, "silkit"))
    for n, size in FAN_OUTS:
        yield Cell("one", "fanout", n, MESSAGES, size, aim="5x silkit", target=times(5, "silkit"))
    for n in (16, 256):
        yield Cell("one", "ring", n, STEPS, least_seconds=5)


def across_hosts() -> Iterator[Cell]:
    """The rows in which SIL Kit uses TCP."""
    for n, factor in ((2, 3), (4, 3), (8, 3), (16, 5)):
        yield Cell(
            "hosts", "lockstep", n, STEPS, aim=f"{factor}x silkit", target=times(factor, "silkit")
        )
    yield Cell("hosts", "pingpong", 2, "p50_us", aim="1.25x aeron", target=times(1.25, "aeron"))
    for n, size in FAN_OUTS:
        yield Cell(
            "hosts", "fanout", n, MESSAGES, size, aim="2x best, or 70% raw", target=fan_out_target
        )
    yield Cell("hosts", "fanout", 2, MESSAGES, 1024, offload=False)
    for loss in (1, 5):
        for n, size in FAN_OUTS:
            yield Cell(
                "hosts",
                "fanout",
                n,
                MESSAGES,
                size,
                loss,
                offload=False,
                aim="1.5x aeron",
                target=times(1.5, "aeron"),
            )
    yield Cell(
        "hosts", "pingpong", 2, "p99_us", loss=1, aim="cyclone / 5", target=times(0.2, "cyclone")
    )
    yield Cell(
        "hosts", "lockstep", 4, STEPS, loss=1, aim="lossless / 2", target=times(0.5, "lossless")
    )


def without_peers() -> Iterator[Cell]:
    """The rows that show how LRD's own cost grows."""
    yield Cell("one", "startup", 8, "first_grant_ms", aim="200", target=lambda _: 200)
    yield Cell("one", "startup", 8, "private_mib", aim="30", target=lambda _: 30)
    for place in ("one", "hosts"):
        for count in ("1000", "100000"):
            yield Cell(place, "objects", 2, "updates_per_second", flags=("--objects", count))
        yield Cell(
            place,
            "objects",
            2,
            "register_seconds",
            flags=("--objects", "100000"),
            aim="1",
            target=lambda _: 1,
        )
        yield Cell(place, "phold", 4, "events_in_all_per_second")
        yield Cell(place, "fanout", 2, MESSAGES, 1 << 20)
        recorded = ("--recorded",)
        yield Cell(
            place,
            "fanout",
            2,
            MESSAGES,
            flags=recorded,
            least_seconds=3,
            aim="500k",
            target=lambda _: 500_000,
        )
        yield Cell(place, "lockstep", 4, STEPS, flags=recorded)
        for compute in ("50us", "1ms"):
            yield Cell(place, "lockstep", 4, STEPS, flags=("--compute", compute))


def interfaces() -> Iterator[Cell]:
    """The rows that show what Python and the gateway cost."""
    for interface in ("", "python", "grpc"):
        for size in (64, 1 << 20):
            for workload, figure in (
                ("lockstep", STEPS),
                ("pingpong", "p50_us"),
                ("fanout", MESSAGES),
            ):
                yield Cell("one", workload, 2, figure, size, interface=interface)


def python_lockstep() -> Iterator[Cell]:
    """The rows in which Python is to beat SIL Kit's C++."""
    for n in (2, 4, 8, 16):
        yield Cell(
            "one", "lockstep", n, STEPS, interface="python", aim="silkit", target=times(1, "silkit")
        )


WITH_PEERS = [*on_one_host(), *across_hosts(), *python_lockstep()]
# By their titles, so that each is run once, and with the peers if it has any.
CELLS = list({c.title: c for c in [*interfaces(), *without_peers(), *WITH_PEERS]}.values())
