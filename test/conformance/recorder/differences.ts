import { isDeepStrictEqual } from 'node:util';

/** Kubernetes lists a message's complaints in the order of a Go map, which is random. */
const inAnyOrder = (message) =>
  message
    ?.split(/: \[|\]$|, |\n/)
    .filter(Boolean)
    .sort();

/** Admission tries a namespace's quotas in random order, and names only the first that refuses. */
function blameDifferentQuotas(...refusals) {
  const [one, other] = refusals.map((refusal) => /(?:exceeded|failed) quota: ([^,:]+)/.exec(refusal)?.[1]);
  return Boolean(one && other) && one !== other;
}

function isSame(field, stored, recorded) {
  if (field !== 'refusal' && field !== 'warning') return isDeepStrictEqual(stored, recorded);
  return isDeepStrictEqual(inAnyOrder(stored), inAnyOrder(recorded)) || blameDifferentQuotas(stored, recorded);
}

/** The fields in which two answers differ, apart from what changes from one run to the next. */
export function differences(stored, recorded) {
  return Object.keys({ ...stored, ...recorded })
    .map((field) => ({ field, stored: stored[field], recorded: recorded[field] }))
    .filter(({ field, stored, recorded }) => !isSame(field, stored, recorded));
}
