// The federates: a card for each, and the table of their clocks and traffic.

import {byId, make, setChildren, setText} from './dom.js';
import {formatBytes, formatCount, formatSpan, formatTime, listNames, NONE} from './format.js';
import {findHoldups, isPausedWait} from './holdups.js';
import {cardList, Table} from './list.js';

// A column that sorts by `value(federate)`, which is null if there is none.
function column(title, width, value, format) {
  const text = (each) => value(each) === null ? NONE : (format ?? String)(value(each));
  return {key: title, title, width, value, text, number: format !== undefined};
}

const sum = (...names) => (each) =>
    names.reduce((all, name) => all + (each.counters[name] ?? 0), 0);
const NAME = column('Federate', 120, (each) => each.name);
const LIVE_COLUMNS = [
  NAME,
  column('Lookahead', 86, (each) => each.lookahead_ns, formatTime),
  column('Clock', 80, ({clock}) => clock.wild ? `${clock.state}, wild` : clock.state),
  column('Error', 86, ({clock}) => clock.error_bound_ns, (ns) => `\u00b1${formatSpan(ns)}`),
  column('Sending', 92, (each) => each.rates.bytes, (bytes) => `${formatBytes(bytes)}/s`),
  column('Sent', 80, sum('multicast_bytes', 'unicast_bytes', 'shared_bytes'), formatBytes),
  column('NAKs', 66, sum('naks_sent'), formatCount),
  column('Repairs', 72, sum('repairs_sent'), formatCount),
  column('Dropped', 76, sum('forged', 'replayed', 'malformed'), formatCount),
  column('Overruns', 80, (each) => each.overruns, formatCount),
];
const REPLAY_COLUMNS = [
  NAME,
  column('Time', 100, (each) => each.time_ns, formatTime),
  column('Messages', 100, (each) => each.messages, formatCount),
  column('Values', 100, (each) => each.bytes, formatBytes),
];

function describe(federate, holding) {
  const {name, status, error, node, observer, messages, waiting_for: awaited = []} = federate;
  let [state, detail] = [status, status];
  if (status === 'lost' && error) {
    detail = `lost: ${error}`;
  } else if (holding.has(name)) {
    [state, detail] =
        ['holding', `${status === 'running' ? '' : `${status}, `}holding up the rest`];
  } else if (status === 'running' && isPausedWait(federate)) {
    [state, detail] = ['paused', 'paused'];
  } else if (status === 'running' && awaited.length > 0) {
    [state, detail] = ['waiting', `waiting for ${listNames(awaited)}`];
  }
  const more = [observer && 'observer', node, messages > 0 && `${formatCount(messages)} sent`];
  const joined = status !== 'absent' && status !== 'declaring';
  return {
    name,
    state,
    value: joined ? formatTime(federate.time_ns) : NONE,
    detail: [detail, ...more.filter(Boolean)].join(' \u00b7 '),
  };
}

export class Federates {
  #cards = cardList(byId('federates'), (each) => describe(each, this.#holding));
  #table = new Table(byId('traffic'), {onSort: () => this.#showTable()});
  #holding = new Set();
  #columns = LIVE_COLUMNS;
  #all = [];

  show({mode, run}) {
    this.#all = run?.federates ?? [];
    this.#columns = mode === 'live' ? LIVE_COLUMNS : REPLAY_COLUMNS;
    const holdups = run === null || !run.reachable || run.ended ? [] : findHoldups(run);
    this.#holding = new Set(holdups.map((each) => each.name));
    const create = () => make('div', '', make('b'), make('div', 'dim'));
    setChildren(byId('holdups'), holdups, create, (card, {headline, detail}) => {
      setText(card.firstChild, headline);
      setText(card.lastChild, detail);
    });
    setText(byId('federate-count'), formatCount(this.#all.length));
    this.#cards.show(this.#all);
    this.#showTable();
  }

  #showTable() {
    const {sort, descending} = this.#table.order;
    const value = this.#columns.find((each) => each.key === sort)?.value ?? (() => 0);
    const compare = (a, b) => (value(a) > value(b)) - (value(a) < value(b));
    this.#table.setColumns(this.#columns);
    this.#table.list.show(this.#all.toSorted((a, b) => compare(a, b) * (descending ? -1 : 1)));
  }
}
