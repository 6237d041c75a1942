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
import { IGNORE_ANNOTATION, IGNORE_FILE_COMMENT } from './directives';

/** Returns the code actions that suppress a finding. JSON has no comments, so it gets only the annotation. */
export function listSuppressionFixes(
  workspace: Workspace,
  { located, rule: { id } }: FixableDiagnostic,
): VerifiedFix[] {
  if (!located || located.location.manifest.syntaxError) return [];
  const { source, manifest } = located.location;
  const { text, path } = source;
  const addComment = (title: string, offset: number, words: string): VerifiedFix => {
    const indentation = /^ */.exec(text.slice(offset, offset + 400))?.[0] ?? '';
    const splice = { start: offset, end: offset, text: `${indentation}# ${words}${detectLineBreak(text)}` };
    return { title, safe: false, splices: new Map([[path, [splice]]]) };
  };
  const findLineStart = (offset: number): number =>
    Math.max(text.startsWith('\uFEFF') ? 1 : 0, lineStart(text, offset));
  // A template's comment goes above the first YAML node, since a `{{-` would join it to the line that follows.
  const top = findLineStart(
    /^\s*\{\{/.test(text) ? (source.findManifest(manifest)?.offset ?? 0) + (manifest.root?.start ?? 0) : 0,
  );
  const isJson =
    path.endsWith('.json') || (manifest.root !== undefined && detectStyle(manifest.text, manifest.root).json);
  const annotated = addAnnotation(workspace, located.location, id);
  if (isJson) return annotated;
  return [
    addComment(`Ignore ${id} on this line`, findLineStart(getFieldSpan(located).start), `${IGNORE_COMMENT} ${id}`),
    ...annotated,
    addComment(`Ignore ${id} in this file`, top, `${IGNORE_FILE_COMMENT} ${id}`),
  ];
}

function addAnnotation(workspace: Workspace, { manifest, origin }: SourceLocation, id: string): VerifiedFix[] {
  const object = manifest.objects.find((candidate) => isWithin(origin, candidate.origin));
  if (!object) return [];
  const existing = manifest.ignoreAnnotations.find(
    (annotation) => annotation.key === IGNORE_ANNOTATION && isWithin(annotation.object, object.origin),
  )?.value;
  const edit = existing
    ? set(existing.origin, `${id}, ${existing.value}`)
    : set(childOrigin(object.origin, 'metadata', 'annotations', IGNORE_ANNOTATION), id);
  const spliced = spliceDocuments(workspace, [edit]);
  const title = `Ignore ${id} for ${formatTitle(object)}, with an annotation`;
  return spliced ? [{ title, safe: false, splices: groupSplicesByFile(spliced) }] : [];
}
