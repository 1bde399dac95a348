import array
import gc
import itertools
import os
import signal
import subprocess
import sys
import threading
import weakref
from datetime import timedelta

import lrd
import numpy as np
import pytest
from google.protobuf.duration_pb2 import Duration

from conftest import together


def script(text, **more):
    return {"run": [sys.executable, "-c", "import lrd, sys\n" + text], **more}


def carry(run, values):
    """The message that another federate gets, kept past its callback and the run."""
    run({"a": {}, "b": {}}, until="3s")
    got = []

    def a():
        with lrd.Federate(1, name="a") as f:
            data = f.publish("Data")
            for t in f.steps():
                f.send(data, values if t == 0 else {"later": b"x" * 10_000})

    def b():
        with lrd.Federate(1, name="b") as f:
            f.subscribe("Data", got.append)
            list(f.steps())

    together(a, b)
    return got[0]


def test_values_arrive_as_what_they_were(run):
    plain = {
        "i": -(2**63),
        "u": 2**64 - 1,
        "x": 0.1,
        "s": "gr\u00fcn\udcff",
        "b": b"\0\xff",
        "e": "",
    }
    others = {
        "yes": (True, 1),
        "wait": (timedelta(milliseconds=1), 1_000_000),
        "proto": (Duration(seconds=3), b"\x08\x03"),
        "mutable": (bytearray(b"ab"), b"ab"),
        "view": (memoryview(b"abcd")[::2], b"ac"),
        "f4": (np.float32(0.5), 0.5),
        "i2": (np.int16(-3), -3),
        "flag": (np.True_, 1),
    }
    message = carry(run, plain | {name: sent for name, (sent, _) in others.items()})
    expected = plain | {name: got for name, (_, got) in others.items()}
    assert message.values == dict(message) == expected
    assert [type(message[name]) for name in expected] == [type(v) for v in expected.values()]
    assert (message.sender, message.time, message.kind) == ("a", 1, lrd.MessageKind.INTERACTION)
    assert "x" in message and message.get("absent", 7) == 7
    with pytest.raises(KeyError, match=r"^this 'Data' message from a has no value 'y'"):
        message["y"]


def test_arrays_keep_their_type_and_shape(run):
    grid = np.arange(24).reshape(2, 3, 4)
    arrays = {t: grid.astype(t) for t in ("?", "u1", "i4", "f2", "f8", "c16")}
    arrays |= {"turned": grid.T, "row": grid[0, 0], "none": np.zeros((0, 3)), "big": np.ones(10**6)}
    message = carry(run, arrays | {"plain": array.array("h", [1, 2])})
    for name, sent in arrays.items():
        np.testing.assert_array_equal(message[name], sent, strict=True)
        assert message[name].flags.aligned and message[name].flags.writeable
    np.testing.assert_array_equal(message["plain"], np.array([1, 2], "i2"), strict=True)


def test_what_cannot_travel_is_refused_and_the_federate_goes_on(run):
    started = run({"a": {}}, until="0s")
    with lrd.Federate(1, name="a") as f:
        data = f.publish("Data")
        odd = [np.array(["a"]), np.array([None]), np.ones(2, ">f8"), np.datetime64("2020"), 1j]
        odd += [np.ma.array([1], mask=[1]), np.zeros(2, "m8[s]")]
        for value in [None, {1, 2}, np.complex64(1), *odd]:
            with pytest.raises(TypeError, match="the value 'v' is"):
                f.send(data, {"v": value})
        with pytest.raises(ValueError, match="object model"):
            f.send(data, {"v": [1, 2]})
        with pytest.raises(ValueError, match="64 bits"):
            f.send(data, {"v": 2**64})
        with pytest.raises(TypeError):
            f.advance_to(float("nan"))
        f.start()
        with pytest.raises(lrd.InvalidArgumentError, match="earliest"):
            f.send(data, at=0.5)
    assert started.summary()["status"] == "finished"


def test_steps_parameters_and_results(run):
    params = {"n": 3, "on": "yes", "scan": "20ms", "word": "hi"}
    started = run({"a": {"params": params}}, until="1s")
    with lrd.Federate(name="a") as f:
        assert list(f.steps(lrd.Hertz(3), until=0.5)) == [0, 0.333333333]
        assert (f.now_ns, f.lookahead) == (333_333_333, 0.333333333)
        assert list(f.steps()) == [0.666666666, 1]
        assert f.finished and f.until == 1
        with pytest.raises(lrd.WrongStateError):
            f.steps(2)
        assert (f.parameter("n", int), f.parameter("n", 0.0), f.parameter("on", False)) == (
            3,
            3,
            True,
        )
        assert (f.parameter("absent", 5), f.parameter("absent", None)) == (5, None)
        assert f.time_parameter("scan") == 0.02
        with pytest.raises(ValueError, match="'word' is 'hi', but must be a number"):
            f.parameter("word", float)
        f.report("n", np.int64(4))
    assert started.results("a") == {"n": 4}


def test_objects_events_and_departures(run):
    run({"a": {}, "b": {}})
    seen = []

    def a():
        with lrd.Federate(name="a", lookahead=0) as f:
            car = f.register(f.publish("Car"), "car", {"x": 0})
            f.update(car, {"x": 1}, at=2.5)
            f.advance_to(4)
            f.remove(car)
            return car

    def b():
        with lrd.Federate(name="b", lookahead=0) as f:
            note = lambda m: seen.append((m.kind.name, f.now, m.object))  # noqa: E731
            f.subscribe("Car", note, note)
            f.on_departure(lambda d: seen.append((d.kind.name, d.name)))
            while f.next_event():
                pass

    car, _ = together(a, b)
    assert seen == [
        ("DISCOVER", 0, car),
        ("UPDATE", 2.5, car),
        ("REMOVE", 4, car),
        ("RESIGNED", "a"),
    ]


def test_a_wait_yields_to_signals_timeouts_and_other_threads(run):
    started = run({"a": {}, "b": {}}, until="0s")
    waiting = threading.Event()
    signal.signal(
        signal.SIGINT, signal.default_int_handler
    )  # A test may be started with it ignored.
    with lrd.Federate(1, name="a", warn_after=0.01, log=lambda _: waiting.set()) as f:

        def meanwhile(action):
            waiting.clear()
            threading.Thread(target=lambda: waiting.wait() and action()).start()

        def intrude():
            with pytest.raises(lrd.WrongStateError, match="another thread"):
                f.publish("Late")
            f.cancel()

        with pytest.raises(TimeoutError, match="a has waited"):
            f.step(timeout=0.05)
        meanwhile(lambda: os.kill(os.getpid(), signal.SIGINT))
        with pytest.raises(KeyboardInterrupt):
            f.step()
        meanwhile(intrude)
        with pytest.raises(lrd.CancelledError):
            f.step()
        meanwhile(lambda: lrd.Federate(name="b").resign())
        assert f.step()
    assert started.summary()["status"] == "finished"


def test_connecting_yields_to_signals(run):
    run({"a": {}})
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    with pytest.raises(KeyboardInterrupt):
        lrd.Federate(services="127.0.0.1:1", connect_timeout=lrd.FOREVER)
    signal.signal(signal.SIGALRM, previous)


def test_an_exception_in_a_callback_passes_through_the_advance(run):
    sender = (
        "with lrd.Federate(1) as f:\n c = f.publish('C'); f.send(c, {'n': 1}); f.send(c, {'n': 0})"
    )
    run({"a": script(sender), "b": {}}, until="0s")
    seen = []
    with lrd.Federate(1, name="b") as f:
        f.subscribe("C", lambda m: seen.append(1 / (m["n"] - 1)))
        with pytest.raises(ZeroDivisionError):
            f.step()
        assert f.step() and seen == [-1]


def test_stop_iteration_in_a_callback_is_not_the_end_of_the_run(run):
    run({"a": script("with lrd.Federate(1) as f: f.send(f.publish('C'))"), "b": {}}, until="1s")
    with lrd.Federate(name="b") as f:
        f.lookahead = 0
        f.subscribe("C", lambda _: next(iter([])))
        with pytest.raises(RuntimeError, match="StopIteration"):
            list(f.steps(1))
        assert f.lookahead == 0


def test_a_time_that_is_all_but_a_step_means_the_step(run):
    sender = "with lrd.Federate(lrd.Hertz(60)) as f:\n c = f.publish('C')\n"
    sender += " for t in f.steps(): f.send(c, at=t + 1 / 60)"
    run({"a": script(sender), "b": {}}, until="1s")
    late = []
    with lrd.Federate(name="b") as f:
        f.subscribe("C", lambda m: late.append(f.now_ns - m.time_ns))
        list(f.steps(lrd.Hertz(60)))
    assert late == [0] * 60


def test_a_forked_child_cannot_use_the_federate(run):
    text = "import os\nwith lrd.Federate(1) as f:\n if os.fork(): f.report('child', os.wait()[1])\n"
    text += " else:\n  try: f.publish('C')\n  except lrd.WrongStateError: os._exit(7)"
    assert run({"a": script(text)}).results("a") == {"child": 7 << 8}


def test_a_closed_federate_lets_go_of_its_callbacks(run):
    run({"a": {}}, until="0s")
    with lrd.Federate(name="a") as f:

        def callback(_):
            return f.now

        f.subscribe("C", callback)
        kept = weakref.ref(callback)
        del callback
    gc.collect()
    assert kept() is None


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ("with lrd.Federate(1) as f:\n f.step(); 1 / 0", "it raised ZeroDivisionError"),
        ("f = lrd.Federate(1); f.step(); {}['key']", "it raised KeyError"),
        ("with lrd.Federate(1) as f:\n f.step(); f.abandon('it is bored')", "it is bored"),
        ("with lrd.Federate(1) as f:\n f.step(); sys.exit()", None),
        ("f = lrd.Federate(1); f.subscribe('C', lambda m: f.now); f.step()", None),
        ("for t in lrd.Federate(1).steps(): 1 / 0", "an exception ended it"),
        (
            "import os\nwith lrd.Federate(1) as f:\n"
            " f.step(); os.fork() or sys.exit(); os.wait(); f.step()",
            None,
        ),
        (
            "import threading\nthreading.Thread(target=lambda: lrd.Federate(1).step()).start()",
            "a thread dropped it",
        ),
        ("def main(): lrd.Federate(1).step()\nmain()", None),
    ],
)
def test_how_a_program_ends_decides_whether_it_resigned(run, text, error):
    reported = run({"a": script(text)}).summary()["error"]
    assert error in reported if error else reported is None


@pytest.mark.parametrize("order", itertools.permutations(["lrd", "grpc", "numpy"]))
def test_it_lives_beside_grpcio_and_numpy_in_any_order(run, order):
    started = run({"a": {}}, until="0s")
    text = f"import {', '.join(order)}, google.protobuf.any_pb2\n"
    text += "grpc.insecure_channel('127.0.0.1:1').close(); lrd.Federate(name='a').resign()"
    subprocess.run([sys.executable, "-c", text], check=True)
    assert started.summary()["status"] == "finished"
