// What lies under the pointer, and what to say of it.

/** @typedef {{step: Step | null, lines: HTMLElement[]}} Found */

/** @param {Run} run @param {Step} step @param {number} cause @param {number} other */
function causeText(run, step, cause, other) {
  return sentence(run, run.causes[cause].phrase, step.number, other);
}

/** @param {Run} run @param {Step} step */
function waitLines(run, step) {
  if (run.recorded) return [];
  const waits = run.waits.filter(([kernel]) => kernel === step.number).sort((a, b) => b[3] - a[3]);
  const lines = waits.slice(0, 3).map(([, cause, other, us]) =>
    make('p', 'It ', ...causeText(run, step, cause, other), `: ${timeText(us)}.`));
  if (step.releasedBy >= 0 || step.ready > 0) {
    lines.unshift(make('p', 'Until it is ready, it ',
        ...causeText(run, step, step.releaseCause, step.releasedBy), '.'));
  }
  if (step.tail >= 0.01) lines.push(make('p', `It leaves ${timeText(step.tail)} of the GPU idle.`));
  return lines;
}

/** @param {Run} run @param {Step} step */
function stepLines(run, step) {
  const us = step.end - step.start, at = (/** @type {number} */ it) => timeText(it, us / 100);
  const waited = step.start - step.ready;
  const lines = [
    make('p', nameOf(step), step.isCopy ? '' : make('span.faint', ` launch @${step.number}`)),
    make('p.faint', `${timeText(us)} in stream ${step.streamName}, from ${at(step.start)} to `,
        at(step.end), waited >= 0.01 ? `, ${timeText(waited)} after it was ready` : ''),
  ];
  if (step.isCopy) return [...lines, make('p.faint', `A copy of ${bytesText(step.size)}`)];
  return [
    ...lines,
    make('p.faint', `${countOf(step.size, 'CTA')} of ${step.threads} threads, `,
        `${step.regs} registers and ${bytesText(step.smem)} shared`),
    make('p.faint', `${step.perSm} per SM, limited by ${step.limitedBy}: `,
        `${(step.size / step.wave).toFixed(2)} waves`),
    ...waitLines(run, step),
  ];
}

/**
 * @param {Panel} panel
 * @param {number} us
 * @param {number} y
 * @param {number} reach
 * @returns {Found | null}
 */
function findInStreams({run, streams: band}, us, y, reach) {
  const steps = run.streams[Math.floor((y - band.top) / band.height * run.streams.length)];
  const step = steps.find((it) => it.start <= us && us <= it.end) ||
      steps.find((it) => it.ready - reach <= us && us <= it.end + reach);
  return step ? {step, lines: stepLines(run, step)} : null;
}

/**
 * What one SM holds at one time, largest first.
 * @param {Run} run @param {number} sm @param {number} us
 */
function tenantsOf(run, sm, us) {
  /** @type {Map<number, number>} */
  const fills = new Map();
  const {every: ctas, columns} = run;
  for (const i of ctas ? ctas.order.subarray(ctas.first[sm], ctas.first[sm + 1]) : []) {
    if (!ctas || ctas.start[i] > us) break;
    const kernel = ctas.kernel[i];
    if (ctas.end[i] > us) fills.set(kernel, (fills.get(kernel) || 0) + 1 / run.steps[kernel].perSm);
  }
  if (columns && us >= 0 && us < columns.edges[run.records]) {
    const c = columnAt(columns, us);
    for (let layer = columns.first[c]; layer < columns.first[c + 1]; layer++) {
      fills.set(columns.kernel[layer], columns.bytes[columns.offset[layer] + sm] / run.fillSteps);
    }
  }
  return [...fills].filter(([, fill]) => fill > 0).sort((a, b) => b[1] - a[1]);
}

/** @param {Run} run @param {number} kernel @param {number} fill */
function tenantLine(run, kernel, fill) {
  if (kernel < 0) return make('p', `other kernels: ${percentText(fill)}`);
  const step = run.steps[kernel], count = (fill * step.perSm).toFixed(run.exact ? 0 : 1);
  return make('p', nameOf(step), `: ${run.exact ? '' : 'about '}${count} of ${step.perSm} CTAs`);
}

/**
 * @param {Panel} panel
 * @param {View} view
 * @param {number} x
 * @param {number} y
 * @returns {Found | null}
 */
function findCta(panel, view, x, y) {
  const found = panel.showsCtas ? boxesOf(panel, view) : null;
  const box = found && found.boxes.find((it) =>
    it.x <= x && x <= it.x + Math.max(1, it.width) && it.y <= y && y <= it.y + it.height);
  if (!found || !box) return null;
  const {kernel, index, start, end} = found.ctas, i = box.cta, step = panel.run.steps[kernel[i]];
  const text = `CTA ${index[i]} on SM ${rowsOf(panel, view).smAt(y)}: ` +
      `${timeText(end[i] - start[i])}, from ${timeText(start[i], 0.001)}`;
  return {step, lines: [make('p', nameOf(step)), make('p', text)]};
}

/**
 * @param {Panel} panel
 * @param {View} view
 * @param {number} x
 * @param {number} y
 * @returns {Found | null}
 */
function findAt(panel, view, x, y) {
  const {run, raster} = panel, pixel = Math.floor(x - panel.left);
  if (pixel < 0 || pixel >= panel.width) return null;
  const reach = (view.to - view.from) / panel.width, us = view.from + (x - panel.left) * reach;
  const inside = (/** @type {Band} */ band) => y >= band.top && y < band.top + band.height;
  if (inside(panel.streams)) return findInStreams(panel, us, y, reach);
  if (inside(panel.chart)) {
    const full = raster.chip.subarray(pixel * COLOURS, (pixel + 1) * COLOURS);
    const text = `The SMs are ${percentText(full.reduce((a, b) => a + b))} full, with ` +
        `${percentText(raster.warps[pixel])} of their warp slots in use.`;
    return {step: null, lines: [make('p.faint', timeText(us, reach)), make('p', text)]};
  }
  if (!inside(panel.sms)) return null;
  const sm = Math.min(run.sms - 1, rowsOf(panel, view).smAt(y)), tenants = tenantsOf(run, sm, us);
  return findCta(panel, view, x, y) || {
    step: tenants.length > 0 && run.steps[tenants[0][0]] || null,
    lines: [
      make('p.faint', `SM ${sm} at ${timeText(us, reach)}`, tenants.length > 0 ? '' : ': empty'),
      ...tenants.map(([kernel, fill]) => tenantLine(run, kernel, fill)),
    ],
  };
}

/** @param {Found | null} found @param {{clientX: number, clientY: number}} pointer */
function showTip(found, {clientX, clientY}) {
  const tip = byId('tip'), GAP = 14;
  tip.hidden = !found;
  if (!found) return;
  tip.replaceChildren(...found.lines);
  tip.style.left = '0';
  const left = Math.min(clientX + GAP, document.documentElement.clientWidth - tip.offsetWidth - 4);
  const below = clientY + GAP + tip.offsetHeight < innerHeight;
  tip.style.left = `${Math.max(0, left)}px`;
  tip.style.top = `${below ? clientY + GAP : clientY - GAP - tip.offsetHeight}px`;
}
