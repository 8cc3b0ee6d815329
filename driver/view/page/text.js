// Elements and numbers. Text from a run enters the page only as text nodes.

/** @typedef {Node | string} Content */

/**
 * @param {string} tag With classes after dots, as in "p.faint".
 * @param {...Content} content
 */
function make(tag, ...content) {
  const [kind, ...classes] = tag.split('.');
  const element = document.createElement(kind);
  element.classList.add(...classes);
  element.append(...content);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {number} count */
function countText(count) {
  return Math.round(count).toLocaleString('en-US');
}

/** @param {number} count @param {string} one @param {string} [many] */
function countOf(count, one, many = `${one}s`) {
  return `${countText(count)} ${count === 1 ? one : many}`;
}

/** @param {number} part */
function percentText(part) {
  return `${(100 * (part || 0)).toFixed(1)}%`;
}

/** @param {number} bytes */
function bytesText(bytes) {
  if (bytes < 1024) return `${bytes} B`;
  const large = bytes >= 1 << 20;
  return `${Number((bytes / (large ? 1 << 20 : 1024)).toFixed(1))} ${large ? 'MiB' : 'KiB'}`;
}

/**
 * @param {number} us
 * @param {number} [step] The least difference that must show; by default, in the third digit.
 * @param {number} [size] What chooses the unit.
 */
function timeText(us, step = Math.abs(us) / 100, size = Math.abs(us)) {
  const [scale, unit] = size >= 1e7 ? [1e6, 's'] : size >= 1e4 ? [1e3, 'ms'] : [1, 'µs'];
  const places = Math.ceil(-Math.log10(Math.max(step, 0.001) / scale) - 1e-9);
  return `${(us / scale).toFixed(step > 0 ? Math.max(0, places) : 0)} ${unit}`;
}

/**
 * How a second time differs from a first.
 * @param {number} first @param {number} second
 */
function changeText(first, second) {
  if (!(first > 0)) return make('span');
  const change = 100 * (second / first - 1);
  const text = `${change <= -0.05 ? '−' : '+'}${Math.abs(change).toFixed(1)}%`;
  return make(Math.abs(change) < 0.05 ? 'span' : change < 0 ? 'span.good' : 'span.bad', text);
}

/** @param {string} colour */
function swatch(colour) {
  const element = make('span.swatch');
  element.style.background = colour;
  return element;
}

/** @param {Step} step */
function nameOf(step) {
  const {brief} = step.name, colour = swatch(PALETTE[nameColour(step)]);
  return make(brief.length > 20 ? 'span.name.long' : 'span.name', colour, brief);
}

/**
 * A sentence of the advice, with its names put in.
 * @param {Run} run @param {string} text @param {number} kernel @param {number} other
 * @returns {Content[]}
 */
function sentence(run, text, kernel, other) {
  return text.split(/(\{kernel\}|\{other\})/).map((piece, i) => {
    if (i % 2 === 0) return piece.replace(/(\d) us\b/g, '$1\u00a0µs');
    return nameOf(run.steps[piece === '{kernel}' ? kernel : other]);
  });
}
