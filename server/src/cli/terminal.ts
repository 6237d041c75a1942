// Everything that the CLI and the GitHub action print goes through this file, which removes credentials from it.
import { createInterface } from 'node:readline';
import { redact, redactTokens } from '../base/redact';
import { toPrintable } from '../features/markup';
import { mayHoldCredential } from '../render/confidential-text';

/** Progress appears only after this time, so that a quick run shows none. */
const QUIET_MS = 500;
const REDRAW_MS = 100;
const DEFAULT_CONTEXT_LINES = 3;
const CONTROLS_EXCEPT_TAB_AND_NEWLINE = /[^\P{Cc}\t\n]/gu;

let progressDrawnAt = QUIET_MS;
let isProgressShown = false;

/** Writes text in any format to standard output. JSON stays valid. */
export function writeOutput(text: string): void {
  process.stdout.write(redact(text));
}

/**
 * Prints a patch. A piped patch must apply byte for byte, so it cannot be redacted. It gets fewer lines of context
 * instead, if that leaves a credential out. A terminal gets the patch without credentials and without escape codes.
 */
export function writePatch(createPatch: (contextLines: number) => string, isParameterFile: boolean): void {
  let patch = createPatch(isParameterFile ? 1 : DEFAULT_CONTEXT_LINES);
  // git apply rejects a patch that has no context.
  for (let lines = DEFAULT_CONTEXT_LINES - 1; lines > 0 && redact(patch) !== patch; lines--) patch = createPatch(lines);
  // A parameter file has passwords right beside its sizes, and withholding them is worth a flag to git apply.
  if (isParameterFile && mayHoldCredential(patch)) patch = createPatch(0);
  process.stdout.write(process.stdout.isTTY ? redact(patch).replace(CONTROLS_EXCEPT_TAB_AND_NEWLINE, '') : patch);
}

export function printError(message: string): void {
  writeError(redact(message));
}

function writeError(message: string): void {
  clearProgress();
  process.stderr.write(`kube-headroom: ${toPrintable(message)}\n`);
}

export function printLine(text: string): void {
  writeOutput(`${text.split('\n').map(toPrintable).join('\n')}\n`);
}

export function relayPrompt(text: string): void {
  writeError(`kubectl says: ${redactTokens(text)}`);
}

export function isInteractive(): boolean {
  return process.stdin.isTTY && process.stdout.isTTY;
}

/** Returns the user's answer. Returns undefined without a terminal, and after Ctrl+D. */
export async function askUser(question: string): Promise<string | undefined> {
  if (!isInteractive()) return undefined;
  const prompt = createInterface({ input: process.stdin, output: process.stdout });
  // While it reads a line, the terminal sends Ctrl+C as a key and not as a signal.
  prompt.on('SIGINT', () => {
    prompt.close();
    process.emit('SIGINT', 'SIGINT');
  });
  const answer = await new Promise<string | undefined>((resolve) => {
    prompt.on('close', () => {
      resolve(undefined);
    });
    prompt.question(toPrintable(redact(question)), resolve);
  });
  prompt.close();
  return answer?.trim();
}

/** Asks a yes-or-no question. Without a terminal, the answer is no. */
export async function confirm(question: string): Promise<boolean> {
  return /^y/i.test((await askUser(question)) ?? '');
}

export function showProgress(describe: () => string): void {
  if (!process.stderr.isTTY || performance.now() - progressDrawnAt < REDRAW_MS) return;
  progressDrawnAt = performance.now();
  isProgressShown = true;
  process.stderr.write(`\r${toPrintable(redact(describe())).slice(0, (process.stderr.columns || 80) - 1)}`);
  process.stderr.clearLine(1);
}

export function clearProgress(): void {
  if (isProgressShown) {
    process.stderr.cursorTo(0);
    process.stderr.clearLine(0);
  }
  isProgressShown = false;
}
