export const median = (values) => values.toSorted((left, right) => left - right)[values.length >> 1];

export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function repeat(runs, measure) {
  const results = [];
  for (let run = 0; run < runs; run++) results.push(await measure(run));
  return results;
}

export const medianOf = async (runs, measure) => median(await repeat(runs, measure));

/** For a measure that gives several figures: the median of each. */
export function medians(results) {
  return Object.fromEntries(Object.keys(results[0]).map((key) => [key, median(results.map((one) => one[key]))]));
}

/** Taking turns makes a slow spell of the machine fall on both sides. */
export async function alternate(runs, sides, measure) {
  const rounds = await repeat(runs, () => repeat(sides.length, (side) => measure(sides[side])));
  return sides.map((_, side) => medians(rounds.map((round) => round[side])));
}
