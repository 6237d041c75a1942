import { createInterface } from 'node:readline/promises';
import { printable } from '../features/markup';

/** A quick run shows no progress at all. */
const QUIET_MS = 500;
const REDRAW_MS = 100;

let lastDrawn = QUIET_MS;
let isShown = false;

export function complain(message: string): void {
  clearProgress();
  process.stderr.write(`kube-headroom: ${printable(message)}\n`);
}

export function say(text: string): void {
  process.stdout.write(`${text.split('\n').map(printable).join('\n')}\n`);
}

export function relayPrompt(text: string): void {
  complain(`kubectl says: ${text}`);
}

/** Without a terminal, nobody does. */
export async function agrees(question: string): Promise<boolean> {
  if (!process.stdin.isTTY || !process.stdout.isTTY) return false;
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await prompt.question(printable(question));
  prompt.close();
  return /^y/i.test(answer);
}

export function showProgress(describe: () => string): void {
  if (!process.stderr.isTTY || performance.now() - lastDrawn < REDRAW_MS) return;
  lastDrawn = performance.now();
  isShown = true;
  process.stderr.write(`\r${printable(describe()).slice(0, (process.stderr.columns || 80) - 1)}`);
  process.stderr.clearLine(1);
}

export function clearProgress(): void {
  if (isShown) {
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
  }
  isShown = false;
}
