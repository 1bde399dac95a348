"""Object models, regions, ownership and checkpoints."""

from pathlib import Path

import grpc
import lrd
import pytest
from gateway_pb2 import Answer, Call, Value
from hello_grpc import Stream

from conftest import together

CARS = [str(Path("federates/python/cars.xml").absolute())]
STEP = Call(step={})
RESIGN = Call(resign={})


def joined(name, on_message=print):
    stream = Stream(on_message)
    stream.wait(Call(join={"name": name, "step_ns": 10**9}))
    return stream


def steps(stream):
    while (done := stream.wait(STEP)).reached:
        yield done.now_ns // 10**9


def along_x(lower, upper=None):
    return {"boxes": [{"ranges": [{"dimension": "x", "lower": lower, "upper": upper}]}]}


def test_values_follow_the_object_model_both_ways(run):
    run({"client": {}, "sdk": {}}, until="1s", fom=CARS)
    sent = {"Route": [{"X": 1.5, "Floor": -2}], "Lamp": "Enabled", "Full": True, "Name": "\u00e9"}
    sent |= {"Secret": lrd.Encoded(b"xyz"), "Place": {"X": 2, "Floor": 1}}
    got, echoes = [], []

    def sdk():
        with lrd.Federate(1, name="sdk") as f:
            f.register(f.publish("Van"), "v", sent)
            f.subscribe("Van", echoes.append)
            list(f.steps())

    def client():
        stream = joined("client", got.append)
        assert [stream.wait(Call(id=1, has_class=c)).yes for c in ("Van", "Bus")] == [True, False]
        stream.add(Call(publish={"class_name": "Van"}))
        stream.add(Call(subscribe="Van"))
        stream.wait(STEP)
        echo = {"class_name": "Van", "object_name": "echo"}
        wrong = [{"name": "Place", "record": {"values": [{"name": "x", "number": 1}]}}]
        refused = stream.wait(Call(id=2, register_object=echo | {"values": wrong}))
        assert "Place: Place has no field 'x'; did you mean 'X'?" in refused.error
        values = [
            Value(name=v.name, encoded=v.encoded) if v.name == "Place" else v for v in got[0].values
        ]
        stream.add(Call(register_object=echo | {"values": values}))
        list(steps(stream))
        stream.wait(RESIGN)

    together(sdk, client)
    values = {value.name: value for value in got[0].values}
    place = [Value(name="X", number=1.5), Value(name="Floor", integer=-2)]
    assert list(values["Route"].list.values) == [Value(record={"values": place})]
    assert values["Route"].encoded == bytes.fromhex("00000001 3fc00000 fffe")
    assert values["Lamp"].enumerator == Value.Enumerator(number=1, name="Enabled")
    assert values["Full"].boolean and values["Secret"] == Value(name="Secret", encoded=b"xyz")
    assert echoes[0].values == sent


def test_an_object_crosses_a_region_and_changes_hands(run):
    started = run({"a": {}, "b": {}}, until="9s")
    got, news = [], []

    def a():
        stream = joined("a")
        stream.add(Call(publish={"class_name": "Car"}))
        stream.add(Call(on_ownership={}))
        car = {"object_name": "c"}
        stream.add(Call(register_object=car | {"class_name": "Car", "region": along_x(0)}))
        for t in steps(stream):
            if t < 4:
                stream.add(Call(update=car | {"region": along_x(t + 1)}))
            if t == 5:
                stream.add(Call(offer=car))
        assert not stream.wait(Call(id=1, owns=car)).yes
        stream.wait(RESIGN)

    def b():
        stream = joined("b", got.append)
        stream.on_other = lambda answer: news.append(answer.ownership)
        stream.add(Call(publish={"class_name": "Car"}))
        stream.add(Call(on_ownership={}))
        stream.add(Call(subscribe_within={"class_name": "Car", "region": along_x(1, 1.5)}))
        for t in steps(stream):
            if t == 2:
                stream.add(Call(move_region={"class_name": "Car", "region": along_x(4)}))
            if t == 6:
                stream.add(Call(acquire={"object": news[0].message.object}))
        car = news[-1].message.object
        assert stream.wait(Call(id=1, owns={"object": car})).yes
        stream.add(Call(update={"object": car, "values": [{"name": "x", "number": 1}]}))
        stream.add(Call(remove_object=car))
        stream.wait(RESIGN)

    together(a, b)
    kinds = [(m.time_ns // 10**9, Answer.Message.Kind.Name(m.kind)) for m in got]
    assert kinds[:3] == [(1, "KIND_DISCOVER"), (2, "KIND_LEAVE"), (4, "KIND_DISCOVER")]
    assert got[2].region.boxes[0].ranges[0].upper == 4
    assert [(o.kind, o.other) for o in news] == [
        (Answer.Ownership.KIND_OFFERED, "a"),
        (Answer.Ownership.KIND_ACQUIRED, "a"),
    ]
    assert started.summary()["status"] == "finished"


def count(name):
    """Returns whether it was restored, how many steps it took, and what it heard."""
    heard = []
    stream = joined(name, lambda m: heard.extend(value.integer for value in m.values))

    def on_other(answer):
        if answer.HasField("restore"):
            heard[:] = answer.restore
        else:
            stream.add(Call(saved=bytes(heard)))
            stream.flush()

    stream.on_other = on_other
    stream.add(Call(publish={"class_name": "Car"}))
    stream.add(Call(subscribe="Car"))
    stream.add(Call(on_save={}))
    taken = []
    for t in steps(stream):
        taken.append(t)
        car = {"object_name": "c", "values": [{"name": "n", "integer": t + sum(heard) % 7}]}
        stream.add(Call(update=car) if t else Call(register_object=car | {"class_name": "Car"}))
    stream.wait(RESIGN)
    return stream.seat.restored, len(taken), heard


def test_a_client_is_asked_for_its_state_and_given_it_back(run, tmp_path):
    path = str(tmp_path / "saved")
    ends = []
    for flags in (["--checkpoint-every", "5s", "--checkpoint", path], ["--restore", path]):
        started = run({"a": {}, "b": {}}, until="8s", flags=flags)
        ends.append(together(lambda: count("a"), lambda: count("b"))[0])
        assert started.summary()["status"] == "finished"
    whole, rest = ends
    assert (whole[0], rest[0]) == (False, True)
    assert 0 < rest[1] < whole[1] == 9
    assert rest[2] == whole[2] and len(whole[2]) == 8


def test_a_client_may_have_many_calls_queued_when_it_is_asked_to_save(run, tmp_path):
    flags = ["--checkpoint-every", "1s", "--checkpoint", str(tmp_path / "saved")]
    started = run({"a": {}}, until="2s", flags=flags)
    stream = joined("a")

    def on_save(_):
        for _ in range(12):
            values = [{"name": "text", "text": "x" * 2**20}]
            stream.add(Call(send={"class_name": "Word", "values": values}))
            stream.flush()
        stream.add(Call(saved=b""))
        stream.flush()

    stream.on_other = on_save
    stream.add(Call(publish={"class_name": "Word"}))
    stream.add(Call(on_save={}))
    assert list(steps(stream)) == [0, 1, 2]
    stream.wait(RESIGN)
    assert started.summary()["checkpoint_ns"] >= 10**9


def test_a_client_that_goes_instead_of_saving_is_lost(run, tmp_path):
    flags = ["--checkpoint-every", "1s", "--checkpoint", str(tmp_path / "saved")]
    started = run({"a": {}}, until="3s", flags=flags)
    stream = joined("a")
    assert "only in reply" in stream.wait(Call(id=1, saved=b"")).error
    stream.on_other = lambda _: stream.outbox.put(None)
    stream.add(Call(on_save={}))
    with pytest.raises(grpc.RpcError):
        list(steps(stream))
    assert "its stream ended while it was asked to save" in started.summary()["error"]
