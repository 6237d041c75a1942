// A small bar chart with horizontal reference lines, drawn as SVG or as text. A chart contains no text from the user's
// files, so nothing here is escaped.

export interface Chart {
  /** A bar is undefined if there is no value for it. */
  readonly bars: readonly (number | undefined)[];
  readonly levels: readonly { readonly value: number; readonly label: string; readonly isCeiling: boolean }[];
  readonly caption: string;
}

const [WIDTH, HEIGHT, PLOT_WIDTH, TOP, BASE] = [380, 64, 210, 6, 60];
const LINE_HEIGHT = 12;
/** An image cannot follow the editor's theme, so these colours suit both light and dark backgrounds. */
const COLOURS = { bar: '#3794ff', level: '#8b8b8b', ceiling: '#e5534b' };
const BLOCKS = '▁▂▃▄▅▆▇█';

function findMaximum({ bars, levels }: Chart): number {
  return Math.max(Number.MIN_VALUE, ...bars.map((bar) => bar ?? 0), ...levels.map(({ value }) => value));
}

export function toSvg(chart: Chart): string {
  const top = findMaximum(chart);
  const toY = (value: number): number => Math.round(BASE - (value / top) * (BASE - TOP));
  const step = PLOT_WIDTH / chart.bars.length;
  const bars = chart.bars.flatMap((bar, index) => {
    const y = Math.min(toY(bar ?? 0), BASE - 1);
    const box = `x="${(index * step).toFixed(1)}" y="${y}" width="${(step * 0.8).toFixed(1)}" height="${BASE - y}"`;
    return bar === undefined ? [] : [`<rect ${box} fill="${COLOURS.bar}"/>`];
  });
  const levels = chart.levels.map(({ value, label, isCeiling }) => ({
    y: toY(value),
    label,
    colour: isCeiling ? COLOURS.ceiling : COLOURS.level,
  }));
  const lines = levels.map(
    ({ y, colour }) => `<path d="M0 ${y + 0.5}H${PLOT_WIDTH}" stroke="${colour}" stroke-dasharray="4 2"/>`,
  );
  // Labels keep their vertical order without overlapping, and each leaves room for those below it.
  const labels = [...levels, { y: BASE, label: chart.caption, colour: COLOURS.bar }].sort(
    (left, right) => left.y - right.y,
  );
  let baseline = -Infinity;
  const texts = labels.map(({ y, label, colour }, index) => {
    baseline = Math.min(Math.max(y + 4, baseline + LINE_HEIGHT), BASE - (labels.length - 1 - index) * LINE_HEIGHT);
    return `<text x="${PLOT_WIDTH + 6}" y="${baseline}" fill="${colour}">${label}</text>`;
  });
  const frame = `xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="11"`;
  return `<svg ${frame}>${[...bars, ...lines, ...texts].join('')}</svg>`;
}

/** Returns a line such as "▂▂▃▂▂▂▂ each day's peak, against ▄ request 512Mi and █ limit 1Gi". */
export function toSparkline(chart: Chart): string {
  const top = findMaximum(chart);
  const toBlock = (value: number | undefined): string =>
    value === undefined ? '·' : (BLOCKS[Math.round((value / top) * (BLOCKS.length - 1))] ?? '');
  const levels = chart.levels.map(({ value, label }) => `${toBlock(value)} ${label}`).join(' and ');
  return `${chart.bars.map(toBlock).join('')} ${chart.caption}${levels && `, against ${levels}`}`;
}
