"""The monitor, in a real browser."""

import http.client
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import lrd
import pytest
from browser import Page, start_chromium
from selenium.webdriver import ActionChains, Keys

from conftest import LRD

COMBAT = Path("federates/combat").absolute()
RPR = [str(Path("federates/dis/rpr_subset.xml").absolute())]
MARKUP = "<img src=x onerror=\"document.title='owned'\">"

CARS = """
car = f.publish("Car")
cars = [f.register(car, f"car-{n}", {"x": 0, "y": 10 * n, "lane": n}) for n in range(3)]
for t in f.steps():
    for n, each in enumerate(cars):
        f.update(each, {"x": (n + 1) * (t + 1)})
"""
IDLE = "for _ in f.steps(): pass"


def model(text, step=1):
    """A federate `f` that runs the text."""
    whole = f"import lrd\nf = lrd.Federate({step})\n{text}\nf.resign()"
    return {"run": [sys.executable, "-c", whole]}


def await_in(log, pattern, process):
    while not (found := re.search(pattern, log.read_text())):
        assert process.poll() is None or re.search(pattern, log.read_text()), log.read_text()
        os.sched_yield()
    return found[1]


class Command:
    """The lrd command, in the background."""

    def __init__(self, log, arguments):
        self.log = log
        with log.open("w") as errors:
            self.process = subprocess.Popen(
                [LRD, *arguments], stdout=subprocess.PIPE, stderr=errors, cwd=log.parent
            )

    def summary(self):
        return json.loads(self.process.communicate(timeout=100)[0])


def url_of(started):
    return await_in(started.log, r"watch it at (\S+)\n", started.process)


@pytest.fixture
def start(run, tmp_path):
    """Starts lrd commands, in the surroundings that `run` sets up."""
    commands = []

    def begin(*arguments):
        commands.append(Command(tmp_path / f"log-{len(commands)}", arguments))
        return commands[-1]

    yield begin
    for each in reversed(commands):
        each.process.kill()
        each.process.wait()
        print(each.log.read_text())


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    with start_chromium(tmp_path_factory.mktemp("profile")) as started:
        yield started


@pytest.fixture
def watch(chromium):
    """Opens the page of a command. No script may fail, and none may offend the security policy."""
    yield lambda started: Page(chromium, url_of(started))
    chromium.get("about:blank")
    assert [entry for entry in chromium.get_log("browser") if entry["source"] != "network"] == []


def status(start):
    return start("status", "--json").summary()["federations"][0]


def test_the_live_page_shows_a_run_and_paces_it(run, start, watch):
    started = run({"cars": model(CARS), "idle": model(IDLE)}, flags=["--monitor"], rate=5)
    page = watch(started)
    page.wait(lambda: [row[0] for row in page.rows("#objects")] == ["car-0", "car-1", "car-2"])
    assert [row[0] for row in page.rows("#federates")] == ["cars", "idle"]
    page.wait(lambda: page.pixels("Car"))
    page.wait_for_text("#charts", "2 of 2 locked")
    page.wait(lambda: re.search(r"[1-9][\d.]* k?B/s", page.text("#charts")))

    page.find("#play").click()
    page.wait_for_text("#run-state", "paused")
    assert status(start)["paused"]
    paused_at = page.seconds()
    # The table has what was sent at the last step, which lands at the next.
    page.wait(lambda: (row := page.rows("#objects")[2])[4] == str(3 * int(row[3].split()[0])))
    page.choose("#rate", "20")
    page.wait(lambda: status(start)["rate"] == 20)
    page.wait_for_text("#run-state", "paused")
    assert page.seconds() == paused_at and page.text("#holdups") == ""

    page.find("#tab-traffic").click()
    page.wait(lambda: [row[2] for row in page.rows("#traffic")] == ["locked", "locked"])
    page.find("#play").click()
    page.wait(lambda: page.seconds() > paused_at + 2)
    assert not status(start)["paused"]


def test_it_says_who_is_holding_up_the_rest(run, watch):
    federates = {"cars": model(CARS), "idle": model(IDLE), "slow": {}}
    page = watch(run(federates, flags=["--monitor"], rate=10))
    with lrd.Federate(1, name="slow") as slow:
        slow.advance_to(3)
        page.wait_for_text("#holdups", "slow is holding up 2 federates")
        page.wait(lambda: page.rows("#federates")[0] == ["cars", "3 s", "waiting for slow"])
        # It shows where the run is, and not where the clock would have it be.
        page.wait(lambda: page.seconds() == 3)
    page.wait(lambda: page.text("#holdups") == "")


def test_the_map_selects_and_hides_and_outlives_the_run(run, start, watch):
    started = run({"cars": model(CARS), "gate": {}}, until="9s")
    monitor = start("monitor")
    page = watch(monitor)
    with lrd.Federate(1, name="gate") as gate:
        gate.start()
        page.wait_for_text("#object-count", "3")
    assert started.summary()["status"] == "finished"
    page.wait_for_text("#run-state", "finished")
    page.wait(lambda: [row[4] for row in page.rows("#objects")] == ["10", "20", "30"])
    assert page.seconds() == 9 and not page.find("#play").is_enabled()

    def click_the_northernmost():
        across, down = page.pixels("Car")[0]
        pointer = ActionChains(page.chromium, duration=0)
        pointer.move_to_element_with_offset(page.find("#map"), across, down).click().perform()
        return page.text("#inspected-name") == "car-2"

    page.wait(click_the_northernmost)
    assert page.text("#inspected-values").split() == ["x", "30", "y", "20", "lane", "2"]
    page.find("#legend button").click()
    page.wait(lambda: not page.pixels("Car"))

    monitor.process.send_signal(signal.SIGINT)
    assert monitor.process.wait(30) == 0
    page.wait_for_text("#notices", "The monitor has stopped")
    assert len(page.rows("#objects")) == 3


def test_watching_changes_neither_the_trace_nor_the_outcome(start, watch):
    combat = ["run", COMBAT / "combat.yaml", "--json", "--trace"]
    alone = start(*combat).summary()
    watched = start(*combat, "--monitor", "--rate", "10")
    page = watch(watched)
    page.wait(lambda: page.pixels("Aircraft"))
    page.find("#play").click()
    page.wait_for_text("#run-state", "paused")
    page.choose("#rate", "0")
    page.wait(lambda: status(start)["rate"] == 0)
    page.wait_for_text("#run-state", "paused")
    page.find("#play").click()
    summary = watched.summary()
    assert summary["status"] == "finished" and summary["trace"] == alone["trace"]
    results = {each["name"]: each["results"] for each in summary["federates"]}
    assert all(results[each["name"]] == each["results"] for each in alone["federates"])


def test_a_monitor_on_the_wrong_network_says_so_and_does_no_harm(run, start, watch):
    started = run({"gate": {}}, flags=["--interface=eth0"], until="1s")
    page = watch(start("monitor"))
    page.wait_for_text("#federates", "absent")
    with lrd.Federate(1, name="gate", interface="eth0") as gate:
        gate.start()
        page.wait_for_text("#notices", "name an interface")
    assert started.summary()["status"] == "finished"


def test_a_recording_plays_and_seeks_both_ways(start, watch):
    recorded = start("run", COMBAT / "combat.yaml", "--json", "--record", "raid.lrd")
    assert recorded.summary()["status"] == "finished"
    page = watch(start("monitor", "raid.lrd"))
    page.wait_for_text("#until", "of 600 s")
    page.wait(lambda: page.text("#run-state") != "reading")

    def state_at(seconds):
        page.slide_to(seconds)
        page.wait(lambda: (rows := page.rows("#objects")) and rows[-1][3] == f"{seconds} s")
        return page.rows("#objects"), page.rows("#feed"), page.text("#legend")

    early = state_at(20)
    assert early[0][0][:3] == ["north/1", "Aircraft", "attackers"] and early[1] == []
    later = state_at(260)
    assert any(re.match(r"Assignment · battery \d", row[2]) for row in later[1])
    assert all(re.fullmatch(r"(north|east|fast)/\d+", row[0]) for row in later[1])
    page.wait(lambda: page.pixels("Missile"))
    assert state_at(20) == early and state_at(260) == later

    # The address keeps the time, and the slider takes keys.
    page.chromium.refresh()
    page.wait(lambda: page.rows("#objects") == later[0])
    page.find("#slider").send_keys(Keys.END)
    page.wait(lambda: {row[2].split()[0] for row in page.rows("#federates")} == {"finished"})
    page.find("#play").click()
    page.wait(lambda: 0 < page.seconds() < 600)


def test_in_a_recording_objects_go_with_the_federate_that_holds_them(run, start, watch, tmp_path):
    seller = """
car = f.publish("Car")
f.on_ownership(lambda news: None)
f.register(car, "kept")
f.offer(f.register(car, "sold"))
f.advance_to(5)
"""
    buyer = """
f.publish("Car")
f.subscribe("Car", lambda message: None)
def buy(news):
    if news.kind == lrd.OwnershipKind.OFFERED:
        f.acquire(news.object)
f.on_ownership(buy)
"""
    crasher = """
wreck = f.register(f.publish("Car"), "wreck")
for t in f.steps(until=15):
    f.update(wreck, {"age": t})
__import__("os")._exit(1)
"""
    federates = {
        "seller": model(seller),
        "buyer": model(buyer + IDLE),
        "crasher": {**model(crasher), "on_loss": "continue"},
    }
    recording = tmp_path / "sale.lrd"
    run(federates, flags=["--record", recording, "--monitor"], until="20s").results("buyer")
    page = watch(start("monitor", recording))
    page.wait_for_text("#until", "of 20 s")

    def expect(seconds, *names):
        page.slide_to(seconds)
        page.wait(lambda: {row[0] for row in page.rows("#objects")} == set(names))

    expect(20, "sold")
    statuses = {row[0]: row[2].split()[0] for row in page.rows("#federates")}
    assert statuses == {"buyer": "finished", "crasher": "lost", "seller": "finished"}
    expect(4, "kept", "sold", "wreck")
    expect(8, "sold", "wreck")

    refused = start("monitor", "federation.yaml")
    assert refused.process.wait(30) == 2 and "not an LRD recording" in refused.log.read_text()


def test_names_stay_text(run, start, watch):
    hostile = f"""
markup = {MARKUP!r}
shot = f.publish("Shot" + markup)
f.register(f.publish(markup), markup, {{"x": 1, "y": 2, markup: markup, "raw": b"\\xff<b>"}})
f.register(f.publish("Odd"), "</script>", {{"__proto__": "\\udcff"}})
for _ in f.steps():
    f.send(shot, {{"target": markup, "shooter": markup, markup: markup}})
"""
    federates = {"hostile": model(hostile), "quitter": {"on_loss": "continue"}}
    page = watch(run(federates, flags=["--monitor"], rate=10))
    quitter = lrd.Federate(1, name="quitter")
    quitter.start()
    quitter.abandon(MARKUP)
    for selector in ["#objects", "#legend", "#feed", "#federates"]:
        page.wait_for_text(selector, MARKUP)
    page.wait_for_text("#objects", "</script>")
    page.find("#search").send_keys("onerror")
    page.wait(lambda: len(page.rows("#objects")) == 1)
    page.find("#objects .row").click()
    page.wait_for_text("#inspected-name", MARKUP)
    assert page.script("return document.querySelectorAll('body img, body script').length") == 1
    assert page.chromium.title == "test · LRD monitor"


def test_rpr_entities_and_their_shots_are_on_the_globe(run, watch):
    shooting = """
def place(y):
    return {"X": 4510731.0, "Y": y, "Z": 4487348.0}
plane, fire = f.publish("Aircraft"), f.publish("WeaponFire")
f.register(plane, "blue", {"Spatial": {"SpatialStatic": {"WorldLocation": place(0)}}})
moving = {"WorldLocation": place(9000), "VelocityVector": {"YVelocity": 100}}
f.register(plane, "red", {"Spatial": {"SpatialFPW": moving}})
for _ in f.steps():
    f.send(fire, {"FiringObjectIdentifier": "blue", "TargetObjectIdentifier": "red"})
"""
    page = watch(run({"planes": model(shooting)}, flags=["--monitor"], rate=10, fom=RPR))
    page.wait_for_text("#feed", "blue → red")
    get_frame = "return import('./api.js').then((api) => api.getFrame({})).then((frame) => "
    frame = page.script(get_frame + "({...frame, positions: [...frame.positions]}))")
    assert frame["space"] == "globe" and frame["marks"][0]["from"]["at"] == frame["positions"][:2]
    assert frame["positions"][:2] == pytest.approx([0, 45.0435], abs=1e-3)
    # It has sent no update, and flies on by its velocity.
    page.wait(lambda: page.script(get_frame + "frame.positions[2])") > frame["positions"][2])
    page.find("#objects .row").click()
    page.wait_for_text("#inspected-values", "Spatial.SpatialStatic.WorldLocation.X")


def test_the_table_of_ten_thousand_has_only_the_rows_on_the_screen(run, watch):
    crowd = """
dot = f.publish("Dot")
for n in range(10_000):
    f.register(dot, f"dot-{n}", {"x": n % 100, "y": n // 100})
"""
    page = watch(run({"crowd": model(crowd + IDLE)}, flags=["--monitor"], rate=1))
    page.wait_for_text("#map-note", "10,000 in view")
    page.wait_for_text("#object-count", "10,000")
    page.script("document.getElementById('objects').scrollTop = 1e9")
    page.wait_for_text("#objects", "dot-9999")
    assert len(page.rows("#objects")) < 40
    for _ in range(2):
        page.find("#objects .heading button").click()
    page.wait(lambda: page.rows("#objects")[-1][0] == "dot-0")
    page.find("#map").send_keys("+" * 6)
    page.wait(lambda: re.fullmatch(r"\d+ in view", page.text("#map-note")))


def test_it_waits_for_the_services_and_offers_their_nodes_and_tasks(start, watch, tmp_path):
    page = watch(start("monitor"))
    page.wait_for_text("#notices", "Waiting for the services")
    start("serve")
    page.wait(lambda: page.text("#notices") == "")
    start("node", "--catalogue", COMBAT / "catalogue.yaml", "--name", "rack-1", "--slots", "8")
    page.wait_for_text("#nodes", "0 of 8 slots")
    start("run", COMBAT / "combat_on_nodes.yaml", "--rate", "1")
    page.wait_for_text("#nodes", "8 of 8 slots")
    page.wait_for_text("#objects", "north/1")

    cars = {"name": "cars", "rate": 1, "federates": [{"name": "cars", **model(CARS)}]}
    (tmp_path / "cars.yaml").write_text(json.dumps(cars))
    start("run", "cars.yaml", "--services", "127.0.0.1")
    page.wait(lambda: len(page.rows("#tasks")) == 2)
    assert "rack-1" in page.text("#federates")
    page.find("#tasks .row").click()
    page.wait_for_text("#objects", "car-0")
    assert page.text("#run-name") == "cars"


def test_only_its_own_page_is_answered(run, start):
    url = urlsplit(url_of(run({"idle": model(IDLE)}, flags=["--monitor"], rate=1)))
    assert url.hostname == "127.0.0.1" and re.fullmatch("/[0-9a-f]{32}/", url.path)

    def ask(path, method="GET", **headers):
        connection = http.client.HTTPConnection(url.netloc, timeout=30)
        connection.request(method, path, headers=headers)
        return connection.getresponse()

    assert "default-src 'none'" in ask(url.path).headers["Content-Security-Policy"]
    assert ask(url.path, Host="localhost:8080").status == 200
    wrong = url.path[:-2] + "x/"
    pause = "api/pace?paused=true"
    for path in ["/", "/main.js", "/api/status", wrong, wrong + "api/status", url.path[:-1]]:
        assert ask(path).status == 403, path
    assert ask(wrong + pause, "POST").status == 403
    assert ask(url.path, Host="lrd.example").status == 403
    assert ask(url.path, Host="127.0.0.1.example:80").status == 403
    assert ask(url.path + pause, "POST", Origin="http://lrd.example").status == 403
    assert ask(url.path + pause).status == 405
    assert ask(url.path + "../BUILD").status == 404
    for bad in ["", "rate=-1", "rate=nan", "paused=perhaps"]:
        assert ask(f"{url.path}api/pace?{bad}", "POST").status == 400, bad
    assert ask(url.path + "api/objects?first=-1&count=1e99&task=none&sort=.").status == 200
    assert not status(start)["paused"]
    # The test host's other address.
    with pytest.raises(ConnectionRefusedError):
        http.client.HTTPConnection("10.88.0.254", url.port).connect()

    second = start("monitor", "--port", str(url.port))
    assert second.process.wait(30) == 1 and "cannot listen" in second.log.read_text()
