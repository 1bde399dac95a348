"""LRD, a lightweight run-time for distributed simulation.

    with lrd.Federate() as federate:
        ping = federate.publish("Ping")
        federate.subscribe("Ping", lambda message: print(message["x"]))
        for t in federate.steps(0.1):
            federate.send(ping, {"x": t})

Times are in seconds, and are kept to the nanosecond. Where one is taken, so is a timedelta.
"""

import math
from typing import Final

from lrd._core import (
    Class,
    ClockReading,
    ClockState,
    Departure,
    DepartureKind,
    Federate,
    Hertz,
    Message,
    MessageKind,
    Order,
    Ownership,
    OwnershipKind,
    Pace,
    Steps,
)
from lrd.errors import (
    AlreadyExistsError,
    CancelledError,
    Error,
    InvalidArgumentError,
    LimitExceededError,
    NotFoundError,
    RefusedError,
    RunFailedError,
    TimedOutError,
    UnavailableError,
    WrongStateError,
)
from lrd.values import Encoded, Enumerator, Region

FOREVER: Final = math.inf

__all__ = [
    "FOREVER",
    "AlreadyExistsError",
    "CancelledError",
    "Class",
    "ClockReading",
    "ClockState",
    "Departure",
    "DepartureKind",
    "Encoded",
    "Enumerator",
    "Error",
    "Federate",
    "Hertz",
    "InvalidArgumentError",
    "LimitExceededError",
    "Message",
    "MessageKind",
    "NotFoundError",
    "Order",
    "Ownership",
    "OwnershipKind",
    "Pace",
    "RefusedError",
    "Region",
    "RunFailedError",
    "Steps",
    "TimedOutError",
    "UnavailableError",
    "WrongStateError",
]
