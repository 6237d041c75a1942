// Argo CD and Flux choose a tag with Go's Masterminds/semver, whose ranges are those of npm with a few additions.
import maxSatisfying from 'semver/ranges/max-satisfying';

const EXCLUSION = /!=\s*([^\s,]+)/g;
const SHORT_VERSION = /^(v?\d+)(\.\d+)?(?=$|[-+])/;

/** Returns the tag with the highest version in a range. Argo CD reads a tag such as v1.2 as 1.2.0, and Flux skips it. */
export function findNewestTag(tags: readonly string[], range: string, allowsShortTags: boolean): string | undefined {
  const complete = (tag: string): string =>
    tag.replace(SHORT_VERSION, (_, major: string, minor: string | undefined) => `${major}${minor ?? '.0'}.0`);
  const tagsByVersion = new Map(tags.map((tag) => [allowsShortTags ? complete(tag) : tag, tag]));
  const newestOfEach = range.split('||').flatMap((terms) => findNewest([...tagsByVersion.keys()], terms) ?? []);
  return tagsByVersion.get(maxSatisfying(newestOfEach, '*', { includePrerelease: true }) ?? '');
}

/** Returns the highest version that satisfies all the terms. Prereleases count only if a term names one. */
function findNewest(versions: readonly string[], terms: string): string | null {
  const options = { includePrerelease: /\d-\w/.test(terms) };
  const exclusions = [...terms.matchAll(EXCLUSION)].map(([, excluded = '']) => excluded);
  const allowed = versions.filter((version) => !exclusions.some((range) => maxSatisfying([version], range, options)));
  const npmRange = terms
    .replace(EXCLUSION, '')
    .replaceAll(',', ' ')
    .replace(/=([<>])/g, '$1=');
  return maxSatisfying(allowed, npmRange, options);
}
