// The controls of a recording. The page keeps the time, and asks the monitor for the scene at it.
// The address keeps the time of a pause, as in #t=240, so that it can be passed on.

import {byId} from './dom.js';
import {roundUp} from './format.js';
import {RATES, showControls, showTime, showTitle} from './header.js';

export class Player {
  trouble = '';
  rate = 1;
  moving = true;
  #run = {begin_ns: 0, end_ns: 0, loading: true};
  #rateIsChosen = false;
  // The time that was last set, and when.
  #from = 0;
  #since = performance.now();
  #jumped = false;
  #page;

  /** `page` has `refresh()`. */
  constructor(page) {
    this.#page = page;
    byId('play').addEventListener('click', () => this.#toggle());
    byId('rate').addEventListener('change', () => {
      this.#setTime(this.time);
      [this.rate, this.#rateIsChosen] = [Number(byId('rate').value), true];
    });
    byId('slider').addEventListener('input', () => this.#seek(byId('slider').valueAsNumber));
    byId('slider').addEventListener('change', () => this.#keepInAddress());
    addEventListener('keydown', (event) => {
      if (event.key !== ' ' || event.target.matches('button, select, #search')) return;
      event.preventDefault();
      this.#toggle();
    });
    addEventListener('hashchange', () => this.#readAddress());
    this.#readAddress();
  }

  get time() {
    const played = this.moving ? (performance.now() - this.#since) * 1e6 * this.rate : 0;
    return Math.min(Math.max(this.#from + played, this.#run.begin_ns), this.#run.end_ns);
  }

  get focus() {
    this.#showProgress();
    return {time_ns: BigInt(Math.round(this.time))};
  }

  /** Whether the time has jumped since this was last asked. */
  takeJump() {
    const jumped = this.#jumped;
    this.#jumped = false;
    return jumped;
  }

  show({run}) {
    // Playing waits where the reading has come to.
    if (this.moving) this.#setTime(this.time);
    this.#run = run;
    const seconds = (run.end_ns - run.begin_ns) / 1e9;
    // A long recording takes about a minute, and one of microseconds some seconds.
    if (!this.#rateIsChosen && !run.loading && seconds > 0) {
      this.rate = seconds < 1 ? roundUp(seconds / 20) : Math.max(roundUp(seconds / 60), 1);
    }
    Object.assign(byId('slider'), {min: run.begin_ns, max: run.end_ns});
    this.#showProgress();
  }

  #showProgress() {
    const {name, id, seed, loading, begin_ns: begin, end_ns: end} = this.#run;
    if (this.moving && this.time >= end && !loading) {
      this.#setTime(end);
      this.moving = false;
    }
    const state = loading ? 'reading' : this.moving ? 'playing' : 'paused';
    showTitle(name ?? '', state, `Recording ${id?.split('/').at(-1)} \u00b7 seed ${seed}`);
    const rates = [...RATES, 1000];
    showControls({label: this.moving ? 'Pause' : 'Play', enabled: true, rates, rate: this.rate});
    showTime(this.time, end);
    byId('slider').value = this.time;
    byId('slider').style.setProperty(
        '--done', `${100 * (this.time - begin) / (end - begin || 1)}%`);
  }

  #setTime(time) {
    [this.#from, this.#since] = [time, performance.now()];
  }

  #seek(time) {
    this.#setTime(time);
    [this.moving, this.#jumped] = [false, true];
    this.#showProgress();
    this.#page.refresh();
  }

  #toggle() {
    const again = !this.moving && this.time >= this.#run.end_ns && !this.#run.loading;
    this.#setTime(again ? this.#run.begin_ns : this.time);
    [this.moving, this.#jumped] = [!this.moving, again];
    this.#keepInAddress();
    this.#showProgress();
    this.#page.refresh();
  }

  #keepInAddress() {
    const hash = this.moving ? '' : `#t=${Math.round(this.time) / 1e9}`;
    history.replaceState(null, '', location.pathname + hash);
  }

  #readAddress() {
    const seconds = Number.parseFloat(new URLSearchParams(location.hash.slice(1)).get('t'));
    if (Number.isFinite(seconds)) this.#seek(seconds * 1e9);
  }
}
