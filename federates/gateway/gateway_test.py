import queue
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import grpc
import lrd
import numpy as np
import pytest
from gateway_pb2 import Call, Value
from hello_grpc import Stream

EXAMPLES = Path("federates/examples").absolute()
CPP = [str(EXAMPLES / "hello")]
PYTHON = [sys.executable, str(EXAMPLES / "hello.py")]
GRPC = [sys.executable, str(EXAMPLES / "hello_grpc.py")]
STEP = Call(step=Call.Nothing())
RESIGN = Call(resign=Call.Nothing())


def joined(name, on_message=print, **options):
    stream = Stream(on_message)
    stream.wait(Call(join=Call.Join(name=name, step_ns=10**9, **options)))
    return stream


def test_all_three_interfaces_give_one_trace_in_any_mixture(run):
    traces = set()
    for programs in ([CPP] * 3, [CPP, PYTHON, GRPC], [CPP, PYTHON, GRPC], [GRPC, GRPC, PYTHON]):
        federates = {f"f{i}": {"run": p, "params": {"speed": i}} for i, p in enumerate(programs)}
        summary = run(federates, until="200s").summary()
        assert [f["results"]["distance"] for f in summary["federates"]] == [0, 200, 400]
        traces.add(summary["trace"])
    assert len(traces) == 1


def test_the_readme_shows_a_python_federate_of_at_most_ten_lines():
    source = (EXAMPLES / "hello.py").read_text()
    assert source.count("\n") <= 10
    assert f"```python\n{source}```" in Path("README.md").read_text()


def test_values_pass_both_ways_and_a_client_may_answer_while_it_waits(run):
    started = run({"client": {}, "sdk": {}}, until="1s")
    sent = {"i": -1, "u": 2**63, "x": 0.5, "s": "\u00e9", "b": b"\xff" * 5_000_000}
    grid = np.arange(6.0).reshape(2, 3)

    def sdk():
        echoes = []
        with lrd.Federate(1, name="sdk") as f:
            ping = f.publish("Ping", lrd.Order.RECEIVE)
            f.subscribe("Pong", echoes.append)
            f.step()
            f.send(ping, sent | {"grid": grid})
            while not echoes:
                f.poll(lrd.FOREVER)
            f.step()
        return echoes[0].values

    def echo(message):
        stream.add(Call(at_once=True, send=Call.Send(class_name="Pong", values=message.values)))
        stream.flush()

    with ThreadPoolExecutor() as pool:
        echoed = pool.submit(sdk)
        stream = joined("client", echo)
        stream.add(Call(publish=Call.Publish(class_name="Pong", receive_order=True)))
        stream.add(Call(subscribe="Ping"))
        while stream.wait(Call(advance_to_ns=2 * 10**9)).reached:
            pass
        stream.wait(RESIGN)
    np.testing.assert_array_equal(echoed.result().pop("grid"), grid, strict=True)
    assert echoed.result() == sent
    assert started.summary()["status"] == "finished"


def test_a_call_with_an_id_may_fail_time_out_or_be_cancelled(run):
    started = run({"a": {}, "b": {}}, until="0s")
    stream = joined("a")
    stream.add(Call(publish=Call.Publish(class_name="C")))
    torn = Value(name="v", array=Value.Array(layout="f8 2 2", contents=b"short"))
    for call, code, error in [
        (Call(remove="ghost"), grpc.StatusCode.NOT_FOUND, "not registered the object 'ghost'"),
        (
            Call(send={"class_name": "C", "values": [torn]}),
            grpc.StatusCode.INVALID_ARGUMENT,
            "layout",
        ),
        (Call(), grpc.StatusCode.INVALID_ARGUMENT, "the call is empty"),
        (Call(step={}, timeout_ns=10**7), grpc.StatusCode.DEADLINE_EXCEEDED, "a has waited"),
    ]:
        call.id = 7
        done = stream.wait(call)
        assert (done.id, done.code) == (7, code.value[0]) and error in done.error
    stream.add(Call(id=8, step={}))
    assert stream.wait(Call(id=9, at_once=True, remove="ghost")).id == 9
    assert stream.wait(Call(cancel={})).code == grpc.StatusCode.CANCELLED.value[0]
    lrd.Federate(name="b").resign()
    assert stream.wait(STEP).reached
    stream.wait(RESIGN)
    assert started.summary()["status"] == "finished"


def test_a_failure_that_nobody_asked_about_ends_the_stream(run):
    started = run({"a": {}})
    stream = joined("a")
    stream.wait(STEP)
    stream.add(Call(send=Call.Send(class_name="Typo")))
    with pytest.raises(grpc.RpcError):
        stream.wait(STEP)
    assert (
        "a was lost: this federate has not published the class 'Typo'" in started.summary()["error"]
    )


def test_a_client_that_goes_is_lost_even_while_it_waits(run):
    started = run({"a": {}, "b": {}})
    a, b = joined("a"), joined("b")
    for stream in (a, b):
        stream.add(STEP)
        stream.flush()
    a.wait(Call(advance_to_ns=10**12))  # Returns with the step's answer.
    a.channel.close()
    assert "a was lost: its connection to the gateway broke" in started.summary()["error"]


def test_a_client_needs_no_udp_and_is_lost_when_its_host_vanishes(run):
    hosts = str(Path("tools/hosts.sh").absolute())
    subprocess.run([hosts, "firewall", "7420", "1-1"], check=True)
    entry = {"run": [hosts, "on", "1", *GRPC], "params": {"speed": 1}}
    started = run({"a": entry, "b": {}}, flags=["--interface", "eth0"])
    seen = queue.SimpleQueue()
    with pytest.raises(lrd.RunFailedError), lrd.Federate(1, name="b", interface="eth0") as f:
        f.subscribe("Car", seen.put)
        for t in f.steps():
            if t == 10:
                subprocess.run([hosts, "cut", "1"], check=True)
    assert seen.qsize() >= 10
    assert "a was lost: its connection to the gateway broke" in started.summary()["error"]
