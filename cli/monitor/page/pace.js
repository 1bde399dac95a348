// The controls of a live run. They act on the run itself, as `lrd pause` and `lrd rate` do.

import {post} from './api.js';
import {byId} from './dom.js';
import {RATES, showControls, showTime, showTitle} from './header.js';

export class Pace {
  /** Why the last change was refused, if it was. */
  trouble = '';
  #run = null;
  #task = undefined;
  #page;

  /** `page` has `refresh()`. */
  constructor(page) {
    this.#page = page;
    byId('play').addEventListener('click', () => this.#change({paused: !this.#run.paused}));
    byId('rate').addEventListener('change', () => {
      this.#change({rate: byId('rate').value === '0' ? 'max' : byId('rate').value});
    });
  }

  /** What every request says of the run that it is about. */
  get focus() {
    return {task: this.#task};
  }

  get rate() {
    return this.#run?.rate ?? 0;
  }

  get moving() {
    return this.#run?.status === 'running' && !this.#run.paused && this.#run.reachable;
  }

  takeJump() {
    return false;
  }

  choose(task) {
    this.#task = task;
    this.#page.refresh();
  }

  show({run}) {
    this.#run = run;
    // The task that was chosen is no longer known.
    if (run === null) this.#task = undefined;
    const {rate = 1, paused = false, time_ns: time = 0, until_ns: until = null} = run ?? {};
    const enabled = run !== null && !run.ended && run.reachable;
    if (run === null) {
      showTitle('No run', '', 'Waiting for a task to be announced');
    } else {
      const state = !run.reachable ? 'unreachable' :
          enabled && run.changing  ? 'agreeing' :
          enabled && paused        ? 'paused' :
                                     run.status;
      showTitle(run.name, state, `${run.id} \u00b7 seed ${run.seed}`);
    }
    showControls({label: paused ? 'Resume' : 'Pause', enabled, rates: [...RATES, 0], rate});
    showTime(time, until);
    byId('progress').style.visibility = until ? '' : 'hidden';
    byId('progress').value = until ? time / until : 0;
  }

  async #change(change) {
    try {
      await post('pace', {task: this.#run.id, ...change});
      this.trouble = '';
    } catch (error) {
      this.trouble = `The pace was not changed: ${error.message}`;
    }
    this.#page.refresh();
  }
}
