import type { Idle } from '../idle';
import { STAGE, staged } from '../job';
import type { RunView } from '../renderer';
import { inlineFileName } from './recipe';
import type { Release } from './release';

/** The values that Helm says it could not parse. They may be inside another object, or hold what we take for a placeholder. */
export function unparsedValues({ values }: Release, { failure, fileAt, originAt }: RunView): Idle[] {
  const [, file = '', line = '1', reason] =
    /failed to parse (.+?): .*yaml: (?:line (\d+): )?(.+)/.exec(failure?.message ?? '') ?? [];
  const source = values.find((one, index) =>
    // On the stage, a drive letter is a folder and has no colon.
    staged(file).endsWith('file' in one ? staged(one.file).slice(STAGE.length) : inlineFileName(index)),
  );
  if (!source || reason === undefined) return [];
  const documents = 'file' in source ? (fileAt(source.file)?.manifests ?? []) : [];
  const [only] = documents.length === 1 ? documents : [];
  const origin =
    'file' in source ? only && { document: only.manifest, path: [] } : source.address && originAt(source.address);
  return origin ? [{ kind: 'unparsed', origin, line: Number(line), reason }] : [];
}
