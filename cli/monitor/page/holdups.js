// Who is holding up the rest, from the chains of waits that `lrd status` shows too.

import {listNames, plural} from './format.js';

const PAUSE = '`lrd resume`';

/** The federates that wait for `name`, however indirectly. Nobody waits for an observer. */
function waitingFor(name, federates) {
  const waiters = new Map();
  for (const each of federates.filter((each) => !each.observer)) {
    for (const other of each.waiting_for) {
      if (!waiters.has(other)) waiters.set(other, []);
      waiters.get(other).push(each.name);
    }
  }
  const found = new Set([name]);
  for (const each of found) waiters.get(each)?.forEach((waiter) => found.add(waiter));
  return found.size - 1;
}

/** Each has the `name` of whoever is at the end of a chain, a `headline` and a `detail`. */
export function findHoldups({federates, chains = [], holdouts = []}) {
  const holdups = [];
  for (const chain of chains) {
    const [waiter, name] = chain.slice(-2);
    const count = waitingFor(name, federates);
    if (name === PAUSE || count === 0) continue;
    const reason = federates.find((each) => each.name === waiter)?.wait_reason ?? '';
    const entry = chain.indexOf(name);
    const headline = entry < chain.length - 1 ?
        `${chain.slice(entry).join(' \u2192 ')} wait for each other` :
        `${name} is holding up ${plural(count, 'federate')}`;
    holdups.push({name, headline, detail: `${waiter} waits for it ${reason}`});
  }
  if (holdups.length === 0 && holdouts.length > 0) {
    const headline = `Waiting for ${listNames(holdouts)}`;
    holdups.push({name: holdouts[0], headline, detail: 'to agree the pace'});
  }
  return holdups;
}

export const isPausedWait = (federate) => federate.waiting_for?.[0] === PAUSE;
