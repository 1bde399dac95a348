// Joins the parts of the page, and keeps them fed. It has one request under way at a time, so a
// slow monitor makes for fewer frames and never for a queue, and a recording is asked for its times
// in order.

import {CallError, getFrame, getJson} from './api.js';
import {showCharts} from './charts.js';
import {Classes} from './classes.js';
import {Cluster} from './cluster.js';
import {byId} from './dom.js';
import {Federates} from './federates.js';
import {Feed} from './feed.js';
import {WorldMap} from './map.js';
import {showNotices} from './notices.js';
import {inspect, ObjectTable} from './objects.js';
import {Pace} from './pace.js';
import {Player} from './player.js';

const FRAME_MS = 100;
const TEXT_MS = 300;
const IDLE_MS = 500;

let asked = true;  // The user has done something, and should see the result at once.
let wake = () => {};
let controls = null;  // A Pace or a Player, once the mode is known.
let status = null;

// What the parts share.
const page = {
  classes: new Classes(() => map.repaint()),
  selected: 0,
  select(serial) {
    page.selected = serial;
    map.reveal(serial);
    map.repaint();
    page.refresh();
  },
  refresh() {
    asked = true;
    wake();
  },
};
const map = new WorldMap(page);
const objects = new ObjectTable(page);
const feed = new Feed(page);
const federates = new Federates();
const cluster = new Cluster((task) => controls.choose(task));

function listen() {
  for (const tab of ['objects', 'traffic']) {
    byId(`tab-${tab}`).addEventListener('click', () => {
      for (const each of ['objects', 'traffic']) {
        byId(each).hidden = each !== tab;
        byId(`tab-${each}`).ariaPressed = each === tab;
      }
      byId('filters').hidden = tab !== 'objects';
    });
  }
  byId('inspector-close').addEventListener('click', () => page.select(0));
  addEventListener('keydown', (event) => event.key === 'Escape' && page.select(0));
}

async function updateStatus(focus) {
  const before = status;
  status = await getJson('status', focus);
  document.body.dataset.mode = status.mode;
  controls ??= status.mode === 'live' ? new Pace(page) : new Player(page);
  if (status.run?.id !== before?.run?.id) {
    page.selected = 0;
    map.reset();
  }
  controls.show(status);
  federates.show(status);
  if (status.mode === 'live') cluster.show(status);
  showCharts(status, controls.time);
  showNotices(status, controls.trouble);
}

async function update(withText) {
  if (controls === null) await updateStatus({});
  const jump = controls.takeJump();
  const focus = controls.focus;
  if (withText) await updateStatus(focus);
  const frame =
      await getFrame({...focus, ...map.query, selected: page.selected, rate: controls.rate});
  page.classes.update(frame.classes);
  map.show(frame, jump);
  if (!withText) return;
  feed.show(frame);
  objects.show(await getJson('objects', {...focus, ...objects.query}));
  const serial = page.selected;
  inspect(serial === 0 ? null : await getJson('object', {...focus, serial}), page.classes.all);
}

async function run() {
  for (let textDue = 0;;) {
    // This also rests while the tab is hidden.
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    const withText = asked || began >= textDue;
    asked = false;
    let period = IDLE_MS;
    try {
      await update(withText);
      if (controls.moving) period = FRAME_MS;
      // A great many objects or federates take long to list, and are then listed less often.
      if (withText) textDue = began + Math.max(TEXT_MS - 20, 4 * (performance.now() - began));
    } catch (error) {
      if (!(error instanceof CallError)) reportError(error);
      showNotices(status, error.message);
      byId('play').disabled = byId('rate').disabled = true;
      textDue = 0;
    }
    if (asked) continue;
    await new Promise((resolve) => {
      wake = resolve;
      setTimeout(resolve, began + period - performance.now());
    });
  }
}

listen();
run();
