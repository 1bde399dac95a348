// The table of objects, and the card of the one that is selected. The monitor searches and sorts.

import {byId, make, setChildren, setOptions, setText} from './dom.js';
import {formatCount, formatTime} from './format.js';
import {Table} from './list.js';

const isNumber = (text) => text !== '' && !Number.isNaN(Number(text));

export class ObjectTable {
  #page;
  #table;
  // For each attribute. A column only widens, so that it does not jitter.
  #looks = new Map();

  /** `page` has `classes`, `selected`, `select(serial)` and `refresh()`. */
  constructor(page) {
    this.#page = page;
    this.#table = new Table(byId('objects'), {
      onSort: page.refresh,
      onScroll: page.refresh,
      onPick: (row) => page.select(row.serial),
      isSelected: (row) => row.serial === page.selected,
    });
    for (const id of ['class', 'search']) {
      byId(id).addEventListener(id === 'class' ? 'change' : 'input', () => {
        byId('objects').scrollTop = 0;
        page.refresh();
      });
    }
  }

  get query() {
    const filters = {class: byId('class').value, search: byId('search').value};
    return {...filters, ...this.#table.order, ...this.#table.list.window};
  }

  show({total, first, attributes, rows}) {
    const classes = this.#page.classes.all;
    const chosen = byId('class').value;
    const names = new Set(classes.filter((each) => each.kind === 0).map((each) => each.name));
    if (chosen !== '') names.add(chosen);
    setOptions(byId('class'), [['', 'All classes'], ...[...names].map((n) => [n, n])], chosen);
    setText(byId('object-count'), formatCount(total));
    const timeOf = (row) => formatTime(row.updated_ns);
    this.#table.setColumns([
      {key: 'name', title: 'Name', width: 120, text: (row) => row.name},
      {
        key: 'class',
        title: 'Class',
        width: 100,
        text: (row) => classes[row.class]?.name ?? '',
        colour: (row) => classes[row.class]?.colour,
      },
      {key: 'owner', title: 'Owner', width: 100, text: (row) => row.owner},
      {key: 'updated', title: 'Updated', width: 84, number: true, text: timeOf},
      ...attributes.map((name, index) => this.#column(name, (row) => row.values[index], rows)),
    ]);
    this.#table.list.show(rows, first, total);
  }

  #column(name, text, rows) {
    const look = this.#looks.get(name) ?? {width: 0, number: true};
    const texts = rows.map(text).filter((each) => each !== '');
    const longest = Math.max(name.length, ...texts.map((each) => each.length));
    look.width = Math.max(look.width, Math.min(26 + 7 * longest, 260));
    look.number &&= texts.every(isNumber);
    this.#looks.set(name, look);
    return {key: `.${name}`, title: name, text, ...look};
  }
}

/** `object` is null if none is selected, or it is not known at this time. */
export function inspect(object, classes) {
  byId('inspector').hidden = object === null;
  if (object === null) return;
  const {name, colour} = classes[object.class] ?? {name: '', colour: ''};
  const when = `${object.removed ? 'removed' : 'updated'} at ${formatTime(object.updated_ns)}`;
  byId('inspected-swatch').style.color = colour;
  setText(byId('inspected-name'), object.name);
  setText(byId('inspected-detail'), `${name} of ${object.owner}, ${when}`);
  const list = byId('inspected-values');
  setChildren(
      list, object.values.flat(), () => make(list.children.length % 2 ? 'dd' : 'dt'), setText);
}
