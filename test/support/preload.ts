// Node flags that change a built-in in a started command or server, so that a test never has to race it.
import { join } from 'node:path';
import { folderWith, writeFiles } from './on-disk';

const preload = (script) => ['--require', join(folderWith({ 'preload.cjs': script }), 'preload.cjs')];

/** Runs `body` after each call of a built-in module's function. The body can use `args`, `fs` and `mark(path)`. */
export function afterEachCall(module, name, body) {
  return preload(`const fs = require('node:fs'), owner = require('node:${module}'), original = owner.${name};
const mark = (path) => fs.appendFileSync(path, '.');
owner.${name} = (...args) => { const result = original(...args); ${body}; return result; };`);
}

/** Makes `performance.now()` advance by `step` milliseconds at each call. With 0, no time ever passes. */
export function withClockStep(step) {
  return preload(`let now = 0; performance.now = () => (now += ${step});`);
}

/** Makes the timers that are set to `milliseconds` fire at once. */
export function skipDelay(milliseconds) {
  return preload(`const original = setTimeout;
globalThis.setTimeout = (action, delay, ...rest) => original(action, delay === ${milliseconds} ? 0 : delay, ...rest);`);
}

/**
 * Makes the timers that are set to `milliseconds` wait until `release` is called, or until another program creates
 * `releaseFile`. The first `skip` timers, and all that are set after the release, keep their delay.
 */
export function holdTimers(milliseconds, { skip = 0, releaseFile = join(folderWith(), 'released') } = {}) {
  const nodeFlags = preload(`const timers = require('node:timers/promises');
const [original, originalPromise] = [setTimeout, timers.setTimeout];
const isReleased = () => require('node:fs').existsSync(${JSON.stringify(releaseFile)});
let count = 0;
const isHeld = (delay) => delay === ${milliseconds} && ++count > ${skip} && !isReleased();
function hold(action) {
  const timer = setInterval(() => isReleased() && (clearInterval(timer), action()), 10);
  return timer;
}
globalThis.setTimeout = (action, delay, ...rest) => (isHeld(delay) ? hold(action) : original(action, delay, ...rest));
timers.setTimeout = (delay, ...rest) =>
  isHeld(delay) ? new Promise((resolve) => hold(resolve).unref()) : originalPromise(delay, ...rest);`);
  return { nodeFlags, release: () => writeFiles('/', { [releaseFile]: '' }) };
}
