// Three small charts: the last two minutes of a live run, or the whole of a recording.

import {byId, make, prepareCanvas, setChildren, setText} from './dom.js';
import {formatBytes, formatCount, formatFrequency, formatSpan, NONE} from './format.js';

const LIVE_SAMPLES = 120;
const FEWEST_SAMPLES = 30;
const [BLUE, GREEN, AMBER] = ['#76a9ff', '#3ddbc0', '#f5b94f'];

const bytesPerSecond = (bytes) => `${formatBytes(bytes)}/s`;

function liveCharts({history = [], federates = []}) {
  const last = history.at(-1) ?? {datagrams: 0, naks: 0};
  const total = (name) => federates.reduce((sum, each) => sum + (each.counters[name] ?? 0), 0);
  const locked = federates.filter((each) => each.clock.state === 'locked').length;
  const chart = (title, key, colour, format, note) => {
    const values = history.map((sample) => sample[key]);
    const slots = Math.min(Math.max(values.length, FEWEST_SAMPLES), LIVE_SAMPLES);
    return {title, colour, format, note, values, slots, current: values.length - 1};
  };
  return [
    chart(
        'Clock error', 'clock_ns', BLUE, (ns) => `\u00b1${formatSpan(ns)}`,
        `Worst bound \u00b7 ${locked} of ${federates.length} locked`),
    chart(
        'Traffic', 'bytes', GREEN, bytesPerSecond, `Datagrams: ${formatFrequency(last.datagrams)}`),
    chart(
        'Repairs', 'repairs', AMBER, formatFrequency,
        `${formatCount(total('repairs_sent'))} in all \u00b7 NAKs: ${formatFrequency(last.naks)}`),
  ];
}

function replayCharts({activity, bucket_ns: width, begin_ns: begin}, time) {
  const current = Math.min(Math.floor((time - begin) / width), activity.length - 1);
  const chart = (title, key, colour, format, formatTotal) => {
    // Over a few buckets, since they do not line up with the steps.
    const values = activity.map((_, index) => {
      const near = activity.slice(Math.max(index - 3, 0), index + 4);
      return near.reduce((sum, each) => sum + each[key], 0) / near.length / width * 1e9;
    });
    const note = `${formatTotal(activity.reduce((sum, each) => sum + each[key], 0))} in all`;
    return {title, colour, format, note, values, slots: values.length, current};
  };
  return [
    chart('Messages', 'messages', BLUE, formatFrequency, formatCount),
    chart('Values', 'bytes', GREEN, bytesPerSecond, formatBytes),
    chart('Engagements', 'engagements', AMBER, formatFrequency, formatCount),
  ];
}

function draw(canvas, {values, slots, current, colour}) {
  const {clientWidth: width, clientHeight: height} = canvas;
  const pen = prepareCanvas(canvas, width, height);
  pen.clearRect(0, 0, width, height);
  pen.fillStyle = '#222d3b';
  pen.fillRect(0, height - 3, width, 1);
  const peak = Math.max(...values) || 1;
  const pointOf = (index) =>
      [3 + (width - 6) * (1 - (values.length - 1 - index) / Math.max(slots - 1, 1)),
       height - 3 - (height - 7) * values[index] / peak,
  ];
  const points = [...values.keys()].filter((index) => values[index] !== null).map(pointOf);
  if (points.length === 0) return;
  pen.beginPath();
  points.forEach((point) => pen.lineTo(...point));
  Object.assign(
      pen, {strokeStyle: colour, fillStyle: `${colour}22`, lineWidth: 1.5, lineJoin: 'round'});
  pen.stroke();
  pen.lineTo(points.at(-1)[0], height - 3);
  pen.lineTo(points[0][0], height - 3);
  pen.fill();
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(...pointOf(current), 3, 0, 2 * Math.PI);
  pen.fill();
}

/** `time` is where a recording is being played. */
export function showCharts({mode, run}, time) {
  const charts = mode === 'live' ? liveCharts(run ?? {}) : replayCharts(run, time);
  const create = () => make(
      'div', 'chart', make('div', 'head', make('h2'), make('b')), make('canvas'),
      make('div', 'dim'));
  setChildren(byId('charts'), charts, create, ({children: [head, canvas, note]}, chart) => {
    const value = chart.values[chart.current] ?? null;
    setText(head.firstChild, chart.title);
    setText(head.lastChild, value === null ? NONE : chart.format(value));
    setText(note, chart.note);
    canvas.title = `Peak: ${chart.format(Math.max(0, ...chart.values))}`;
    draw(canvas, chart);
  });
}
