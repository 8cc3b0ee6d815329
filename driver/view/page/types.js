// The scripts of this folder are joined into one, in the order that build.mk gives. Times are in
// microseconds from the start of the first CTA.
'use strict';

/**
 * A run as page.c describes it.
 * @typedef {object} Description
 * @property {string} version
 * @property {string} title
 * @property {string} gpu
 * @property {[string, string][]} settings The keys that are not at their defaults.
 * @property {{brief: string, whole: string}[]} names
 * @property {string[]} notes
 * @property {[number, number, number, number][]} waits Kernel, cause, other step or -1, and time.
 * @property {{key: string, phrase: string}[]} causes
 * @property {Advice[]} advice
 * @property {{label: string, meaning: string, us: number}[]} parts The first is the time used.
 * @property {number} busy The time in which some kernel runs. A recording has 0.
 * @property {{text: string, kernel: number, other: number}[]} overlap Sentences, as in Advice.
 * @property {boolean} recorded
 * @property {number} sms
 * @property {number} warpsPerSm
 * @property {number} begin When the makespan begins.
 * @property {number} makespan
 * @property {number} ctas
 * @property {number} occupancy
 * @property {boolean} exact Whether the picture has every CTA, or columns.
 * @property {number} records
 * @property {number} fillSteps
 * @property {number} kernelCount
 * @property {any[][]} rows One for each kernel and then each copy; see stepOf.
 */

/**
 * In its sentences, {kernel} and {other} stand for names.
 * @typedef {{what: string, remedy: string, cause: number, kernel: number, other: number,
 *            us: number}} Advice
 */

/**
 * A kernel or a copy.
 * @typedef {object} Step
 * @property {number} number
 * @property {boolean} isCopy
 * @property {{brief: string, whole: string}} name
 * @property {number} stream
 * @property {string} streamName
 * @property {number} ready
 * @property {number} start
 * @property {number} end
 * @property {number} size CTAs, or the bytes of a copy. What follows is of kernels only.
 * @property {number} perSm
 * @property {number} wave
 * @property {number} warps
 * @property {number} threads
 * @property {number} regs
 * @property {number} smem
 * @property {string} limitedBy
 * @property {number} tail The GPU time that it left idle. From here on, not of recordings.
 * @property {number} releaseCause
 * @property {number} releasedBy
 */

/**
 * Every CTA. `order` lists them by SM and then start; SM s has those from `first[s]` on.
 * @typedef {{kernel: Uint32Array, index: Uint32Array, start: Float64Array, end: Float64Array,
 *            order: Uint32Array, first: Uint32Array}} Ctas
 */

/**
 * Column c ends at `edges[c + 1]`, and has the layers from `first[c]` on. A layer has a kernel, or
 * -1 for all others, and the offset in `bytes` of its fill of each SM.
 * @typedef {{edges: Float64Array, warps: Float32Array, first: Uint32Array, kernel: number[],
 *            offset: number[], bytes: Uint8Array}} Columns
 */

/**
 * @typedef {object} Unpacked
 * @property {Step[]} steps
 * @property {Step[][]} streams
 * @property {Ctas | null} every
 * @property {Columns | null} columns
 * @typedef {Description & Unpacked} Run
 */

/**
 * What all panels show: a range of time, a part of the SMs from 0 to 1, and the kernels that keep
 * their colours, if not all do.
 * @typedef {{from: number, to: number, top: number, bottom: number, byStream: boolean,
 *            focus: Set<string>}} View
 */

/** @typedef {{top: number, height: number}} Band */

/**
 * One run's canvas. Sizes are in CSS pixels.
 * @typedef {object} Panel
 * @property {Run} run
 * @property {number} offset Its run's time, less that of the view.
 * @property {HTMLCanvasElement} canvas
 * @property {number} left Where the time axis begins.
 * @property {number} width Of the time axis.
 * @property {Band} streams
 * @property {Band} sms
 * @property {Band} chart
 * @property {Uint8Array} colours By step.
 * @property {Raster} raster
 * @property {Lanes[]} lanes By SM, once they were needed.
 * @property {boolean} showsCtas
 */

/**
 * How full each SM is of each colour, by pixel of time: `fills[(x * COLOURS + colour) * sms + sm]`.
 * `present` and `chip` are by `x * COLOURS + colour`, and `warps` by x.
 * @typedef {{fills: Float32Array, present: Uint8Array, chip: Float32Array,
 *            warps: Float32Array}} Raster
 */

/**
 * Where one SM's CTAs lie in its row, from 0 to `height`. A CTA may be in several strips.
 * @typedef {{strips: {cta: number, low: number, high: number}[], height: number}} Lanes
 */
