// Lists and tables of any length, which have elements only for the rows that are on the screen.

import {make, setChildren, setText} from './dom.js';

const SPARE_ROWS = 4;

export class List {
  #root;
  #rows = make('div', 'rows');
  #options;
  #total = 0;
  #itemAt = () => undefined;
  #top = 0;
  #height = 0;

  /**
   * `create()` makes a row of `rowHeight` pixels, and `fill(row, item)` sets it. If given,
   * `onPick(item)` makes the rows clickable, and `onScroll()` says that other rows are wanted.
   */
  constructor(root, options) {
    this.#root = root;
    this.#options = options;
    root.append(this.#rows);
    // Measured only here, so that drawing never forces a layout.
    const measure = () => {
      this.#top = root.scrollTop;
      this.#height = root.clientHeight;
      this.draw();
      options.onScroll?.();
    };
    root.addEventListener('scroll', measure);
    new ResizeObserver(measure).observe(root);
  }

  /** The rows that are on the screen, or nearly. */
  get window() {
    const {rowHeight} = this.#options;
    return {
      first: Math.max(Math.floor(this.#top / rowHeight) - SPARE_ROWS, 0),
      count: Math.ceil(this.#height / rowHeight) + 2 * SPARE_ROWS,
    };
  }

  /** `items` are the rows from `first` on, of `total` in all. */
  show(items, first = 0, total = items.length) {
    this.#total = total;
    this.#itemAt = (index) => items[index - first];
    this.#rows.style.height = `${total * this.#options.rowHeight}px`;
    this.#root.classList.toggle('empty', total === 0);
    this.draw();
  }

  draw() {
    const {rowHeight, fill} = this.#options;
    const {first, count} = this.window;
    const indices = [];
    for (let index = first; index < Math.min(first + count, this.#total); ++index) {
      if (this.#itemAt(index) !== undefined) indices.push(index);
    }
    setChildren(this.#rows, indices, () => this.#makeRow(), (row, index) => {
      row.item = this.#itemAt(index);
      row.style.top = `${index * rowHeight}px`;
      fill(row, row.item);
    });
  }

  #makeRow() {
    const {create, rowHeight, onPick} = this.#options;
    const row = create();
    row.classList.add('row');
    row.style.height = `${rowHeight}px`;
    if (onPick) {
      row.tabIndex = 0;
      // On the press, since the row may show another item by the release.
      row.addEventListener('pointerdown', (event) => event.button === 0 && onPick(row.item));
      row.addEventListener('keydown', (event) => event.key === 'Enter' && onPick(row.item));
    }
    return row;
  }
}

/** A list of cards. `describe(item)` gives `name`, `value`, `detail`, and `state` or `colour`. */
export function cardList(root, describe, onPick) {
  const create = () => make(
      'div', 'card', make('i', 'swatch'), make('span', 'name'), make('span', 'value'),
      make('span', 'detail'));
  const fill = (row, item) => {
    const {name, value, detail, state, colour, selected} = describe(item);
    [name, value, detail].forEach((text, index) => setText(row.children[index + 1], text));
    row.firstChild.style.color = colour ?? '';
    row.dataset.state = state ?? '';
    row.title = `${name}\n${detail}`;
    row.classList.toggle('selected', selected === true);
  };
  return new List(root, {rowHeight: 44, create, fill, onPick});
}

/** A list with columns. Each has a `title`, a least `width`, and `text(item)`. */
export class Table {
  /** The `key` of the column that the user has sorted by, and which way. */
  order = {sort: '', descending: false};
  list;
  #root;
  #heading = make('div', 'heading');
  #columns = [];
  #onSort;

  constructor(root, {onSort, onScroll, onPick, isSelected}) {
    this.#root = root;
    this.#onSort = onSort;
    root.append(this.#heading);
    const fill = (row, item) => {
      row.classList.toggle('selected', isSelected?.(item) === true);
      setChildren(row, this.#columns, () => make('span'), (cell, column) => {
        setText(cell, column.text(item));
        cell.classList.toggle('number', column.number === true);
        cell.style.color = column.colour?.(item) ?? '';
      });
    };
    this.list = new List(root, {rowHeight: 26, create: () => make('div'), fill, onPick, onScroll});
  }

  /** A column may also have a `key` to sort by, `colour(item)`, and `number` to align it right. */
  setColumns(columns) {
    this.#columns = columns;
    const widths = columns.map(({width}) => `minmax(${width}px, ${width}fr)`);
    this.#root.style.setProperty('--columns', widths.join(' '));
    this.#root.style.setProperty('--width', `${columns.reduce((sum, c) => sum + c.width, 0)}px`);
    const create = () => {
      const button = make('button');
      button.addEventListener('click', () => this.#sortBy(button.column.key));
      return button;
    };
    setChildren(this.#heading, columns, create, (button, column) => {
      setText(button, column.title);
      button.column = column;
      button.title = column.title;
      button.classList.toggle('number', column.number === true);
      if (column.key === this.order.sort) {
        button.dataset.sort = this.order.descending ? 'down' : 'up';
      } else {
        delete button.dataset.sort;
      }
    });
  }

  // Up, then down, then as they were.
  #sortBy(key) {
    const {sort, descending} = this.order;
    this.order = {
      sort: sort === key && descending ? '' : key,
      descending: sort === key && !descending
    };
    this.#onSort();
  }
}
