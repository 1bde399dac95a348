// The latest engagements, in words.

import {byId, setText} from './dom.js';
import {formatCount, formatTime, NONE} from './format.js';
import {cardList} from './list.js';

export class Feed {
  #list;

  /** `page` has `classes` and `select(serial)`. */
  constructor(page) {
    const describe = ({class: index, time_ns: time, shooter, target, labels, flags}) => ({
      name: `${shooter ? `${shooter} \u2192 ` : ''}${target || NONE}`,
      value: formatTime(time),
      detail: [page.classes.all[index]?.name, ...labels, ...flags].join(' \u00b7 '),
      colour: page.classes.all[index]?.colour,
    });
    this.#list = cardList(byId('feed'), describe, ({object}) => page.select(object));
  }

  show({feed, engagements}) {
    setText(byId('engagement-count'), formatCount(engagements));
    this.#list.show(feed);
  }
}
