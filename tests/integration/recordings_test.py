"""Recording, exporting, comparing and replaying, through the lrd command."""

import csv
import io
import json
import os
import resource
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import lrd
import numpy as np
import pytest

from conftest import LRD, together

COMBAT = Path("federates/combat/combat.yaml").absolute()
GOSSIP = str(Path("tests/integration/gossip.py").absolute())
CARS = [str(Path("federates/python/cars.xml").absolute())]

pytestmark = pytest.mark.usefixtures("run")


def command(*words, status=0, **options):
    done = subprocess.run([LRD, *words], capture_output=True, text=True, timeout=100, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + (done.stderr if status == 2 else "")


def answer(*words, **options):
    return json.loads(command(*words, "--json", **options))


def events(path, *flags):
    lines = command("export", path, "--format", "jsonl", *flags).splitlines()
    return [json.loads(line) for line in lines]


def gossip(manner, lookahead, **more):
    return {"run": ["python", GOSSIP, manner, str(lookahead)], **more}


@pytest.fixture
def tape(tmp_path):
    return tmp_path / "run.db"


def test_each_combat_federate_replayed_alone_sends_what_it_sent(tape):
    recorded = answer("run", COMBAT, "--seed", "7", "--trace", "--record", tape)
    plain = answer("run", COMBAT, "--seed", "7", "--trace")
    assert recorded["trace"] == plain["trace"] and not recorded["warnings"]
    assert [f["name"] for f in recorded["federates"]] == [f["name"] for f in plain["federates"]]
    everything = events(tape)
    assert len(everything) == recorded["recorded_events"]
    assert {"offer", "acquire"} <= {event["kind"] for event in everything}
    for place, federate in enumerate(recorded["federates"]):
        name = federate["name"]
        again = answer("replay", tape, COMBAT, "--live", name, "--trace")
        assert again["replay"]["same"]
        assert again["replay"]["alike"] == sum(event["sender"] == name for event in everything)
        assert again["trace"] == recorded["trace"]
        assert again["federates"][place]["results"] == federate["results"]


@pytest.mark.parametrize(("seed", "how"), [(0, ""), (1, ""), (2, "polled ")])
@pytest.mark.parametrize("lookahead", [0, 0.25])
def test_replay_is_exact_with_regions_ownership_and_microsteps(
    run, tape, tmp_path, seed, how, lookahead
):
    federates = {
        "a": gossip(how + "steps", lookahead),
        "b": gossip(how + "events", lookahead, params={"end": 12}, on_departure="offer"),
        "c": gossip("events", 0.1),
    }
    recorded = run(federates, flags=["--record", tape], until="20s", seed=seed).summary()
    assert recorded["status"] == "finished" and recorded["recorded_events"] > 200
    for name in federates:
        file = tmp_path / "federation.yaml"
        again = answer(
            "replay",
            tape,
            file,
            "--live",
            name,
            "--trace",
            "--overwrite",
            "--record",
            tmp_path / "again",
        )
        assert again["replay"]["same"] and again["trace"] == recorded["trace"]
        assert command("diff", tape, tmp_path / "again") == ""


def test_a_federate_that_crashed_crashes_again_at_the_same_place(run, tape, tmp_path):
    federates = {"a": gossip("steps", 0.5), "b": gossip("steps", 0.5, params={"crash": 9})}
    assert "told to crash" in run(federates, flags=["--record", tape]).summary()["error"]
    assert [e["sender"] for e in events(tape) if e["kind"] == "lost"] == ["b"]
    file = tmp_path / "federation.yaml"
    again = answer("replay", tape, file, "--stand-in", "a", status=1)
    assert "told to crash" in again["error"] and again["replay"]["same"], again["replay"]
    assert again["replay"]["alike"] > 20
    assert answer("replay", tape, file, "--live", "a")["replay"]["same"]


KILLED = """
import os, lrd
with lrd.Federate(1) as f:
    tick, twice = f.publish("Tick"), f.parameter("twice", float)
    for now in f.steps():
        if (f.name, f.incarnation, now) == ("b", 1, 2):
            os.kill(os.getpid(), 9)
        for _ in range(2 if now == twice else 1):
            f.send(tick)
"""


@pytest.mark.parametrize(("recorded", "replayed"), [(-1, 1), (1, -1), (-1, 5)])
def test_a_restart_hides_no_difference(run, tape, tmp_path, recorded, replayed):
    killed = {"run": ["python", "-c", KILLED], "params": {"twice": recorded}}
    federates = {"a": killed, "b": killed | {"on_loss": "restart"}}
    assert run(federates, flags=["--record", tape], until="6s").summary()["status"] == "finished"
    replay = ["replay", tape, tmp_path / "federation.yaml", "--live", "b"]
    assert answer(*replay)["replay"]["same"]
    again = tmp_path / "again"
    found = answer(*replay, "--param", f"b.twice={replayed}", "--record", again, status=1)
    assert (
        found["replay"]["alike"] == answer("diff", tape, again, "--federate=b", status=1)["alike"]
    )


def test_a_loss_is_recorded_and_replayed(run, tape, tmp_path):
    federates = {
        "a": gossip("steps", 0.5),
        "b": gossip("steps", 0.5, params={"crash": 5}, on_loss="continue"),
    }
    assert run(federates, flags=["--record", tape], until="10s").summary()["status"] == "finished"
    last = events(tape, "--federate", "b")[-1]
    assert last["kind"] == "lost" and last["time_ns"] >= 5e9
    again = answer("replay", tape, "--record", tmp_path / "again")
    first, second = (events(path, "--federate", "b")[:-1] for path in (tape, tmp_path / "again"))
    assert [e | {"clock_ns": 0} for e in first] == [e | {"clock_ns": 0} for e in second]
    assert [f["status"] for f in again["federates"]] == ["finished", "lost"]


def test_a_changed_federate_is_told_where_it_left_the_recording(run, tape, tmp_path):
    federates = {"a": gossip("steps", 0.5, params={"end": 9}), "b": gossip("events", 0.5)}
    run(federates, flags=["--record", tape], until="10s").summary()
    file = tmp_path / "federation.yaml"
    said = command("replay", tape, file, "--live", "a", "--param", "end=4", status=1)
    assert "a left the recording" in said and "a resign" in said
    assert "--external a" in command("replay", tape, "--live", "a", status=2)
    assert "did you mean 'a'" in command("replay", tape, file, "--live", "aa", status=2)


def test_diff_shows_the_first_difference(tape, tmp_path):
    same, other = tmp_path / "same", tmp_path / "other"
    for path, flags in [(tape, []), (same, ["--transport", "unicast"]), (other, ["--seed", "1"])]:
        command("run", COMBAT, "--until", "100s", "--record", path, *flags)
    assert command("diff", tape, same) == ""
    found = answer("diff", tape, other, status=1)
    lists = [[event | {"clock_ns": 0} for event in events(path)] for path in (tape, other)]
    first = next(at for at, (a, b) in enumerate(zip(*lists, strict=False)) if a != b)
    assert found["alike"] == first and found["second"] | {"clock_ns": 0} == lists[1][first]
    assert f"differ at event {first + 1}" in command("diff", tape, other, status=1)
    assert "is not an LRD recording" in command("diff", tape, COMBAT, status=2)


def test_export_decodes_by_the_object_model_and_keeps_text_as_text(run, tape):
    started = run({"a": {}}, flags=["--record", tape], until="2s", fom=CARS)
    with lrd.Federate(1, name="a") as f:
        values = {"Place": {"X": 1.5, "Floor": -2}, "Name": '=SUM(1,"2")', "Lamp": 1}
        van = f.register(f.publish("Van"), "@van", values | {"Grid": np.eye(2, dtype=int)})
        f.register(f.publish("Car"), "car", {"Place": {"X": float("nan")}})
        f.step()
        while f.read_clock().state != lrd.ClockState.LOCKED:
            f.poll(0.01)
        before = f.read_clock().time
        f.update(van, {"Load": b"\0\xff"}, at=2, region={"x": 3})
        after = f.read_clock().time
    assert started.summary()["recorded_events"] == 4
    first, update = events(tape, "--class", "Van")
    assert first["values"] == values | {"Lamp": "Enabled", "Grid": [[1, 0], [0, 1]]}
    assert before <= update["clock_ns"] / 1e9 <= after
    assert (update["time_ns"], update["object"], update["region"]) == (2e9, "@van", [{"x": [3, 3]}])
    assert update["values"] == {"Load": "00ff"}
    rows = list(
        csv.DictReader(io.StringIO(command("export", tape, "--class", "Car", "--until", "1s")))
    )
    assert [row["object"] for row in rows] == ["'@van", "car"]
    assert [row["Place.X"] for row in rows] == ["1.5", "NaN"]
    assert (rows[0]["Name"], rows[0]["Grid"]) == ('\'=SUM(1,"2")', "[[1,0],[0,1]]")
    assert "did you mean 'Van'" in command("export", tape, "--class", "Vna", status=2)
    assert "later than --until" in command("export", tape, "--from=2s", "--until=1s", status=2)


def test_nothing_is_dropped_when_the_recorder_falls_behind(run, tape):
    started = run({"a": {}, "b": {}}, flags=["--record", tape])
    count, padding = 30_000, bytes(1000)

    def flood(name):
        with lrd.Federate(name=name, regulating=False, constrained=False) as f:
            number = f.publish("Number", lrd.Order.BEST_EFFORT)
            f.start()
            for n in range(count):
                f.send(number, {"n": n, "padding": padding})

    together(lambda: flood("a"), lambda: flood("b"))
    assert started.summary()["recorded_events"] == 2 * (count + 1)
    assert [e["values"]["n"] for e in events(tape, "--federate", "b")[:-1]] == list(range(count))


def test_a_recording_survives_the_death_of_everything(run, tape):
    slow = gossip("steps", 0.5, params={"pause": 0.01})
    started = run({"a": slow, "b": slow}, flags=["--record", tape])
    seen = []
    while len(seen) < 50:
        assert started.process.poll() is None
        os.sched_yield()
        if Path(f"{tape}-wal").exists():
            seen = events(tape, "--federate", "a")
    assert "another run" in command("run", COMBAT, "--record", tape, "--overwrite", status=2)
    started.process.send_signal(signal.SIGKILL)
    started.process.wait()
    kept = events(tape, "--federate", "a")
    assert all(event in kept for event in seen)
    with closing(sqlite3.connect(tape)) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_full_disk_fails_the_run_and_leaves_what_was_written(tape):
    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000))

    flags = ["--record", tape, "--transport", "unicast"]
    summary = answer("run", COMBAT, *flags, status=1, preexec_fn=limit, restore_signals=False)
    assert "disk" in summary["error"]
    command("export", tape)


def test_no_file_is_replaced_unasked(tape, tmp_path):
    short = ["run", COMBAT, "--until", "5s", "--record"]
    command(*short, tape)
    before = tape.read_bytes()
    assert "--overwrite" in command(*short, tape, status=2)
    assert "would replace" in command("replay", tape, "--record", tape, "--overwrite", status=2)
    assert tape.read_bytes() == before
    notes = tmp_path / "notes"
    notes.write_text("mine")
    assert "is not a recording" in command(*short, notes, "--overwrite", status=2)
    assert notes.read_text() == "mine"
    with closing(sqlite3.connect(tape)) as database:
        database.execute("PRAGMA user_version = 99")
    assert "has format 99" in command("export", tape, status=2)
    command(*short, tape, "--overwrite")
    assert events(tape)
