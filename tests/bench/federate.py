"""The workloads lockstep, pingpong and fanout of `lrd bench`, for its --program.

Run it as `federate.py python` for the package, or as `federate.py grpc` for the gateway.
"""

import struct
import sys
import time
from collections.abc import Callable
from typing import Any, Protocol

HEAD = struct.Struct("<QII")  # The sender's count, its index, and whether this is the last.
WARM_UP = 20

Callback = Callable[[bytes], None]


class Member(Protocol):
    """What the workloads need of an interface. Each member has one object, which it updates."""

    index: int
    count: int
    parameters: dict[str, str]

    def declare(self, publishes: str, subscribes: str, timed: bool, take: Callback) -> None: ...
    def update(self, data: bytes) -> None: ...
    def step(self) -> None: ...
    def poll(self) -> None: ...
    def synchronize(self) -> None: ...
    def finish(self, results: dict[str, float]) -> None: ...


class OnThePackage:
    """A member that uses `import lrd`."""

    def __init__(self) -> None:
        import lrd

        self.federate = federate = lrd.Federate(0.001)
        self.index, self.count, self.parameters = (
            federate.index,
            federate.count,
            federate.parameters,
        )

    def declare(self, publishes: str, subscribes: str, timed: bool, take: Callback) -> None:
        import lrd

        def on_message(message: lrd.Message) -> None:
            if (data := message.get("data")) is not None:
                take(data)

        order = lrd.Order.TIMESTAMP if timed else lrd.Order.RECEIVE
        self.object = self.federate.register(self.federate.publish(publishes, order))
        self.federate.subscribe(subscribes, on_message)

    def update(self, data: bytes) -> None:
        self.federate.update(self.object, {"data": data})

    def step(self) -> None:
        self.federate.step()

    def poll(self) -> None:
        self.federate.poll(1)

    def synchronize(self) -> None:
        self.federate.synchronize("ready")

    def finish(self, results: dict[str, float]) -> None:
        for name, figure in results.items():
            self.federate.report(name, figure)
        self.federate.resign()


class OnTheGateway:
    """A member that uses grpcio, as the example does."""

    def __init__(self) -> None:
        from gateway_pb2 import Call
        from hello_grpc import Stream

        self.call = Call
        self.stream = Stream(print)
        self.stream.join(step_ns=1_000_000)
        seat = self.stream.seat
        self.index, self.count, self.parameters = seat.index, seat.count, dict(seat.parameters)
        self.unsent = 0

    def declare(self, publishes: str, subscribes: str, timed: bool, take: Callback) -> None:
        self.stream.on_message = lambda m: take(m.values[0].data) if m.values else None
        self.stream.add(self.call(publish={"class_name": publishes, "receive_order": not timed}))
        self.stream.add(self.call(register_object={"class_name": publishes, "object_name": "o"}))
        self.stream.add(self.call(subscribe=subscribes))

    def update(self, data: bytes) -> None:
        call = self.call()
        call.update.object_name = "o"
        call.update.values.add(name="data", data=data)
        self.stream.add(call)
        self.unsent += 256 + len(data)
        if self.unsent > 4 << 20:  # Waiting for an answer keeps the client's own queue short.
            self.wait(id=1, read_clock={})

    def wait(self, **call: Any) -> None:
        self.unsent = 0
        self.stream.wait(self.call(**call))

    def step(self) -> None:
        self.wait(step={})

    def poll(self) -> None:
        self.wait(poll_ns=1_000_000_000)

    def synchronize(self) -> None:
        self.wait(synchronize="ready")

    def finish(self, results: dict[str, float]) -> None:
        for name, figure in results.items():
            self.stream.add(self.call(report={"name": name, "number": figure}))
        self.wait(resign={})


class Traffic:
    """Makes this member's messages, and checks every byte of the others'."""

    def __init__(self, member: Member) -> None:
        self.index = member.index
        self.seconds = float(member.parameters["seconds"])
        self.size = int(member.parameters["bytes"])
        self.filling = (bytes(range(256)) * (self.size // 256 + 1))[HEAD.size : self.size]
        self.expected = [0] * member.count
        self.sent = self.received = 0
        self.began = time.perf_counter()
        self.ended = False

    def next(self) -> bytes:
        """Member 0 marks its last message once the time is up."""
        if self.sent == WARM_UP:
            self.began = time.perf_counter()
        last = self.index == 0 and self.sent > WARM_UP and self.elapsed() >= self.seconds
        self.ended |= last
        self.sent += 1
        return HEAD.pack(self.sent - 1, self.index, last) + self.filling

    def check(self, data: bytes) -> None:
        count, sender, last = HEAD.unpack_from(data)
        if (
            count != self.expected[sender]
            or len(data) != self.size
            or not data.endswith(self.filling)
        ):
            raise ValueError("a message was damaged, lost or out of order")
        self.expected[sender] += 1
        self.received += 1
        self.ended |= last == 1

    def elapsed(self) -> float:
        return time.perf_counter() - self.began


def lockstep(member: Member, traffic: Traffic) -> dict[str, float]:
    member.declare("State", "State", True, traffic.check)
    while True:
        member.step()
        if traffic.received != traffic.sent * (member.count - 1):
            raise ValueError("a step was granted without all of its updates")
        if traffic.ended:
            return {"steps_per_second": (traffic.sent - WARM_UP) / traffic.elapsed()}
        member.update(traffic.next())


def pingpong(member: Member, traffic: Traffic) -> dict[str, float]:
    member.declare(f"From {member.index}", f"From {1 - member.index}", False, traffic.check)
    member.synchronize()
    trips = []
    while not traffic.ended:
        began = time.perf_counter()
        if member.index == 0:
            member.update(traffic.next())
        while traffic.received < traffic.sent + member.index:
            member.poll()
        if member.index == 1:
            member.update(traffic.next())
        trips.append((time.perf_counter() - began) * 1e6)
    trips = sorted(trips[WARM_UP:])
    figures = {"p50_us": trips[len(trips) // 2], "p99_us": trips[len(trips) * 99 // 100]}
    return figures if member.index == 0 else {}


def fanout(member: Member, traffic: Traffic) -> dict[str, float]:
    classes = ("Feed", "Nothing") if member.index == 0 else ("Nothing", "Feed")
    member.declare(*classes, False, traffic.check)
    member.synchronize()
    # From before the publisher can send, so that what waits in queues gains nothing.
    traffic.began = time.perf_counter()
    member.synchronize()
    while not traffic.ended:
        if member.index == 0:
            member.update(traffic.next())
        else:
            member.poll()
    return {"messages_per_second": traffic.received / traffic.elapsed()} if member.index else {}


def main() -> None:
    member: Member = OnThePackage() if sys.argv[1] == "python" else OnTheGateway()
    workloads = {"lockstep": lockstep, "pingpong": pingpong, "fanout": fanout}
    member.finish(workloads[member.parameters["workload"]](member, Traffic(member)))


if __name__ == "__main__":
    main()
