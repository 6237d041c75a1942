/** How a property draws its cases. `npm run test:properties` raises DEPTH, and SEED gives other cases. */
export function sample(seed, runs) {
  return { seed: Number(process.env.SEED ?? seed), numRuns: runs * Number(process.env.DEPTH ?? 1) };
}
