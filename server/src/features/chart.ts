// A few bars against some levels, as a picture or as a line of text. No text of the user's is in it.

export interface Chart {
  /** Undefined where there is no value. */
  readonly bars: readonly (number | undefined)[];
  readonly levels: readonly { readonly value: number; readonly label: string; readonly isCeiling: boolean }[];
  readonly caption: string;
}

const [WIDTH, HEIGHT, PLOT_WIDTH, TOP, BASE] = [380, 64, 210, 6, 60];
const LINE_HEIGHT = 12;
/** These read on a light and on a dark background, since a picture cannot know the theme. */
const COLOURS = { bar: '#3794ff', level: '#8b8b8b', ceiling: '#e5534b' };
const BLOCKS = '▁▂▃▄▅▆▇█';

function topOf({ bars, levels }: Chart): number {
  return Math.max(Number.MIN_VALUE, ...bars.map((bar) => bar ?? 0), ...levels.map(({ value }) => value));
}

export function toSvg(chart: Chart): string {
  const top = topOf(chart);
  const yOf = (value: number): number => Math.round(BASE - (value / top) * (BASE - TOP));
  const step = PLOT_WIDTH / chart.bars.length;
  const bars = chart.bars.flatMap((bar, index) => {
    const y = Math.min(yOf(bar ?? 0), BASE - 1);
    const box = `x="${(index * step).toFixed(1)}" y="${y}" width="${(step * 0.8).toFixed(1)}" height="${BASE - y}"`;
    return bar === undefined ? [] : [`<rect ${box} fill="${COLOURS.bar}"/>`];
  });
  const levels = chart.levels.map(({ value, label, isCeiling }) => ({
    y: yOf(value),
    label,
    colour: isCeiling ? COLOURS.ceiling : COLOURS.level,
  }));
  const lines = levels.map(
    ({ y, colour }) => `<path d="M0 ${y + 0.5}H${PLOT_WIDTH}" stroke="${colour}" stroke-dasharray="4 2"/>`,
  );
  // Labels keep their order, and each leaves a line for every one below it.
  const labels = [...levels, { y: BASE, label: chart.caption, colour: COLOURS.bar }].sort(
    (left, right) => left.y - right.y,
  );
  let above = -Infinity;
  const texts = labels.map(({ y, label, colour }, index) => {
    above = Math.min(Math.max(y + 4, above + LINE_HEIGHT), BASE - (labels.length - 1 - index) * LINE_HEIGHT);
    return `<text x="${PLOT_WIDTH + 6}" y="${above}" fill="${colour}">${label}</text>`;
  });
  const frame = `xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}" font-family="sans-serif" font-size="11"`;
  return `<svg ${frame}>${[...bars, ...lines, ...texts].join('')}</svg>`;
}

/** "▂▂▃▂▂▂▂ each day's peak, against ▄ request 512Mi and █ limit 1Gi". */
export function toSparkline(chart: Chart): string {
  const top = topOf(chart);
  const blockOf = (value: number | undefined): string =>
    value === undefined ? '·' : (BLOCKS[Math.round((value / top) * (BLOCKS.length - 1))] ?? '');
  const levels = chart.levels.map(({ value, label }) => `${blockOf(value)} ${label}`).join(' and ');
  return `${chart.bars.map(blockOf).join('')} ${chart.caption}${levels && `, against ${levels}`}`;
}
