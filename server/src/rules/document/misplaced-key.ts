import type { Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { getScalarText } from '../../syntax/tree';
import { proposeRelocation } from '../deployment/unused-values';
import { podWith, toExample } from '../examples';
import { addSpace, correctionFix, type Fix } from '../fix';
import type { Rule } from '../rule';

export const misplacedKey: Rule = {
  id: 'misplaced-key',
  severity: 'error',
  summary: 'A key such as resources, requests, limits or cpu is at the wrong indentation level.',
  reason:
    "Keys must be nested in this order: the container, resources, requests or limits, and a resource name such as cpu. Indentation that skips or adds a level is valid YAML, but Kubernetes rejects it. In a chart's values, a misplaced key is ignored, which is reported as a warning.",
  example: toExample(podWith('limits:', '«memory→  memory»: 1Gi')),
  checkUnused(unused, manifest) {
    if (unused.kind !== 'stray') return undefined;
    const { origin, written, meant = written } = unused;
    const message = `${String(written.at(-1))} has no effect here. It belongs under ${String(meant.at(-2))}.`;
    return {
      origin,
      onKey: true,
      uncertain: true,
      message,
      fixes: () => proposeRelocation(manifest, origin, written, meant),
    };
  },
  *checkDocument(manifest) {
    for (const error of manifest.fieldErrors) {
      const { origin, certainty } = error;
      // In a fragment, the level that seems to be missing may come from another file.
      if (certainty === 'loose') continue;
      const key = String(origin.path.at(-1));
      if (error.kind === 'misplaced') {
        const { destinations } = error;
        const fixes = (): Fix[] =>
          destinations.map((into) => moveInto(manifest, origin, into, destinations.length === 1));
        const message = `${key} is not a valid field here. It belongs ${error.belongs}.`;
        yield { key: `misplaced ${key}`, origin, onKey: true, message, fixes };
      } else if (error.kind === 'not-a-map') {
        const lacksSpace = /^[\w./-]+:\S/.test(error.text ?? '');
        const advice = lacksSpace ? 'Put a space after the colon.' : 'Write each entry as name: value, with no dash.';
        const makeMap = correctionFix(`Remove the dashes to make ${key} a map`, true, { ...origin, kind: 'respell' });
        yield {
          key: `not-a-map ${key}`,
          origin,
          message: `${/^\d+$/.test(key) ? 'This entry' : key} must be a map. ${advice}`,
          fixes: () => [lacksSpace ? addSpace(origin, 'respell', true) : makeMap],
        };
      }
    }
  },
};

function moveInto({ root }: Manifest, origin: Origin, { path }: Origin, safe: boolean): Fix {
  const name = getScalarText(root, [...path, 'name']);
  const destination = name === undefined ? String(path.at(-1)) : `container ${name}`;
  return correctionFix(`Move ${String(origin.path.at(-1))} into ${destination}`, safe, {
    ...origin,
    kind: 'move',
    into: path,
  });
}
