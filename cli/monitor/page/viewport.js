// Which part of the world the map shows. It keeps everything in view until the user takes over.

const MARGIN = 56;
const SHRINK_AT = 0.7;
const clamp = (number, least, most) => Math.min(Math.max(number, least), most);

export class Viewport {
  width = 1;
  height = 1;
  /** The point in the middle, and the pixels for each unit of y. */
  x = 0;
  y = 0;
  scale = 1;
  globe = false;
  following = true;
  // All that has been seen. It shrinks only by a large step, so that the view does not breathe.
  #seen = null;
  #settled = false;

  /** On the globe, a degree of longitude is shorter than one of latitude. */
  get scaleX() {
    return this.scale * this.#squeeze(this.y);
  }

  toScreenX = (x) => this.width / 2 + (x - this.x) * this.scaleX;
  toScreenY = (y) => this.height / 2 - (y - this.y) * this.scale;
  toWorldX = (across) => this.x + (across - this.width / 2) / this.scaleX;
  toWorldY = (down) => this.y - (down - this.height / 2) / this.scale;

  /** With `spare` pixels on each side. */
  bounds(spare = 0) {
    return {
      left: this.toWorldX(-spare),
      right: this.toWorldX(this.width + spare),
      bottom: this.toWorldY(this.height + spare),
      top: this.toWorldY(-spare),
    };
  }

  /** Forgets what has been seen. With `atOnce`, the next fit is not animated. */
  follow(atOnce = false) {
    this.following = true;
    this.#seen = null;
    if (atOnce) this.#settled = false;
  }

  /** Takes what there is to see now. Each of the arrays has x and y in turn. */
  include(...arrays) {
    let [left, right, bottom, top] = [Infinity, -Infinity, Infinity, -Infinity];
    for (const points of arrays) {
      for (let i = 0; i < points.length; i += 2) {
        left = Math.min(left, points[i]);
        right = Math.max(right, points[i]);
        bottom = Math.min(bottom, points[i + 1]);
        top = Math.max(top, points[i + 1]);
      }
    }
    if (left > right) return;
    const [now, seen] = [{left, right, bottom, top}, this.#seen];
    const size = (box) => Math.max(box.right - box.left, box.top - box.bottom);
    this.#seen = seen === null || (size(now) > 0 && size(now) < SHRINK_AT * size(seen)) ? now : {
      left: Math.min(left, seen.left),
      right: Math.max(right, seen.right),
      bottom: Math.min(bottom, seen.bottom),
      top: Math.max(top, seen.top),
    };
  }

  /** Eases towards the fit, for `elapsed` milliseconds. Returns whether it moved. */
  advance(elapsed) {
    if (!this.following || this.#seen === null) return false;
    const {left, right, bottom, top} = this.#seen;
    const [x, y] = [(left + right) / 2, (bottom + top) / 2];
    const room = (size) => Math.max(size - 2 * MARGIN, size / 2, 1);
    const unitsPerPixel = Math.max(
        (right - left) * this.#squeeze(y) / room(this.width), (top - bottom) / room(this.height));
    const scale = this.#limit(1 / (unitsPerPixel || (this.globe ? 1e-4 : 0.1)), x, y);
    const off = Math.hypot(x - this.x, y - this.y) * scale +
        Math.abs(Math.log(scale / this.scale)) * this.width;
    if (off < 0.5 && this.#settled) return false;
    const share = this.#settled && off < 2 * this.width ? 1 - Math.exp(-elapsed / 120) : 1;
    this.#settled = true;
    this.x += (x - this.x) * share;
    this.y += (y - this.y) * share;
    this.scale *= (scale / this.scale) ** share;
    return true;
  }

  pan(across, down) {
    this.following = false;
    this.x -= across / this.scaleX;
    this.y += down / this.scale;
  }

  /** Keeps the point under (`across`, `down`) where it is. */
  zoom(factor, across = this.width / 2, down = this.height / 2) {
    this.following = false;
    const [x, y] = [this.toWorldX(across), this.toWorldY(down)];
    this.scale = this.#limit(this.scale * factor, x, y);
    this.y += y - this.toWorldY(down);
    this.x += x - this.toWorldX(across);
  }

  #squeeze(y) {
    return this.globe ? Math.cos(clamp(y, -85, 85) * Math.PI / 180) : 1;
  }

  // No closer than a double can resolve.
  #limit(scale, x, y) {
    return clamp(scale, 1e-30, 1e13 / Math.max(Math.abs(x), Math.abs(y), 1e-12));
  }
}
