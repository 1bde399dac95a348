"""The cases of features.py. Its one argument is `python` or `grpc`."""

import sys
import time


def check(x: float, when: float) -> None:
    if x != when:
        raise ValueError("an update has the wrong value")


def on_the_package() -> None:
    import lrd

    federate = lrd.Federate(1.0)
    feature, count = federate.parameter("feature", str), federate.parameter("objects", int)
    publishes, placed, seen = federate.index == 0, feature == "regions", 0
    thing = federate.publish("Thing")
    objects = [federate.register(thing, "", {"x": 0.0}) for _ in range(count * publishes)]

    def on_message(message: lrd.Message) -> None:
        nonlocal seen
        seen += 1
        if message.kind == lrd.MessageKind.UPDATE:
            check(message["x"], message.time)

    def on_ownership(news: lrd.Ownership) -> None:
        nonlocal seen
        if news.kind == lrd.OwnershipKind.OFFERED:
            federate.acquire(news.object)
        elif news.kind == lrd.OwnershipKind.ACQUIRED:
            federate.offer(news.object)
            seen += 1

    def tenth() -> dict[str, tuple[float, float]]:
        return {"i": (federate.now, federate.now + count / 10)}

    if feature == "ownership":
        federate.on_ownership(on_ownership)
        while objects:
            federate.offer(objects.pop())
    elif not publishes:
        federate.subscribe("Thing", on_message, region=tenth() if placed else None)
    if feature == "checkpoints":
        federate.on_save(bytes, lambda _: None)

    federate.step()
    began = time.perf_counter()
    while federate.step():
        if placed and not publishes:
            federate.move_region("Thing", tenth())
        x = federate.now + 1
        for i, each in enumerate(objects):
            federate.update(each, {"x": x}, region={"i": i} if placed else None)
    federate.report("seconds", time.perf_counter() - began)
    federate.report("seen", seen)
    federate.resign()


def on_the_gateway() -> None:
    from gateway_pb2 import Answer, Call, Region
    from hello_grpc import Stream

    seen = 0

    def on_message(message: Answer.Message) -> None:
        nonlocal seen
        seen += message.kind != Answer.Message.KIND_LEAVE
        if message.kind == Answer.Message.KIND_UPDATE:
            check(message.values[0].number, message.time_ns / 1e9)

    def on_other(answer: Answer) -> None:
        nonlocal seen
        if answer.HasField("save"):
            stream.add(Call(saved=b""))
            stream.flush()
        elif answer.ownership.kind == Answer.Ownership.KIND_OFFERED:
            stream.add(Call(acquire={"object": answer.ownership.message.object}))
        elif answer.ownership.kind == Answer.Ownership.KIND_ACQUIRED:
            stream.add(Call(offer={"object": answer.ownership.message.object}))
            seen += 1

    def tenth(now: float) -> Call.Within:
        ranges = [Region.Range(dimension="i", lower=now, upper=now + count / 10)]
        return Call.Within(class_name="Thing", region={"boxes": [{"ranges": ranges}]})

    stream = Stream(on_message)
    stream.on_other = on_other
    stream.join(step_ns=1_000_000_000)
    feature, count = stream.seat.parameters["feature"], int(stream.seat.parameters["objects"])
    publishes, placed = stream.seat.index == 0, feature == "regions"
    names = [str(i) for i in range(count * publishes)]
    stream.add(Call(publish={"class_name": "Thing"}))
    for name in names:
        first = Call.Register(class_name="Thing", object_name=name)
        first.values.add(name="x", number=0)
        stream.add(Call(register_object=first))
    if feature == "ownership":
        stream.add(Call(on_ownership={}))
        while names:
            stream.add(Call(offer={"object_name": names.pop()}))
    elif not publishes:
        stream.add(Call(subscribe_within=tenth(0)) if placed else Call(subscribe="Thing"))
    if feature == "checkpoints":
        stream.add(Call(on_save={}))

    stream.wait(Call(step={}))
    began = time.perf_counter()
    while (done := stream.wait(Call(step={}))).reached:
        now = done.now_ns / 1e9
        if placed and not publishes:
            stream.add(Call(move_region=tenth(now)))
        for i, name in enumerate(names):
            call = Call()
            call.update.object_name = name
            call.update.values.add(name="x", number=now + 1)
            if placed:
                call.update.region.boxes.add().ranges.add(dimension="i", lower=i)
            stream.add(call)
    stream.add(Call(report={"name": "seconds", "number": time.perf_counter() - began}))
    stream.add(Call(report={"name": "seen", "number": seen}))
    stream.wait(Call(resign={}))


if __name__ == "__main__":
    on_the_package() if sys.argv[1] == "python" else on_the_gateway()
