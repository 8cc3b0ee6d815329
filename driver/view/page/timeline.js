// The panels, and the one view that they share.

const SHORTEST_VIEW_US = 0.02;

/**
 * Scales a range about the point that is `at` of the way along it, moves it by `shift` of its
 * length, and keeps it within its bounds.
 * @param {[number, number]} range @param {[number, number]} bounds @param {number} least
 * @param {{scale?: number, at?: number, shift?: number}} change
 * @returns {[number, number]}
 */
function moved([from, to], [low, high], least, {scale = 1, at = 0.5, shift = 0}) {
  const length = Math.min(high - low, Math.max(least, (to - from) * scale));
  const wanted = from + (to - from) * (at + shift) - length * at;
  const begin = Math.max(low, Math.min(high - length, wanted));
  return [begin, begin + length];
}

class Timeline {
  /** @param {Run[]} runs */
  constructor(runs) {
    // Runs begin together, so that the quicker ends first. A recording has no copies to begin with.
    this.panels = runs.map((run, i) => this.addPanel(run, runs.length > 1 ? tagOf(runs, i) : '',
        runs.some((it) => it.recorded) ? 0 : run.begin - runs[0].begin));
    const times = this.panels.flatMap(({run, offset}) =>
      run.steps.flatMap((it) => [it.start - offset, it.end - offset]));
    const begin = times.reduce((least, it) => Math.min(least, it), 0);
    const end = times.reduce((most, it) => Math.max(most, it), begin + SHORTEST_VIEW_US);
    /** @type {[number, number]} */
    this.bounds = [begin, end];
    /** @type {View} */
    this.view = {from: begin, to: end, top: 0, bottom: 1, byStream: false, focus: new Set()};
    this.frame = 0;
    this.recolour();
  }

  /** @param {Run} run @param {string} tag @param {number} offset @returns {Panel} */
  addPanel(run, tag, offset) {
    const canvas = document.createElement('canvas'), band = {top: 0, height: 0};
    canvas.setAttribute('role', 'img');
    canvas.setAttribute('aria-label', 'The streams, the SMs and their occupancy, over time');
    const thinned = run.exact ? '' : `Means over ${countText(run.records)} slices of time, ` +
        'since there are too many CTAs to show each';
    const heading = [tag, thinned].filter(Boolean).join('. ');
    if (heading) byId('timeline').append(make('h3', heading));
    byId('timeline').append(canvas);
    return {
      run, offset, canvas, left: 0, width: 0, streams: band, sms: band, chart: band, lanes: [],
      colours: new Uint8Array(run.steps.length), raster: newRaster(0, 0), showsCtas: false,
    };
  }

  /**
   * The view, in the times of a panel's own run.
   * @param {Panel} panel @returns {View}
   */
  viewOf({offset}) {
    return {...this.view, from: this.view.from + offset, to: this.view.to + offset};
  }

  paint() {
    const {view, panels} = this, step = (view.to - view.from) / 1000;
    cancelAnimationFrame(this.frame);
    this.frame = 0;
    for (const panel of panels) paintPanel(panel, this.viewOf(panel), panels.length > 1);
    byId('range').textContent = `${timeText(view.from, step, Math.abs(view.to))} to ` +
        timeText(view.to, step);
  }

  repaint() {
    this.frame = this.frame || requestAnimationFrame(() => this.paint());
  }

  /** @param {Parameters<typeof moved>[3]} change */
  moveTime(change) {
    const {view} = this;
    [view.from, view.to] = moved([view.from, view.to], this.bounds, SHORTEST_VIEW_US, change);
    this.repaint();
  }

  /** @param {Parameters<typeof moved>[3]} change */
  moveSms(change) {
    const {view} = this, one = 1 / Math.max(...this.panels.map((it) => it.run.sms));
    [view.top, view.bottom] = moved([view.top, view.bottom], [0, 1], one, change);
    this.repaint();
  }

  reset() {
    Object.assign(this.view, {from: this.bounds[0], to: this.bounds[1], top: 0, bottom: 1});
    this.pick(this.panels[0].run, []);
  }

  recolour() {
    for (const {run, colours} of this.panels) {
      for (const step of run.steps) colours[step.number] = colourIn(step, this.view);
    }
    byId('legend').replaceChildren(...this.legend());
    this.repaint();
  }

  legend() {
    const MOST = 8, {run} = this.panels[0];
    if (this.view.byStream) {
      return run.streams.slice(0, MOST).map(([step]) =>
        make('span', swatch(PALETTE[colourOfRank(step.stream)]), `stream ${step.streamName}`));
    }
    const totals = [...totalsByName(run).values()].sort((a, b) => b.us - a.us).slice(0, MOST);
    return totals.map(({longest}) => {
      const button = make('button', nameOf(longest));
      const isPicked = this.view.focus.has(longest.name.whole);
      button.addEventListener('click', () => this.pick(run, isPicked ? [] : [longest]));
      return button;
    });
  }

  /**
   * Greys all kernels of other names, and tells of the first.
   * @param {Run} run @param {Step[]} steps
   */
  pick(run, steps) {
    const picked = byId('picked');
    this.view.focus = new Set(steps.map((it) => it.name.whole));
    picked.hidden = steps.length === 0;
    if (steps.length > 0) {
      picked.replaceChildren(...stepLines(run, steps[0]), make('p.whole', steps[0].name.whole));
    }
    this.recolour();
  }

  /**
   * Picks the steps, and zooms to them.
   * @param {Run} run
   * @param {Step[]} steps
   * @param {number} [lead] Time to show before the first.
   */
  show(run, steps, lead = 0) {
    const {offset} = /** @type {Panel} */ (this.panels.find((it) => it.run === run));
    this.view.from = Math.min(steps[0].ready - lead, ...steps.map((it) => it.start)) - offset;
    this.view.to = Math.max(...steps.map((it) => it.end)) - offset;
    this.moveTime({scale: 1.2});
    this.pick(run, steps);
    byId('timeline').focus({preventScroll: true});
    byId('timeline-section').scrollIntoView({block: 'nearest'});
  }
}
