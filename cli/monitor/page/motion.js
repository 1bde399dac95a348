// Makes steps look like movement. An object glides to each new position, over as long as it had
// kept the one before, and so arrives about when the next is due.

const LONGEST_GLIDE_MS = 1200;

export class Motion {
  /** Where the frame's objects are to be drawn: x and y in turn. */
  positions = new Float64Array();
  #serials = new Uint32Array();
  #from = new Float64Array();
  #to = new Float64Array();
  #began = new Float64Array();
  #lasts = new Float32Array();
  #endsAt = 0;
  #atRest = true;

  /** A move of more than `farthest` is a jump. */
  onFrame({serials, positions}, now, farthest) {
    const from = positions.slice();
    const began = new Float64Array(serials.length).fill(now);
    const lasts = new Float32Array(serials.length);
    this.#endsAt = 0;
    // Both lists are in the order of their serials.
    for (let i = 0, old = 0; i < serials.length; ++i) {
      while (this.#serials[old] < serials[i]) ++old;
      if (this.#serials[old] !== serials[i]) continue;
      const moved = Math.abs(positions[2 * i] - this.#to[2 * old]) +
          Math.abs(positions[2 * i + 1] - this.#to[2 * old + 1]);
      if (moved >= farthest) continue;
      const source = moved === 0 ? this.#from : this.positions;
      from[2 * i] = source[2 * old];
      from[2 * i + 1] = source[2 * old + 1];
      if (moved === 0) began[i] = this.#began[old];
      lasts[i] =
          moved === 0 ? this.#lasts[old] : Math.min(now - this.#began[old], LONGEST_GLIDE_MS);
      if (lasts[i] > 0) this.#endsAt = Math.max(this.#endsAt, began[i] + lasts[i]);
    }
    [this.#serials, this.#from, this.#to] = [serials, from, positions];
    [this.#began, this.#lasts] = [began, lasts];
    this.positions = new Float64Array(positions.length);
    this.#atRest = false;
    this.advance(now);
  }

  /** Returns whether anything may have moved. */
  advance(now) {
    if (this.#atRest) return false;
    this.#atRest = now >= this.#endsAt;
    const [from, to, positions] = [this.#from, this.#to, this.positions];
    for (let i = 0; i < this.#lasts.length; ++i) {
      const lasts = this.#lasts[i];
      const left = lasts > 0 ? 1 - Math.min(Math.max(now - this.#began[i], 0) / lasts, 1) : 0;
      positions[2 * i] = to[2 * i] + (from[2 * i] - to[2 * i]) * left;
      positions[2 * i + 1] = to[2 * i + 1] + (from[2 * i + 1] - to[2 * i + 1]) * left;
    }
    return true;
  }

  /** The object's place in the frame, or -1. */
  indexOf(serial) {
    let [low, high] = [0, this.#serials.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.#serials[middle] < serial) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return this.#serials[low] === serial ? low : -1;
  }
}
