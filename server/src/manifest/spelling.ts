import { distance } from 'fastest-levenshtein';

/** Returns the candidate that `word` equals or is most likely a typo of, or undefined if none is close. */
export function findClosestSpelling(word: string, candidates: readonly string[]): string | undefined {
  const lower = word.toLowerCase();
  let best: string | undefined;
  let bestDistance = Infinity;
  for (const candidate of candidates) {
    const maxEdits = candidate.length > 5 ? 2 : 1;
    if (Math.abs(candidate.length - word.length) > maxEdits) continue;
    const edits = distance(lower, candidate.toLowerCase());
    if (edits <= maxEdits && edits < bestDistance) [best, bestDistance] = [candidate, edits];
  }
  return best;
}
