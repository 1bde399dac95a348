// The run's classes: their colours, and the legend that hides and shows them.

import {byId, make, setChildren, setText} from './dom.js';
import {formatCount} from './format.js';

const OBJECT_COLOURS =
    ['#ff8a6b', '#5cd3ff', '#9be36b', '#d6a2ff', '#ffd966', '#6ff0d0', '#ff94c8'];
const INTERACTION_COLOURS = ['#8fa3bf', '#a48bff', '#ffd25e', '#5fe3a1', '#ff6fae', '#6fa8ff'];

export class Classes {
  /** By the scene's index: `name`, `objects`, `interactions`, `colour` and `hidden`. */
  all = [];
  #hidden = new Set();
  #onChange;

  constructor(onChange) {
    this.#onChange = onChange;
  }

  update(classes) {
    const used = [0, 0];
    this.all = classes.map((each) => {
      const kind = each.interactions > 0 ? 1 : 0;
      const colours = [OBJECT_COLOURS, INTERACTION_COLOURS][kind];
      const colour = colours[used[kind]++ % colours.length];
      return {...each, kind, colour, hidden: this.#hidden.has(each.name)};
    });
    const listed = this.all.toSorted((a, b) => a.kind - b.kind);
    setChildren(byId('legend'), listed, () => this.#makeChip(), (chip, each) => {
      const [swatch, name, count] = chip.children;
      chip.ariaPressed = !each.hidden;
      swatch.style.color = each.colour;
      swatch.classList.toggle('ring', each.kind === 1);
      setText(name, each.name);
      setText(count, formatCount(each.objects + each.interactions));
    });
  }

  #makeChip() {
    const chip = make('button', '', make('i', 'swatch'), make('span'), make('span', 'dim'));
    chip.addEventListener('click', () => {
      const name = chip.children[1].textContent;
      if (!this.#hidden.delete(name)) this.#hidden.add(name);
      this.update(this.all);
      this.#onChange();
    });
    return chip;
  }
}
