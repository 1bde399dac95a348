// Draws one picture of the map. All things of a colour share a path, which keeps the calls few.

import {roundUp} from './format.js';

const GROUND = '#0a0f16';
const GRID = '#141c27';
const AXIS = '#1f2a39';
const FAINT = '#63748a';
const TEXT = '#dfe7f1';
const FONT = '11px Inter, system-ui, sans-serif';
// With more in view, arrows would only cover each other.
const MOST_ARROWS = 1000;
const MOST_NAMED_SITES = 24;

export class Painter {
  #pen;
  #view;
  #frame;
  #classes;
  #motion;
  // The objects on the screen: x and y in turn.
  #screen = new Float32Array();
  #labels = [];

  paint(pen, view, {frame, classes, motion, selected, showTracks, showMarks}) {
    [this.#pen, this.#view, this.#frame] = [pen, view, frame];
    [this.#classes, this.#motion, this.#labels] = [classes, motion, []];
    pen.fillStyle = GROUND;
    pen.fillRect(0, 0, view.width, view.height);
    if (frame === null) return;
    pen.font = FONT;
    this.#project();
    if (frame.count > 0 || frame.sites.length > 0) this.#drawGrid();
    if (showTracks) this.#drawTracks();
    if (showMarks) {
      this.#drawBlips();
      frame.marks.forEach((mark) => this.#drawMark(mark));
    }
    this.#drawObjects();
    this.#drawSelection(motion.indexOf(selected));
    if (showMarks) this.#drawSites();
    this.#drawNames();
  }

  /** The serial of the nearest object that was drawn within reach of the point, or 0. */
  pick(across, down) {
    let [best, least] = [0, 14];
    for (let i = 0; i < (this.#frame?.count ?? 0); ++i) {
      const distance = Math.hypot(this.#screen[2 * i] - across, this.#screen[2 * i + 1] - down);
      if (distance < least && !this.#classes[this.#frame.classOf[i]].hidden) {
        [best, least] = [this.#frame.serials[i], distance];
      }
    }
    return best;
  }

  #project() {
    const {positions} = this.#motion;
    const {x, y, scale, scaleX, width, height} = this.#view;
    if (this.#screen.length !== positions.length) this.#screen = new Float32Array(positions.length);
    for (let i = 0; i < positions.length; i += 2) {
      this.#screen[i] = width / 2 + (positions[i] - x) * scaleX;
      this.#screen[i + 1] = height / 2 - (positions[i + 1] - y) * scale;
    }
  }

  #toScreen([x, y]) {
    return [this.#view.toScreenX(x), this.#view.toScreenY(y)];
  }

  // A line of one pixel takes a much faster way through the rasterizer. On a dense screen, it makes
  // up in strength for its thinness.
  #useHairline(opacity) {
    this.#pen.lineWidth = 1 / devicePixelRatio;
    this.#pen.globalAlpha = Math.min(opacity * devicePixelRatio, 1);
  }

  #drawGrid() {
    const [pen, view] = [this.#pen, this.#view];
    const {left, right, bottom, top} = view.bounds();
    const lines = (from, to, step, draw) => {
      const first = Math.ceil(from / step);
      for (let n = 0; n < 100 && (first + n) * step <= to; ++n) {
        const value = Number(((first + n) * step).toPrecision(14));
        pen.fillStyle = value === 0 ? AXIS : GRID;
        draw(value, `${value}${view.globe ? '\u00b0' : ''}`);
      }
    };
    const write = (text, across, down) => {
      pen.fillStyle = FAINT;
      pen.fillText(text, across, down);
    };
    lines(left, right, roundUp(70 / view.scaleX), (x, text) => {
      const across = Math.round(view.toScreenX(x));
      pen.fillRect(across, 0, 1, view.height);
      if (across > 40) write(text, across + 5, view.height - 7);
    });
    lines(bottom, top, roundUp(70 / view.scale), (y, text) => {
      const down = Math.round(view.toScreenY(y));
      pen.fillRect(0, down, view.width, 1);
      if (down > 60) write(text, 8, down - 5);
    });
  }

  // Calls `add(index)` for each object of a class that is shown, and then `finish()`.
  #byClass(add, finish) {
    const {classOf} = this.#frame;
    this.#classes.forEach(({objects, hidden, colour}, index) => {
      if (objects === 0 || hidden) return;
      this.#pen.fillStyle = this.#pen.strokeStyle = colour;
      this.#pen.beginPath();
      for (let i = 0; i < classOf.length; ++i) {
        if (classOf[i] === index) add(i);
      }
      finish();
    });
  }

  #drawTracks() {
    const {tracks, trackLengths} = this.#frame;
    if (tracks.length === 0) return;
    const starts = new Uint32Array(trackLengths.length);
    for (let i = 1; i < starts.length; ++i) starts[i] = starts[i - 1] + 2 * trackLengths[i - 1];
    const pen = this.#pen;
    const {x, y, scale, scaleX, width, height} = this.#view;
    const add = (i) => {
      if (trackLengths[i] === 0) return;
      pen.moveTo(this.#screen[2 * i], this.#screen[2 * i + 1]);
      for (let at = starts[i] + 2 * trackLengths[i] - 2; at >= starts[i]; at -= 2) {
        pen.lineTo(
            width / 2 + (tracks[at] - x) * scaleX, height / 2 - (tracks[at + 1] - y) * scale);
      }
    };
    this.#useHairline(this.#frame.in_view > 40 ? 0.24 : 0.5);
    this.#byClass(add, () => pen.stroke());
    pen.globalAlpha = 1;
  }

  #drawObjects() {
    const [pen, screen] = [this.#pen, this.#screen];
    const {width, height} = this.#view;
    const {headings, in_view: inView} = this.#frame;
    const size = inView > 100 ? 4 : 6;
    const dot = inView > 4 * MOST_ARROWS ? 2 : 3;
    const add = (i) => {
      const x = screen[2 * i];
      const y = screen[2 * i + 1];
      if (!(x > -size && y > -size && x < width + size && y < height + size)) return;
      if (inView > MOST_ARROWS) return pen.fillRect(x - dot / 2, y - dot / 2, dot, dot);
      if (Number.isNaN(headings[i])) return pen.fillRect(x - size / 2, y - size / 2, size, size);
      const ahead = Math.cos(headings[i]) * size;
      const up = -Math.sin(headings[i]) * size;
      pen.beginPath();
      pen.moveTo(x + 1.2 * ahead, y + 1.2 * up);
      pen.lineTo(x - 0.8 * ahead - 0.7 * up, y - 0.8 * up + 0.7 * ahead);
      pen.lineTo(x - 0.8 * ahead + 0.7 * up, y - 0.8 * up - 0.7 * ahead);
      pen.fill();
    };
    this.#byClass(add, () => {});
  }

  #drawBlips() {
    const pen = this.#pen;
    for (const [x, y, index, age] of this.#frame.blips) {
      if (this.#classes[index].hidden) continue;
      pen.fillStyle = this.#classes[index].colour;
      pen.globalAlpha = 0.6 * (1 - age);
      pen.fillRect(this.#view.toScreenX(x) - 1, this.#view.toScreenY(y) - 1, 2, 2);
    }
    pen.globalAlpha = 1;
  }

  // An end that is an object goes with it as it glides.
  #locate({at, serial}) {
    const i = this.#motion.indexOf(serial);
    return i < 0 ? this.#toScreen(at) : [this.#screen[2 * i], this.#screen[2 * i + 1]];
  }

  #drawMark({class: index, age, from, to, gone}) {
    if (this.#classes[index].hidden) return;
    const pen = this.#pen;
    const [x, y] = this.#locate(to);
    pen.strokeStyle = this.#classes[index].colour;
    if (from !== null) {
      this.#useHairline(0.7 * (1 - age));
      pen.beginPath();
      pen.moveTo(...this.#locate(from));
      pen.lineTo(x, y);
      pen.stroke();
    }
    pen.globalAlpha = 1 - age * age;
    pen.lineWidth = gone ? 2 : 1.25;
    pen.beginPath();
    if (gone) {
      for (const side of [-4.5, 4.5]) {
        pen.moveTo(x - 4.5, y - side);
        pen.lineTo(x + 4.5, y + side);
      }
    } else {
      pen.arc(x, y, 8, 0, 2 * Math.PI);
    }
    pen.stroke();
    pen.globalAlpha = 1;
  }

  #drawSites() {
    const {sites} = this.#frame;
    const pen = this.#pen;
    for (const {at, name} of sites) {
      pen.lineWidth = 1.5;
      const [x, y] = this.#toScreen(at);
      pen.fillStyle = GROUND;
      pen.strokeStyle = TEXT;
      pen.fillRect(x - 4, y - 4, 8, 8);
      pen.strokeRect(x - 4, y - 4, 8, 8);
      if (sites.length <= MOST_NAMED_SITES) this.#label(name, x, y, '#a9b7c9');
    }
  }

  #drawSelection(i) {
    if (i < 0) return;
    const pen = this.#pen;
    const [x, y] = [this.#screen[2 * i], this.#screen[2 * i + 1]];
    pen.strokeStyle = TEXT;
    pen.lineWidth = 1.5;
    pen.beginPath();
    pen.arc(x, y, 11, 0, 2 * Math.PI);
    pen.stroke();
    const name = this.#frame.names.find(([index]) => index === i)?.[1];
    if (name !== undefined) this.#label(name, x + 6, y, TEXT);
  }

  #drawNames() {
    for (const [i, name] of this.#frame.names) {
      const {hidden, colour} = this.#classes[this.#frame.classOf[i]];
      if (!hidden) this.#label(name, this.#screen[2 * i], this.#screen[2 * i + 1], colour);
    }
  }

  // Writes to the right of a point, unless an earlier label is in the way.
  #label(text, x, y, colour) {
    const pen = this.#pen;
    const short = text.length > 32 ? `${text.slice(0, 31)}\u2026` : text;
    const box = {left: x + 10, right: x + 14 + pen.measureText(short).width, y};
    const overlaps = (b) => b.left < box.right && box.left < b.right && Math.abs(b.y - y) < 12;
    if (this.#labels.some(overlaps)) return;
    this.#labels.push(box);
    pen.lineWidth = 3;
    pen.lineJoin = 'round';
    pen.strokeStyle = GROUND;
    pen.strokeText(short, box.left, y + 4);
    pen.fillStyle = colour;
    pen.fillText(short, box.left, y + 4);
  }
}
