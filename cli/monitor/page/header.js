// The bar at the top, which the live controls and the player share.

import {byId, setOptions, setText} from './dom.js';
import {formatRate, formatTime} from './format.js';

export const RATES = [0.1, 0.25, 0.5, 1, 2, 5, 10, 20, 50, 100];

export function showTitle(name, state, detail) {
  document.title = `${name} \u00b7 LRD monitor`;
  setText(byId('run-name'), name);
  setText(byId('run-state'), state);
  byId('run-state').dataset.state = state;
  setText(byId('run-detail'), detail);
}

/** `end` is null if the run has none. */
export function showTime(time, end) {
  // Enough decimals to show a ten-thousandth of the whole.
  const decimals = Math.min(Math.max(Math.ceil(12 - Math.log10(end || 1e10)), 1), 9);
  setText(byId('time'), formatTime(time, decimals));
  setText(byId('until'), end === null ? '' : `of ${formatTime(end)}`);
}

/** A rate of 0 is as fast as possible, and comes last. */
export function showControls({label, enabled, rates, rate}) {
  setText(byId('play'), label);
  byId('play').disabled = byId('rate').disabled = !enabled;
  const all = [...new Set([...rates, rate])].sort((a, b) => (a || Infinity) - (b || Infinity));
  setOptions(byId('rate'), all.map((each) => [String(each), formatRate(each)]), String(rate));
}
