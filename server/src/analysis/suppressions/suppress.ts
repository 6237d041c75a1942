import { formatTitle } from '../../kubernetes/objects/objects';
import { childOrigin, isWithin } from '../../kubernetes/objects/origin';
import { IGNORE_COMMENT } from '../../manifest/manifest';
import { set } from '../../rules/fix';
import { detectStyle } from '../../syntax/edit/draft';
import { detectLineBreak, lineStart } from '../../syntax/lines';
import type { FixableDiagnostic } from '../diagnostics/diagnose';
import { getFieldSpan } from '../diagnostics/located-findings';
import type { SourceLocation } from '../diagnostics/locations';
import { groupSplicesByFile, spliceDocuments } from '../fixes/splices';
import type { VerifiedFix } from '../results';
import type { Workspace } from '../workspace/workspace';
import { IGNORE_ANNOTATION } from './directives';

/** Returns the code action that suppresses a finding: a comment above its line or, in JSON, an annotation. */
export function findSuppressionFix(
  workspace: Workspace,
  { located, rule: { id } }: FixableDiagnostic,
): VerifiedFix | undefined {
  if (!located || located.location.manifest.syntaxError) return undefined;
  const { source, manifest } = located.location;
  const { text, path } = source;
  if (path.endsWith('.json') || (manifest.root !== undefined && detectStyle(manifest.text, manifest.root).json))
    return addAnnotation(workspace, located.location, id);
  const offset = Math.max(text.startsWith('\uFEFF') ? 1 : 0, lineStart(text, getFieldSpan(located).start));
  const indentation = /^ */.exec(text.slice(offset, offset + 400))?.[0] ?? '';
  const splice = {
    start: offset,
    end: offset,
    text: `${indentation}# ${IGNORE_COMMENT} ${id}${detectLineBreak(text)}`,
  };
  return { title: `Ignore ${id} on this line`, safe: false, splices: new Map([[path, [splice]]]) };
}

function addAnnotation(
  workspace: Workspace,
  { manifest, origin }: SourceLocation,
  id: string,
): VerifiedFix | undefined {
  const object = manifest.objects.find((candidate) => isWithin(origin, candidate.origin));
  if (!object) return undefined;
  const existing = manifest.ignoreAnnotations.find(
    (annotation) => annotation.key === IGNORE_ANNOTATION && isWithin(annotation.object, object.origin),
  )?.value;
  const edit = existing
    ? set(existing.origin, `${id}, ${existing.value}`)
    : set(childOrigin(object.origin, 'metadata', 'annotations', IGNORE_ANNOTATION), id);
  const spliced = spliceDocuments(workspace, [edit]);
  const title = `Ignore ${id} for ${formatTitle(object)}, with an annotation`;
  return spliced && { title, safe: false, splices: groupSplicesByFile(spliced) };
}
