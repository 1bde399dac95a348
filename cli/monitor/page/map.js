// The map: takes frames and the user's gestures, and repaints whenever something has changed.

import {byId, isPressed, prepareCanvas, setText} from './dom.js';
import {formatCount} from './format.js';
import {Motion} from './motion.js';
import {Painter} from './painter.js';
import {Viewport} from './viewport.js';

const ZOOM_STEP = 1.5;
const PAN_STEP = 60;
const SETTLE_MS = 80;

export class WorldMap {
  #canvas = byId('map');
  #view = new Viewport();
  #painter = new Painter();
  #motion = new Motion();
  #frame = null;
  #space = undefined;
  #page;
  #stale = true;
  #requested = false;
  #paintedAt = 0;
  #settling = 0;

  /** `page` has `classes`, `selected`, `select(serial)` and `refresh()`. */
  constructor(page) {
    this.#page = page;
    new ResizeObserver(([{contentRect: {width, height}}]) => {
      Object.assign(this.#view, {width, height});
      this.repaint();
    }).observe(this.#canvas);
    this.#listenToPointer();
    this.#listenToKeys();
    this.#listenToButtons();
  }

  /** What the next frame should cover. */
  get query() {
    return {space: this.#space, ...(this.#view.following ? {} : this.#view.bounds(40))};
  }

  /** For another run. */
  reset() {
    this.#space = undefined;
    this.#motion = new Motion();
    this.#frame = null;
    this.#view.follow(true);
  }

  /** With `jump`, objects do not glide to their new places. */
  show(frame, jump) {
    const view = this.#view;
    if (frame.space !== this.#frame?.space) view.follow(true);
    view.globe = frame.space === 'globe';
    view.include(frame.positions, frame.tracks, frame.sites.flatMap((site) => site.at));
    this.#frame = frame;
    this.#motion.onFrame(frame, performance.now(), jump ? 0 : view.height / view.scale / 4);
    this.#describe(frame);
    this.repaint();
  }

  /** Brings an object into view, if it is not. */
  reveal(serial) {
    const i = this.#motion.indexOf(serial);
    if (i < 0) return;
    const view = this.#view;
    const across = view.width / 2 - view.toScreenX(this.#motion.positions[2 * i]);
    const down = view.height / 2 - view.toScreenY(this.#motion.positions[2 * i + 1]);
    const outside = Math.abs(across) > view.width / 2 || Math.abs(down) > view.height / 2;
    if (outside && !view.following) this.#move(() => view.pan(across, down));
  }

  repaint() {
    this.#stale = true;
    this.#request();
  }

  #request() {
    if (!this.#requested) requestAnimationFrame((now) => this.#paint(now));
    this.#requested = true;
  }

  #paint(now) {
    this.#requested = false;
    const eased = this.#view.advance(Math.min(now - this.#paintedAt, 50));
    const moved = this.#motion.advance(now);
    if (!eased && !moved && !this.#stale) return;
    [this.#paintedAt, this.#stale] = [now, false];
    const pen = prepareCanvas(this.#canvas, this.#view.width, this.#view.height, {alpha: false});
    this.#painter.paint(pen, this.#view, {
      frame: this.#frame,
      classes: this.#page.classes.all,
      motion: this.#motion,
      selected: this.#page.selected,
      showTracks: isPressed(byId('show-tracks')),
      showMarks: isPressed(byId('show-marks')),
    });
    this.#request();
  }

  #describe(frame) {
    const objects = frame.classes.reduce((sum, each) => sum + each.objects, 0);
    byId('map-empty').hidden = frame.count > 0 || frame.sites.length > 0;
    setText(
        byId('map-empty'),
        objects === 0 ? 'No objects at this time.' :
                        'No object has a position: x and y, position, latitude and longitude, ' +
                'Spatial, or a region.');
    const hint =
        frame.crowded && isPressed(byId('show-tracks')) ? ' \u00b7 zoom in for tracks' : '';
    setText(
        byId('map-note'), frame.count === 0 ? '' : `${formatCount(frame.in_view)} in view${hint}`);
    const other = frame.space === 'globe' ? 'flat' : 'globe';
    byId('space').hidden = frame.placed[other] === 0;
    setText(byId('space'), other === 'globe' ? 'Show the globe' : 'Show flat ground');
    byId('fit').ariaPressed = this.#view.following;
  }

  #move(change) {
    change();
    byId('fit').ariaPressed = this.#view.following;
    this.repaint();
    // What is in view decides who has a track and a name.
    clearTimeout(this.#settling);
    this.#settling = setTimeout(this.#page.refresh, SETTLE_MS);
  }

  #listenToPointer() {
    const [canvas, view] = [this.#canvas, this.#view];
    let press = null;
    canvas.addEventListener('pointerdown', (event) => {
      if (event.button !== 0) return;
      press = {x: event.clientX, y: event.clientY, dragged: false};
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', ({clientX: x, clientY: y}) => {
      if (press === null || (!press.dragged && Math.hypot(x - press.x, y - press.y) < 4)) return;
      this.#move(() => view.pan(x - press.x, y - press.y));
      press = {x, y, dragged: true};
    });
    canvas.addEventListener('pointerup', ({offsetX, offsetY}) => {
      if (press?.dragged === false) this.#page.select(this.#painter.pick(offsetX, offsetY));
    });
    canvas.addEventListener('lostpointercapture', () => press = null);
    canvas.addEventListener('wheel', (event) => {
      event.preventDefault();
      const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
      this.#move(() => view.zoom(ZOOM_STEP ** (-pixels / 200), event.offsetX, event.offsetY));
    }, {passive: false});
  }

  #listenToKeys() {
    const view = this.#view;
    const actions = new Map([
      ['ArrowLeft', () => view.pan(PAN_STEP, 0)],
      ['ArrowRight', () => view.pan(-PAN_STEP, 0)],
      ['ArrowUp', () => view.pan(0, PAN_STEP)],
      ['ArrowDown', () => view.pan(0, -PAN_STEP)],
      ['+', () => view.zoom(ZOOM_STEP)],
      ['-', () => view.zoom(1 / ZOOM_STEP)],
      ['0', () => view.follow()],
    ]);
    this.#canvas.addEventListener('keydown', (event) => {
      if (!actions.has(event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      this.#move(actions.get(event.key));
    });
  }

  #listenToButtons() {
    const on = (id, change) => byId(id).addEventListener('click', () => this.#move(change));
    on('zoom-in', () => this.#view.zoom(ZOOM_STEP));
    on('zoom-out', () => this.#view.zoom(1 / ZOOM_STEP));
    on('fit', () => this.#view.follow());
    on('space', () => this.#space = this.#view.globe ? 'flat' : 'globe');
    for (const id of ['show-tracks', 'show-marks']) {
      on(id, () => byId(id).ariaPressed = !isPressed(byId(id)));
    }
  }
}
