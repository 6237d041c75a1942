import type { Diagnostic } from '../analysis/diagnostics/diagnose';
import type { Site } from '../analysis/diagnostics/locations';
import type { Engine } from '../analysis/engine';
import type { VerifiedFix } from '../analysis/fixes/fixes';
import { splicesFor } from '../analysis/fixes/trial';
import { IGNORE_ANNOTATION } from '../analysis/suppressions/ignore-annotations';
import { IGNORE_COMMENT, IGNORE_FILE_COMMENT } from '../analysis/suppressions/ignore-comments';
import { titleOf } from '../kubernetes/objects/objects';
import { childOf, isWithin } from '../kubernetes/objects/origin';
import { set } from '../rules/fix';
import { styleOf } from '../syntax/edit/draft';
import { lineBreakOf, lineStart } from '../syntax/lines';

/** The ways to silence one finding. JSON has no comments, so there only the annotation is offered. */
export function suppressionsFor(engine: Engine, { landing, rule: { id }, span }: Diagnostic): VerifiedFix[] {
  if (!landing || landing.site.manifest.fault) return [];
  const { source, manifest } = landing.site;
  const { text, path } = source;
  const comment = (title: string, at: number, words: string): VerifiedFix => {
    const indentation = /^ */.exec(text.slice(at, at + 400))?.[0] ?? '';
    const splice = { start: at, end: at, text: `${indentation}# ${words}${lineBreakOf(text)}` };
    return { title, safe: false, splices: new Map([[path, [splice]]]) };
  };
  const afterMark = (offset: number): number => Math.max(text.startsWith('\uFEFF') ? 1 : 0, lineStart(text, offset));
  // Above a template's `{{-`, a comment would be joined to the line that follows it.
  const top = afterMark(
    /^\s*\{\{/.test(text) ? (source.placeOf(manifest)?.offset ?? 0) + (manifest.root?.start ?? 0) : 0,
  );
  const isJson = path.endsWith('.json') || (manifest.root !== undefined && styleOf(manifest.text, manifest.root).json);
  const annotated = annotation(engine, landing.site, id);
  if (isJson) return annotated;
  return [
    comment(`Ignore ${id} on this line`, afterMark(span.start), `${IGNORE_COMMENT} ${id}`),
    ...annotated,
    comment(`Ignore ${id} in this file`, top, `${IGNORE_FILE_COMMENT} ${id}`),
  ];
}

function annotation(engine: Engine, { manifest, origin }: Site, id: string): VerifiedFix[] {
  const object = manifest.objects.find((one) => isWithin(origin, one.origin));
  if (!object) return [];
  const existing = manifest.ignoreAnnotations.find(
    (mark) => mark.key === IGNORE_ANNOTATION && isWithin(mark.object, object.origin),
  )?.value;
  const edit = existing
    ? set(existing.origin, `${id}, ${existing.value}`)
    : set(childOf(object.origin, 'metadata', 'annotations', IGNORE_ANNOTATION), id);
  const splices = splicesFor(engine, [edit])?.byFile;
  return splices ? [{ title: `Ignore ${id} for ${titleOf(object)}, with an annotation`, safe: false, splices }] : [];
}
