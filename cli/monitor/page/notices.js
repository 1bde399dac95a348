// What has gone wrong, in a line each under the header.

import {byId, make, setChildren, setText} from './dom.js';
import {plural} from './format.js';

const sentence = (text) => text[0].toUpperCase() + text.slice(1);

/** `status` is null before the first has come. `own` are the page's own troubles. */
export function showNotices(status, ...own) {
  const {mode, run, trouble} = status ?? {};
  const faults = [...own, run?.status === 'failed' && `The run failed: ${run.error}`];
  const warnings = [
    // The services of a run that has ended are expected to go, and one under way says so itself.
    mode === 'replay' && trouble && `Only part of the recording can be played: ${trouble}`,
    mode === 'live' && run === null && trouble && `Waiting for the services: ${trouble}`,
    run?.missing && !run.ended && `Waiting for nodes: ${run.missing}`,
    run?.gaps > 0 &&
        `The monitor fell behind the run ${
            plural(run.gaps, 'time')}, and missed some interactions.`,
    ...(run?.warnings ?? []),
  ];
  const notices = [
    ...faults.filter(Boolean).map((text) => ({text, kind: 'fault'})),
    ...warnings.filter(Boolean).map((text) => ({text, kind: ''})),
  ];
  setChildren(byId('notices'), notices, () => make('div'), (line, {text, kind}) => {
    line.className = kind;
    setText(line, sentence(text));
  });
}
