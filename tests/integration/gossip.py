"""A federate for the tests of replay: all that it does depends on all that it has seen."""

import contextlib
import random
import sys
import time

import lrd


class Gossip:
    def __init__(self, federate: lrd.Federate) -> None:
        self.federate = federate
        self.dice = random.Random(federate.seed)
        self.known: dict[int, None] = {}
        self.budget = 400  # Keeps answers to answers from going on for ever.
        self.thing = federate.publish("Thing")
        self.word = federate.publish("Word")
        federate.subscribe("Thing", self.on_message, self.on_message, region={"x": (0, 5)})
        federate.subscribe("Word", self.on_message)
        federate.on_ownership(self.on_ownership)
        federate.on_departure(lambda news: self.see(news.name, news.time))
        self.known[federate.register(self.thing, "first", {"a": 0, "b": 0})] = None

    def see(self, *facts: object) -> None:
        self.dice.seed(repr((self.dice.random(), self.federate.now_ns, facts)))
        if self.dice.random() < 0.3:
            self.act()

    def on_message(self, m: lrd.Message) -> None:
        if m.object:
            self.known[m.object] = None
        self.see(m.kind, m.sender, m.time_ns, m.microstep, m.object, m.values, m.region)

    def on_ownership(self, news: lrd.Ownership) -> None:
        with contextlib.suppress(lrd.Error):
            if news.kind == lrd.OwnershipKind.OFFERED:
                self.federate.acquire(news.object, news.attributes)
            elif news.kind == lrd.OwnershipKind.REQUESTED:
                self.federate.transfer(news.object, news.other, news.attributes)
        self.known[news.object] = None
        self.see(news.kind, news.other, news.object, news.attributes)

    def act(self) -> None:
        f, dice = self.federate, self.dice
        self.budget -= 1
        some = dice.choice(list(self.known))
        part = dice.choice([[], ["a"]])
        x = dice.randrange(10)
        actions = [
            lambda: f.send(self.word, {"n": dice.random(), "text": "=1", "raw": b"\0\xff"}),
            lambda: f.send(self.word, {"n": -x}, at=f.now + 1.5 + x, region={"x": x}),
            lambda: self.known.update({f.register(self.thing, "", {"a": x, "b": x}): None}),
            lambda: f.update(some, {"a": dice.random()}),
            lambda: f.update(some, {"b": dice.random()}, region={"x": x}),
            lambda: f.move_region("Thing", {"x": (x, x + 4)}),
            lambda: f.offer(some, part),
            lambda: f.acquire(some, part),
            lambda: f.request_values(some),
            lambda: f.remove(some) if x < 3 else None,
        ]
        # Most objects are not its own.
        with contextlib.suppress(lrd.Error):
            if self.budget > 0:
                dice.choice(actions)()


def advance(gossip: Gossip, manner: str) -> bool:
    federate = gossip.federate
    if manner == "steps":
        return federate.step()
    if manner == "events":
        return federate.next_event(federate.now + 1)
    if manner == "polled steps":
        federate.request_step()
    else:
        federate.request_next_event(federate.now + 1)
    for _ in range(3):
        gossip.act()
    while federate.advancing:
        federate.poll(1)
    return not federate.finished


def main(manner: str, lookahead: float) -> None:
    with lrd.Federate(lrd.Hertz(3), lookahead=lookahead) as federate:
        gossip = Gossip(federate)
        end = federate.parameter("end", lrd.FOREVER)
        crash = federate.parameter("crash", lrd.FOREVER)
        pause = federate.parameter("pause", 0.0)
        federate.synchronize("ready")
        while federate.now < end and advance(gossip, manner):
            if federate.now >= crash:
                raise RuntimeError("it was told to crash")
            time.sleep(pause)
            for _ in range(3):
                gossip.act()
            while manner == "steps" and lookahead == 0 and federate.iterate():
                pass


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
