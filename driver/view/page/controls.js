// The wheel, the pointer, the keys and the buttons.

/** @param {Timeline} timeline @param {Panel} panel */
function listenToWheel(timeline, panel) {
  panel.canvas.addEventListener('wheel', (event) => {
    if (event.offsetX < panel.left && !event.shiftKey) return; // the page can still be scrolled
    event.preventDefault();
    const unit = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const x = event.deltaX * unit, y = event.deltaY * unit;
    if (event.shiftKey) { // some systems then turn the wheel sideways
      const at = Math.max(0, Math.min(1, (event.offsetY - panel.sms.top) / panel.sms.height));
      timeline.moveSms({scale: Math.exp((y || x) / 300), at});
    } else if (Math.abs(x) > Math.abs(y)) {
      timeline.moveTime({shift: x / panel.width});
    } else {
      timeline.moveTime({scale: Math.exp(y / 300), at: (event.offsetX - panel.left) / panel.width});
    }
    showTip(null, event);
  }, {passive: false});
}

/** @param {Timeline} timeline @param {Panel} panel */
function listenToPointer(timeline, panel) {
  const {canvas} = panel, LEAST_DRAG = 4;
  const under = (/** @type {MouseEvent} */ it) =>
    findAt(panel, timeline.viewOf(panel), it.offsetX, it.offsetY);
  /** @type {{x: number, y: number, moved: boolean} | null} */
  let drag = null;
  canvas.addEventListener('pointerdown', (event) => {
    if (event.button !== 0) return;
    drag = {x: event.clientX, y: event.clientY, moved: false};
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener('pointermove', (event) => {
    showTip(drag ? null : under(event), event);
    if (!drag) return;
    const x = drag.x - event.clientX, y = drag.y - event.clientY;
    if (!drag.moved && Math.hypot(x, y) < LEAST_DRAG) return;
    drag = {x: event.clientX, y: event.clientY, moved: true};
    timeline.moveTime({shift: x / panel.width});
    timeline.moveSms({shift: y / panel.sms.height});
  });
  canvas.addEventListener('pointerup', (event) => {
    const found = drag && !drag.moved ? under(event) : null;
    if (drag && !drag.moved) timeline.pick(panel.run, found && found.step ? [found.step] : []);
    drag = null;
  });
  canvas.addEventListener('pointercancel', () => drag = null);
  canvas.addEventListener('pointerleave', (event) => showTip(null, event));
  canvas.addEventListener('dblclick', () => timeline.reset());
}

/** @param {Timeline} timeline */
function listenToKeys(timeline) {
  const ZOOM = 1.6, STEP = 0.15;
  /** @type {[string, () => void][]} */
  const actions = [
    ['w + =', () => timeline.moveTime({scale: 1 / ZOOM})],
    ['s -', () => timeline.moveTime({scale: ZOOM})],
    ['W', () => timeline.moveSms({scale: 1 / ZOOM})],
    ['S', () => timeline.moveSms({scale: ZOOM})],
    ['a ArrowLeft', () => timeline.moveTime({shift: -STEP})],
    ['d ArrowRight', () => timeline.moveTime({shift: STEP})],
    ['ArrowUp', () => timeline.moveSms({shift: -STEP})],
    ['ArrowDown', () => timeline.moveSms({shift: STEP})],
    ['0 Escape', () => timeline.reset()],
  ];
  document.addEventListener('keydown', (event) => {
    const action = actions.find(([keys]) => keys.split(' ').includes(event.key));
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    // Up and down scroll the page, unless the timeline has the focus and hides some SMs.
    const {top, bottom} = timeline.view;
    const movesSms = event.target === byId('timeline') && bottom - top < 1;
    if (event.target instanceof HTMLSelectElement) return;
    if (/^Arrow(Up|Down)$/.test(event.key) && !movesSms) return;
    event.preventDefault();
    action[1]();
  });
}

/** @param {Timeline} timeline */
function listen(timeline) {
  for (const panel of timeline.panels) {
    listenToWheel(timeline, panel);
    listenToPointer(timeline, panel);
  }
  listenToKeys(timeline);
  byId('time-in').addEventListener('click', () => timeline.moveTime({scale: 0.5}));
  byId('time-out').addEventListener('click', () => timeline.moveTime({scale: 2}));
  byId('sms-in').addEventListener('click', () => timeline.moveSms({scale: 0.25, at: 0}));
  byId('sms-out').addEventListener('click', () => timeline.moveSms({scale: 4, at: 0}));
  byId('reset').addEventListener('click', () => timeline.reset());
  const colourBy = /** @type {HTMLSelectElement} */ (byId('colour-by'));
  colourBy.value = 'kernel'; // a browser may have kept an earlier choice
  colourBy.addEventListener('change', () => {
    timeline.view.byStream = colourBy.value === 'stream';
    timeline.recolour();
  });
  addEventListener('resize', () => timeline.repaint());
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', () => timeline.repaint());
}
