// The parts of the page that are text and tables.

/** @param {Run[]} runs @param {number} index */
function letterOf(runs, index) {
  return runs.length > 1 ? 'AB'[index] : '';
}

/**
 * A path without its folders.
 * @param {Run} run
 */
function titleOf(run) {
  return run.title.split(', ').map((it) => it.includes('=') ? it : it.replace(/.*\//, ''))
      .join(', ');
}

/**
 * What tells one of two runs from the other.
 * @param {Run[]} runs @param {number} index
 */
function tagOf(runs, index) {
  const run = runs[index];
  return `${letterOf(runs, index)}: ${titleOf(run)}${run.recorded ? ' (measured)' : ''}`;
}

/** @param {Run[]} runs @param {number} index */
function summary(runs, index) {
  const run = runs[index];
  const tile = (/** @type {string} */ what, /** @type {Content[]} */ ...value) =>
    make('div', make('b', ...value), make('span.faint', what));
  const change = index > 0 ? [changeText(runs[0].makespan, run.makespan)] : [];
  const tiles = make('div.tiles', tile('makespan', timeText(run.makespan, run.makespan / 1000),
      ...change));
  if (!run.recorded) tiles.append(tile('SMs full', percentText(run.parts[0].us / run.makespan)));
  tiles.append(tile('warp slots in use', percentText(run.occupancy)),
      tile(run.kernelCount === 1 ? 'launch' : 'launches', countText(run.kernelCount)),
      tile(run.ctas === 1 ? 'CTA' : 'CTAs', countText(run.ctas)));
  const how = run.recorded ? [`Measured, on ${countOf(run.sms, 'SM')}`] :
      [`Simulated on ${run.gpu} (${countOf(run.sms, 'SM')})`,
        ...run.settings.map((it) => it.join('='))];
  const heading = make('h1', runs.length > 1 ? tagOf(runs, index) : titleOf(run));
  heading.title = run.title;
  return make('div', heading, make('p.faint', how.join(', ')), tiles);
}

/** @param {Timeline} timeline @param {Run} run @param {Advice} advice */
function adviceCard(timeline, run, {what, remedy, cause, kernel, other, us}) {
  const {key} = run.causes[cause], step = run.steps[kernel], button = make('button', 'Show');
  const before = run.steps[step.releasedBy];
  const lead = key === 'host' && before ? step.ready - before.start : 0;
  const steps = other >= 0 ? [step, run.steps[other]] : [step];
  button.addEventListener('click', () => timeline.show(run, steps, lead));
  // Beside a long pause, all that kernels lose would be 0.0% of the run.
  const isDwarfed = us < run.makespan / 100 && !['host', 'copy', 'latency'].includes(key);
  const share = isDwarfed ? `${percentText(us / run.busy)} of busy time` :
      `${percentText(us / run.makespan)} of the run`;
  return make('div.card',
      make('div.top', make('b', timeText(us)), make('span.faint', share), button),
      make('p', ...sentence(run, what, kernel, other)),
      make('p.faint', ...sentence(run, remedy, kernel, other)));
}

/** @param {Timeline} timeline @param {Run} run @param {number} shown @returns {Content[]} */
function adviceList(timeline, run, shown) {
  const cards = run.advice.map((it) => adviceCard(timeline, run, it));
  if (cards.length === 0) return [make('p.card', 'No wait, gap or tail takes 1% of the run.')];
  const first = make('div.advice', ...cards.slice(0, shown));
  if (cards.length <= shown) return [first];
  return [first, make('details', make('summary', `${cards.length - shown} more`),
      make('div.advice', ...cards.slice(shown)))];
}

/** @param {Run} run @returns {Content[]} */
function overlapCard(run) {
  const lines = run.overlap.map((it) => make('p', ...sentence(run, it.text, it.kernel, it.other)));
  return [make('div.card', ...lines.length > 0 ? lines : ['There is nothing to overlap.'])];
}

/** @param {string[]} headings @param {HTMLElement[]} rows */
function table(headings, rows) {
  const head = headings.length > 0 ? [make('tr', ...headings.map((it) => make('th', it)))] : [];
  return make('table', make('thead', ...head), make('tbody', ...rows));
}

/** @param {Run} run @returns {Content[]} */
function partsCard(run) {
  const stack = make('div.stack'), rows = [];
  for (const [i, {label: what, meaning, us}] of run.parts.entries()) {
    if (!(us > run.busy / 1e4)) continue;
    const piece = make('span');
    piece.style.cssText = `width: ${100 * us / run.makespan}%; background: ${PART_COLOURS[i]}`;
    piece.title = `${what}: ${timeText(us)}`;
    stack.append(piece);
    rows.push(make('tr', make('td', swatch(PART_COLOURS[i]), what), make('td', timeText(us)),
        make('td', percentText(us / run.makespan)), make('td.prose', meaning)));
  }
  rows.push(make('tr', make('td', 'makespan'), make('td', timeText(run.makespan)),
      make('td', '100.0%'), make('td.prose', 'half of the GPU for 2 µs counts as 1 µs')));
  return [make('div.card.scrolls', stack, table([], rows))];
}

/**
 * A row that leads to a launch.
 * @param {Timeline} timeline @param {Run} run @param {Step} step @param {Content[]} cells
 */
function kernelRow(timeline, run, step, cells) {
  const row = make('tr.link', make('td.kernel', nameOf(step)),
      ...cells.map((it) => make('td', it)));
  row.title = step.name.whole.slice(0, 600);
  row.tabIndex = 0;
  row.addEventListener('click', () => timeline.show(run, [step]));
  row.addEventListener('keydown', (event) => event.key === 'Enter' && row.click());
  return row;
}

/** @param {Timeline} timeline @param {Run} run @returns {Content[]} */
function wavesCard(timeline, run) {
  const MOST = 10;
  const totals = [...totalsByName(run).values()].filter((it) => it.tail > run.busy / 2000);
  if (totals.length === 0) return [make('p.card', 'No kernel leaves room that stays idle.')];
  const rows = totals.sort((a, b) => b.tail - a.tail).slice(0, MOST).map((it) => {
    const {size, wave} = it.worstTail;
    return kernelRow(timeline, run, it.worstTail, [timeText(it.tail),
      percentText(it.tail / run.busy), countText(it.launches), countText(size), countText(wave),
      (size / wave).toFixed(2)]);
  });
  const headings =
      ['kernel', 'GPU idle', 'of busy time', 'launches', 'worst grid', 'a wave', 'waves'];
  return [make('div.card.scrolls', table(headings, rows))];
}

/**
 * The costliest names, with their time in each run.
 * @param {Timeline} timeline @param {Run[]} runs
 */
function kernelTable(timeline, runs) {
  const MOST = 25, totals = runs.map(totalsByName), two = runs.length > 1;
  const rows = [...nameRanks.keys()].slice(0, MOST).map((whole) => {
    const found = totals.map((it) => it.get(whole)), home = found[0] ? 0 : 1;
    const {longest, launches, ctas} = /** @type {NameTotal} */ (found[home]);
    const change = found[0] && found[1] ? changeText(found[0].us, found[1].us) : '';
    return kernelRow(timeline, runs[home], longest, [countText(launches), countText(ctas),
      String(longest.perSm), longest.limitedBy, ...found.map((it) => it ? timeText(it.us) : '–'),
      ...two ? [change] : []]);
  });
  const times = two ? ['time in A', 'time in B', 'change'] : ['time'];
  const more = nameRanks.size - rows.length;
  return [table(['kernel', 'launches', 'CTAs', 'per SM', 'limited by', ...times], rows),
    ...more > 0 ? [make('p.faint', `and ${countOf(more, 'name')} with less time`)] : []];
}

/** @param {Timeline} timeline @param {Run[]} runs */
function fillSections(timeline, runs) {
  const simulated = runs.filter((it) => !it.recorded);
  /** @param {string} id @param {(run: Run) => Content[]} content */
  const forEachRun = (id, content) => {
    byId(`${id}-section`).hidden = simulated.length === 0;
    byId(id).append(...simulated.map((run) => make('div',
        ...runs.length > 1 ? [make('h3', tagOf(runs, runs.indexOf(run)))] : [], ...content(run))));
  };
  document.title = `${runs.map(titleOf).join(' versus ')} – ctas`;
  byId('summaries').append(...runs.map((_, i) => summary(runs, i)));
  forEachRun('advice', (run) => adviceList(timeline, run, simulated.length > 1 ? 1 : 3));
  forEachRun('overlap', overlapCard);
  forEachRun('parts', partsCard);
  forEachRun('waves', (run) => wavesCard(timeline, run));
  byId('kernels').append(...kernelTable(timeline, runs));
  const notes = new Set([...runs.flatMap((it) => it.notes), `Made by ctas ${runs[0].version}.`]);
  for (const note of notes) byId('notes').append(make('p', note));
}
