const MAX_REASON_LENGTH = 160;

export const missedBounds = [];

const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
export const mb = (size) => `${size.toFixed(0)} MB`;
export const count = (number) => number.toLocaleString('en-US');

const printCells = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHead() {
  printCells('Measure', 'Ours', 'Compared with', 'Ratio', 'Bound');
  printCells('---', '---', '---', '---', '---');
}

/** Prints a row whose bound is that our time is at least `minRatio` times shorter than the other. */
export function faster(measure, ours, other, minRatio) {
  const ratio = `${(other / ours).toFixed(1)}× faster`;
  printCells(measure, ms(ours), ms(other), ratio, `at least ${minRatio}×`);
  if (other / ours < minRatio) missedBounds.push(`${measure}: ${ratio}`);
}

/** Prints a row whose bound is that our figure is at most `maxRatio` times the other. */
export function atMost(measure, ours, other, maxRatio, format = ms) {
  const ratio = (ours / other).toFixed(2);
  printCells(measure, format(ours), format(other), ratio, `at most ${maxRatio}`);
  if (ours / other > maxRatio) missedBounds.push(`${measure}: ${ratio}`);
}

/** A failure takes the place of the rows that `printRows` would have printed, and the benchmark goes on. */
export async function attempt(measure, printRows) {
  try {
    await printRows();
  } catch (error) {
    const reason = error.message.split('\n')[0].slice(0, MAX_REASON_LENGTH).replaceAll('|', '\\|');
    printCells(measure, `failed: ${reason}`, '', '', '');
    missedBounds.push(`${measure}: ${error.message}`);
  }
}
