// The page of --html in a browser. A check with a `fault` is also shown a page that has it.
'use strict';

const assert = require('assert');
const {execFileSync} = require('child_process');
const fs = require('fs');
const {makePage, scratch, withBrowser} = require('./browser');

const NAMES = [
  '</script><img src=x onerror=alert(1)>', '<!--<script>"\'\\&amp;{other}$&',
  '\u001b[2J\n\u202eabc', 'x'.repeat(5000),
];

function writeWorkload(name, kernels) {
  fs.writeFileSync(name, JSON.stringify({kernels}));
  return name;
}

function makePages() {
  const notUtf8 = Buffer.concat([Buffer.from(scratch('<b>')), Buffer.of(0xff, 0x22)]);
  const args = {grid: [9, 1, 1], block: [32, 1, 1], stream: 0};
  fs.writeFileSync(notUtf8, JSON.stringify(
      NAMES.map((name, i) => ({ph: 'X', cat: 'kernel', name, ts: 10 * i, dur: 9, args}))));
  // A name that is not UTF-8 can be passed on only by a shell.
  const hostile = scratch('hostile.html');
  const words = [process.argv[2], scratch('<b>'), hostile];
  execFileSync('sh', ['-c', '"$0" run "$1"* --html "$2"', ...words], {stdio: 'pipe'});
  const large = writeWorkload(scratch('large.json'), [
    {grid: 200000, block: 256, cta_us: 5, spread: 0.3},
    {grid: 110000, block: 1024, cta_us: 2, stream: 1},
    {grid: 66, block: 256, cta_us: 500, stream: 1},
  ]);
  const streams = 'docs/examples/h100_streams';
  return {
    hostile,
    small: makePage('small', 'run', 'docs/examples/blocked.json'),
    large: makePage('large', 'run', large),
    instant: makePage('instant', 'run',
        writeWorkload(scratch('instant.json'), [{grid: 1, block: 1, cta_us: 0}])),
    versus: makePage('versus', 'run', 'docs/examples/pair.json', '--versus', 'slices=on'),
    moved: makePage('moved', 'run', 'docs/examples/blocked.json', '--versus', 'stream=loss=3'),
    paused: makePage('paused', 'run', writeWorkload(scratch('paused.json'), [
      {name: '', grid: 1100, block: 256, cta_us: 50},
      {name: 'b', grid: 1056, block: 256, cta_us: 50, stream: 1, launch_us: 1e7},
    ])),
    compare: makePage('compare', 'compare', `${streams}.json`, `${streams}.csv.gz`),
  };
}

function textOf(browser, id) {
  return browser.evaluate((it) => document.getElementById(it).innerText, id);
}

// A place on the first canvas, as parts of its size.
function pointAt(browser, across, down) {
  return browser.evaluate((x, y) => {
    const box = document.querySelector('canvas').getBoundingClientRect();
    return {x: box.left + x * box.width, y: box.top + y * box.height};
  }, across, down);
}

// For each canvas, the part of a line through the SMs that has a kernel's colour.
function colouredParts(browser) {
  return browser.evaluate(() => Array.from(document.querySelectorAll('canvas'), (canvas) => {
    const {data} = canvas.getContext('2d').getImageData(0, canvas.height >> 1, canvas.width, 1);
    const strong = (_, at) => at % 4 === 0 &&
        Math.max(...data.subarray(at, at + 3)) - Math.min(...data.subarray(at, at + 3)) > 60;
    return data.filter(strong).length / canvas.width;
  }));
}

async function isDrawn(browser, count) {
  const parts = await colouredParts(browser);
  assert.deepStrictEqual(parts.map((it) => it > 0.4), Array(count).fill(true), `${parts}`);
}

// The picture and the figures are added up by different code, from different records.
async function agreesWithItsFigures(browser) {
  /* global readRuns, fillRaster, newRaster */
  const pairs = await browser.evaluate(async () => (await readRuns()).flatMap((run) => {
    const width = 500, mean = (values) => values.reduce((a, b) => a + b) / width;
    const from = Math.min(...run.steps.map((it) => it.start));
    const panel = {run, width, colours: new Uint8Array(run.steps.length), raster: newRaster(0, 0)};
    fillRaster(panel, {from, to: from + run.makespan});
    const warps = [mean(panel.raster.warps), run.occupancy];
    if (run.recorded) return [warps];
    return [warps, [mean(panel.raster.chip), run.parts[0].us / run.makespan]];
  }));
  for (const [drawn, stated] of pairs) {
    assert(Math.abs(drawn - stated) < 0.01, `${drawn} is drawn, and ${stated} stated`);
  }
}

async function zoomsAndMoves(browser) {
  const range = async () => (await textOf(browser, 'range')).match(/-?[\d.]+/g).map(Number);
  const point = await pointAt(browser, 0.5, 0.5), whole = await range();
  const before = await browser.evaluate(() => document.querySelector('canvas').toDataURL());
  await browser.mouse('mouseWheel', point, {deltaX: 0, deltaY: -400});
  const zoomed = await range();
  assert(zoomed[0] > whole[0] && zoomed[1] < whole[1], `${zoomed}`);
  assert(before !== await browser.evaluate(() => document.querySelector('canvas').toDataURL()));
  await browser.mouse('mousePressed', point, {button: 'left'});
  await browser.mouse('mouseMoved', {x: point.x - 200, y: point.y}, {button: 'left'});
  await browser.mouse('mouseReleased', {x: point.x - 200, y: point.y}, {button: 'left'});
  const dragged = await range();
  assert(dragged[0] > zoomed[0] && dragged[1] > zoomed[1], `${dragged}`);
  await browser.key('w');
  assert((await range())[1] < dragged[1]);
  await browser.key('0');
  assert.deepStrictEqual(await range(), whole);
}

async function tellsOfOneCta(browser) {
  await browser.mouse('mouseMoved', await pointAt(browser, 0.25, 0.5));
  assert.match(await textOf(browser, 'tip'), /^SM \d+ at .*\s+gemm: 2 of 2 CTAs$/);
  for (let i = 0; i < 4; i++) {
    await browser.evaluate(() => document.getElementById('sms-in').click());
  }
  await browser.settle();
  await browser.mouse('mouseMoved', await pointAt(browser, 0.25, 0.75));
  assert.match(await textOf(browser, 'tip'), /^gemm\s+CTA \d+ on SM 0: 1\d\d µs, from/);
}

async function leadsFromAdviceToItsKernel(browser) {
  assert.match(await textOf(browser, 'advice'), /attention waits for shared memory held by gemm/);
  await browser.evaluate(() => document.querySelector('#advice button').click());
  assert.match(await textOf(browser, 'picked'), /^attention[^]*shared memory held by gemm/);
}

async function keepsNamesAsText(browser) {
  const seen = await browser.evaluate(() => Array.from(document.querySelectorAll('#kernels .link'),
      (row) => row.click() || document.querySelector('.whole').textContent));
  assert.deepStrictEqual(seen.sort(), [...NAMES].sort());
  assert.match(await textOf(browser, 'advice'), /<\/script><img src=x/);
  assert.match(await textOf(browser, 'summaries'), /^<b>\ufffd"/);
  assert.strictEqual(await browser.evaluate(() => document.querySelectorAll('img').length), 0);
}

async function fitsItsWindow(browser) {
  assert(await browser.evaluate(() => document.documentElement.scrollWidth <= innerWidth));
}

async function showsBothRuns(browser, words) {
  await isDrawn(browser, 2);
  await agreesWithItsFigures(browser);
  assert.match(await textOf(browser, 'summaries'), words);
}

// The first run begins with a copy, and the second, which is quicker, with a kernel.
async function beginsBothRunsTogether(browser) {
  const busyAt = (across) => browser.evaluate((x) => Array.from(document.querySelectorAll('canvas'),
      (canvas) => {
        const box = canvas.getBoundingClientRect();
        return Array.from({length: 40}, (_, i) => {
          canvas.dispatchEvent(new PointerEvent('pointermove',
              {clientX: box.left + x * box.width, clientY: box.top + 20 + i}));
          const tip = document.getElementById('tip');
          return tip.hidden ? '' : tip.innerText;
        }).some((it) => it.includes('in stream'));
      }), across);
  assert.deepStrictEqual([await busyAt(0.1), await busyAt(0.97)], [[true, true], [true, false]]);
}

async function seesPastALongPause(browser) {
  assert.match(await textOf(browser, 'advice'), /of busy time[^]*partial wave/);
  assert.match(await textOf(browser, 'waves'), /\(unnamed\)\s+47\.\d µs\s+3\d\.\d%/);
  assert.match(await textOf(browser, 'overlap'), /b follows \(unnamed\) \(@0\), because/);
}

const NARROW = {width: 380, dark: true, scale: 2};
const CHECKS = [
  {page: 'small', check: (it) => isDrawn(it, 1), fault: ['paintStreams, paintSms,', '']},
  {page: 'small', check: zoomsAndMoves, fault: ['Math.exp(y / 300)', '1']},
  {page: 'small', check: tellsOfOneCta},
  {page: 'small', check: agreesWithItsFigures},
  {page: 'small', check: leadsFromAdviceToItsKernel,
    fault: ['listen(timeline);', 'listen(timeline); console.error(1);']},
  {page: 'large', check: agreesWithItsFigures, fault: ['part / run.fillSteps', 'part / 40']},
  {page: 'large', check: (it) => isDrawn(it, 1)},
  {page: 'hostile', check: keepsNamesAsText, fault: ['element.append(...content)',
    'for (const it of content) it.at ? element.insertAdjacentHTML("beforeend", it) : ' +
    'element.append(it)']},
  {page: 'hostile', check: fitsItsWindow, window: NARROW},
  {page: 'instant', check: async (it) => assert.doesNotMatch(await textOf(it, 'summaries'), /NaN/)},
  {page: 'versus', check: (it) => showsBothRuns(it, /A: pair.json[^]*B: slices=on[^]*−\d+\.\d%/)},
  {page: 'moved', check: beginsBothRunsTogether, fault: ['run.begin - runs[0].begin', '0']},
  {page: 'paused', check: seesPastALongPause},
  {page: 'compare', check: (it) => showsBothRuns(it, /Simulated on h100[^]*Measured/)},
];

async function runCheck(browser, file, {check, window}, isOpen) {
  if (!isOpen) await browser.open(file, window);
  await check(browser);
  assert.deepStrictEqual(browser.complaints, []);
  assert.deepStrictEqual(browser.requests.filter((it) => !it.startsWith('data:')).slice(1), []);
}

function plant(file, [right, wrong]) {
  const page = fs.readFileSync(file, 'utf8');
  assert(page.includes(right), `the page has no "${right}" in which to plant a fault`);
  fs.writeFileSync(scratch('faulty.html'), page.replace(right, wrong));
  return scratch('faulty.html');
}

const pages = makePages();
withBrowser(async (browser) => {
  for (const [i, it] of CHECKS.entries()) {
    const isOpen = i > 0 && CHECKS[i - 1].page === it.page && !it.window;
    await runCheck(browser, pages[it.page], it, isOpen);
  }
  const faulty = CHECKS.filter((it) => it.fault);
  for (const it of faulty) {
    await assert.rejects(runCheck(browser, plant(pages[it.page], it.fault), it),
        assert.AssertionError, `"${it.fault[1]}" for "${it.fault[0]}" went unnoticed`);
  }
  console.log(`The page: ${CHECKS.length} checks passed, ${faulty.length} planted faults caught`);
});
