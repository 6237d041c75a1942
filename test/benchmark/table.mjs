const LONGEST_REASON = 160;

export const missedLimits = [];

export const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
export const mb = (size) => `${size.toFixed(0)} MB`;
export const count = (number) => number.toLocaleString('en-US');

const printCells = (...cells) => console.log(`| ${cells.join(' | ')} |`);

export function printHead() {
  printCells('Measure', 'Ours', 'Compared with', 'Ratio');
  printCells('---', '---', '---', '---');
}

export function row({ measure, ours, other = '', ratio = '', limit, isMet }) {
  printCells(measure, ours, other, ratio);
  if (!isMet) missedLimits.push(`${measure}: ${ratio || ours}. The limit is: ${limit}.`);
}

export function faster(measure, ours, other, leastRatio) {
  row({
    measure,
    ours: ms(ours),
    other: ms(other),
    ratio: `${(other / ours).toFixed(1)}× faster`,
    limit: `at least ${leastRatio}× faster`,
    isMet: other / ours >= leastRatio,
  });
}

export function atMost(measure, ours, other, greatestRatio) {
  row({
    measure,
    ours: ms(ours),
    other: ms(other),
    ratio: `${(ours / other).toFixed(2)}× as long`,
    limit: `at most ${greatestRatio}× as long`,
    isMet: ours / other <= greatestRatio,
  });
}

export function within(measure, time, longest) {
  row({ measure, ours: ms(time), limit: ms(longest), isMet: time <= longest });
}

export function memoryUnder(measure, peak, largest) {
  row({ measure, ours: mb(peak), limit: mb(largest), isMet: peak < largest });
}

/** A failure takes the place of the rows that `printRows` would have given, and the benchmark goes on. */
export async function attempt(measure, printRows) {
  try {
    await printRows();
  } catch (error) {
    const reason = error.message.split('\n')[0].slice(0, LONGEST_REASON).replaceAll('|', '\\|');
    printCells(measure, `failed: ${reason}`, '', '');
    missedLimits.push(`${measure}: ${error.message}`);
  }
}
