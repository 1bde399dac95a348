"""Object models, regions, ownership and checkpoints."""

import copy
import gc
import pickle
import sys
from pathlib import Path

import lrd
import numpy as np
import pytest

from conftest import together

CARS = [str(Path("federates/python/cars.xml").absolute())]
Kind = lrd.MessageKind


def test_values_follow_the_object_model_and_outlive_the_federate(run):
    run({"a": {}, "van": {}, "car": {}}, until="0s", fom=CARS)
    plain = {"Place": {"X": 1.5, "Floor": -2}, "Name": "Zo\u00eb", "Full": True, "Load": b"\0\xff"}
    others = {
        "Lamp": ("Enabled", 1),
        "Route": (({"X": np.float32(2)}, None), [{"X": 2, "Floor": 0}, {"X": 0, "Floor": 0}]),
        "Grid": (np.arange(4).reshape(2, 2), [[0, 1], [2, 3]]),
        "Secret": (lrd.Encoded(b"xyz"), b"xyz"),
    }

    def a():
        with lrd.Federate(1, name="a") as f:
            f.register(f.publish("Van"), "v", plain | {k: sent for k, (sent, _) in others.items()})
            list(f.steps())

    def watch(class_name):
        got = []
        with lrd.Federate(1, name=class_name.lower()) as f:
            f.subscribe(class_name, got.append)
            list(f.steps())
        return got[0]

    _, van, car = together(a, lambda: watch("Van"), lambda: watch("Car"))
    gc.collect()
    assert van.values == plain | {name: got for name, (_, got) in others.items()}
    assert van["Full"] is True and isinstance(van["Secret"], lrd.Encoded)
    lamp = copy.deepcopy(pickle.loads(pickle.dumps(van["Lamp"])))
    assert (lamp, lamp, lamp.name) == (1, "Enabled", "Enabled") and lamp != "Disabled"
    assert van.encoded("Place") == bytes.fromhex("3fc00000 fffe")
    assert list(car) == ["Place", "Lamp"] and "Name" not in car
    with pytest.raises(KeyError, match="did you mean 'Lamp'"):
        car.get("lamp")


def test_what_does_not_fit_the_model_is_refused(run):
    started = run({"a": {}}, until="0s", fom=CARS)
    endless = []
    endless.append(endless)
    with lrd.Federate(1, name="a") as f:
        assert f.has_class("Car.Van") and not f.has_class("Bus")
        van = f.register(f.publish("Van", lrd.Order.BEST_EFFORT))
        for values, error, text in [
            ({"Route": [{}, {"x": 1}]}, ValueError, r"Route\[1\]: .* did you mean 'X'"),
            ({"Lamp": lrd.Encoded(b"\1")}, ValueError, "the bytes end"),
            ({"Grid": np.ones((2, 2), "c8")}, ValueError, "no HLA encoding"),
            ({"Lump": 1}, KeyError, "did you mean 'Lamp'"),
            ({"Route": endless}, TypeError, "nested too deeply"),
            ({"Place": {"X": object()}}, TypeError, "the value 'X' is"),
        ]:
            with pytest.raises(error, match=text):
                f.update(van, values)
        for region in [{"x": "near"}, {"x": (1, 2, 3)}, {1: 2}, [3], "x"]:
            with pytest.raises(TypeError, match="a region is"):
                f.update(van, region=region)
        with pytest.raises(ValueError):
            f.update(van, region={"x": (2, 1)})
        f.start()
        assert (f.pace.rate, f.pace.paused, f.restored) == (0, False, False)
    assert started.summary()["status"] == "finished"


def test_an_object_enters_and_leaves_a_moving_region(run):
    run({"a": {}, "b": {}}, until="9s")
    got, shots = [], []

    def a():
        with lrd.Federate(1, name="a") as f:
            shot = f.publish("Shot")
            car = f.register(f.publish("Car"), "c", {"colour": "red"}, region={"x": 0})
            for t in f.steps():
                f.update(car, {"x": t + 1}, region={"x": t + 1, "y": 4})
                f.send(shot, region={"x": t + 1})

    def b():
        with lrd.Federate(1, name="b") as f:
            f.subscribe("Car", got.append, got.append, region={"x": (2, 3), "y": (0, 5)})
            f.subscribe("Shot", shots.append, region=[{"x": 1}, {"x": (4, 5)}])
            for t in f.steps():
                if t == 4:
                    f.move_region("Car", {"x": (8, 8.5)})

    together(a, b)
    assert [(m.time, m.kind) for m in got] == [
        (2, Kind.DISCOVER),
        (3, Kind.UPDATE),
        (4, Kind.LEAVE),
        (8, Kind.DISCOVER),
        (9, Kind.LEAVE),
    ]
    assert got[0].values == {"colour": "red", "x": 2}
    assert got[1].region == [{"x": (3, 3), "y": (4, 4)}]
    assert [m.time for m in shots] == [1, 4, 5]


def test_an_attribute_is_asked_for_and_the_object_offered(run):
    run({"a": {}, "b": {}}, until="12s")
    news, heard = [], []

    def a():
        with lrd.Federate(1, name="a") as f:
            car = f.register(f.publish("Car"), "c", {"fuel": 9, "x": 1})
            f.subscribe("Car", heard.append)

            def answer(o):
                if o.kind == lrd.OwnershipKind.REQUESTED:
                    f.transfer(o.object, o.other, o.attributes)

            f.on_ownership(answer)
            for t in f.steps():
                if t == 3:
                    assert f.owns(car) and not f.owns(car, "fuel")
                if t == 7:
                    f.offer(car)
            assert not f.owns(car)

    def b():
        seen = []
        with lrd.Federate(1, name="b") as f:
            f.publish("Car")
            f.subscribe("Car", seen.append)
            f.on_ownership(news.append)
            for t in f.steps():
                car = seen[0].object
                if t == 0:
                    f.acquire(car, ["fuel"])
                if t == 4:
                    f.update(car, {"fuel": 5})
                    f.transfer(car, "a", ["fuel"])
                if t == 6:
                    seen[1:] = []
                    f.request_values(car)
                if t == 9:
                    assert seen[-1].values == {"fuel": 5, "x": 1}
                    f.acquire(car)
            assert f.owns(car)

    together(a, b)
    assert [(o.kind.name, o.other, o.attributes) for o in news] == [
        ("ACQUIRED", "a", ["fuel"]),
        ("OFFERED", "a", []),
        ("ACQUIRED", "a", []),
    ]
    assert (news[2].message.object_name, news[2].message["x"]) == ("c", 1)
    assert [(m.kind, m.values) for m in heard[:2]] == [(Kind.UPDATE, {"fuel": n}) for n in (9, 5)]


COUNTER = """
import json, lrd
state = {"sum": 0}
with lrd.Federate(1) as f:
    tick = f.publish("Tick")
    f.subscribe("Tick", lambda m: state.update(sum=state["sum"] + m["n"]))
    f.on_save(lambda: json.dumps(state).encode(), lambda saved: state.update(json.loads(saved)))
    steps = 0
    for t in f.steps():
        f.send(tick, {"n": int(t) + state["sum"] % 7})
        steps += 1
    for name, value in {"sum": state["sum"], "steps": steps, "restored": f.restored}.items():
        f.report(name, value)
"""


def test_a_restored_run_ends_as_the_whole_one_did(run, tmp_path):
    federates = {name: {"run": [sys.executable, "-c", COUNTER]} for name in "ab"}
    path = str(tmp_path / "saved")
    flags = ["--checkpoint-every", "5s", "--checkpoint", path]
    whole = run(federates, until="8s", flags=flags).results("a")
    rest = run(federates, until="8s", flags=["--restore", path]).results("a")
    assert rest["sum"] == whole["sum"] > 0
    assert (whole["restored"], rest["restored"]) == (0, 1)
    assert 0 < rest["steps"] < whole["steps"] == 9
