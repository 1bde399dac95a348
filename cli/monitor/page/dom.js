// Building the page. Text only ever goes in through textContent, so no name can become markup.

export const byId = (id) => document.getElementById(id);

/** An element with children, which may be strings. */
export function make(tag, className = '', ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

/** Leaves an element that has the text already alone, which keeps a selection and saves layout. */
export function setText(element, text) {
  if (element.textContent !== String(text)) element.textContent = text;
}

/** Gives `parent` a child for each item: `create` makes those it lacks, and `fill` sets each. */
export function setChildren(parent, items, create, fill) {
  while (parent.children.length > items.length) parent.lastChild.remove();
  while (parent.children.length < items.length) parent.append(create());
  items.forEach((item, index) => fill(parent.children[index], item));
}

/** `options` are pairs of a value and a label. */
export function setOptions(select, options, chosen) {
  const fill = (option, [value, label]) => {
    if (option.getAttribute('value') !== value) option.value = value;
    setText(option, label);
  };
  setChildren(select, options, () => make('option'), fill);
  if (select.value !== chosen) select.value = chosen;
}

export const isPressed = (button) => button.ariaPressed === 'true';

/** Sizes a canvas for the screen's pixels, and returns its context, which counts in CSS pixels. */
export function prepareCanvas(canvas, width, height, options) {
  const [across, down] = [width, height].map((size) => Math.round(size * devicePixelRatio));
  if (canvas.width !== across) canvas.width = across;
  if (canvas.height !== down) canvas.height = down;
  const context = canvas.getContext('2d', options);
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  return context;
}
