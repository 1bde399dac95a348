// The task groups and the nodes.

import {byId, setText} from './dom.js';
import {formatCount, listNames, plural} from './format.js';
import {cardList} from './list.js';

const hasEnded = ({status}) => ['finished', 'failed', 'stopped'].includes(status);

function describeNode({name, slots, slots_used: used, labels, models}) {
  const tags = Object.entries(labels).map(([key, value]) => value ? `${key}=${value}` : key);
  return {
    name,
    state: used > 0 ? 'running' : 'idle',
    value: `${used} of ${plural(slots, 'slot')}`,
    detail: [...tags, listNames(models)].join(' \u00b7 '),
  };
}

export class Cluster {
  #tasks;
  #nodes = cardList(byId('nodes'), describeNode);
  #run = null;

  /** `onChoose(id)` is for a task that the user wants to see. */
  constructor(onChoose) {
    this.#tasks =
        cardList(byId('tasks'), (task) => this.#describeTask(task), ({id}) => onChoose(id));
  }

  show({run, tasks, nodes}) {
    this.#run = run;
    setText(byId('task-count'), formatCount(tasks.length));
    setText(byId('node-count'), formatCount(nodes.length));
    this.#tasks.show(tasks.toReversed().sort((a, b) => hasEnded(a) - hasEnded(b)));
    this.#nodes.show(nodes);
  }

  #describeTask({id, status, seed, nodes, wall_seconds: seconds, reason}) {
    const selected = id === this.#run?.id;
    // The listing is older, and stays as it was once the services have gone.
    const state = selected ? this.#run.status : status;
    const where = nodes.length > 0 ? [plural(nodes.length, 'node')] : [];
    const detail = [state, `seed ${seed}`, ...where, ...(reason ? [reason] : [])].join(' \u00b7 ');
    return {name: id, state, selected, value: `${formatCount(seconds)} s`, detail};
  }
}
