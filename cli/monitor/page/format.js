// Numbers as people read them.

export const NONE = '\u2013';

const counts = new Intl.NumberFormat('en', {maximumFractionDigits: 0});
const threeDigits = (number) => String(Number(number.toPrecision(3)));

export const formatCount = (count) => counts.format(count);

export const plural = (count, noun) => `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;

function scale(number, units) {
  let unit = 0;
  for (; number >= 999.5 && unit < units.length - 1; ++unit) number /= 1000;
  return `${threeDigits(number)} ${units[unit]}`;
}

export const formatBytes = (bytes) => scale(Math.round(bytes), ['B', 'kB', 'MB', 'GB', 'TB']);

/** A length of time, to three digits. */
export const formatSpan = (ns) => scale(ns, ['ns', '\u00b5s', 'ms', 's']);

/** A logical time, in seconds as lrd prints it. With `decimals`, its width stays steady. */
export function formatTime(ns, decimals) {
  if (ns >= 9.2e18) return 'forever';
  const seconds = ns / 1e9;
  if (decimals !== undefined) return `${seconds.toFixed(decimals)} s`;
  return ns > 0 && ns < 1e9 ? formatSpan(ns) : `${Number(seconds.toFixed(3))} s`;
}

export const formatRate = (rate) => rate === 0 ? 'Max' : `${rate}\u00d7`;

/** So many a second. */
export const formatFrequency = (count) =>
    `${count < 10 ? Number(count.toFixed(1)) : formatCount(count)}/s`;

export function listNames(names) {
  const more = names.length > 3 ? ` and ${names.length - 3} more` : '';
  return names.slice(0, 3).join(', ') + more;
}

/** The least of 1, 2 or 5 times a power of ten that is at least `number`. */
export function roundUp(number) {
  const power = Math.floor(Math.log10(number));
  return [1, 2, 5, 10].map((k) => Number(`${k}e${power}`)).find((each) => each >= number);
}
