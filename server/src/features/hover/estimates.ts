// Hovers on what an injector reads, and on a kind that nothing describes.
import type { Analysis } from '../../analysis/analysis';
import { keysOf, sidecarNameOf, type Injector, type SizeAnnotation } from '../../kubernetes/estimates/injector';
import { childOf } from '../../kubernetes/objects/origin';
import { listed, nounOf } from '../../kubernetes/units';
import type { Span } from '../../syntax/tree';
import { findObjectAtCursor, findTouchedSpan, listSubjectsAtCursor, type Cursor } from '../cursor';
import { appendNoun } from '../figures';
import { code, line, strong, type Line } from '../markup';
import type { HoverContent } from './described';

type Found = (HoverContent & { readonly span: Span }) | undefined;

/** Explains an annotation that sizes an injected sidecar. */
export function describeAnnotation({ injector, side, resource }: SizeAnnotation): Line {
  const defaultAmount = injector.resources?.[side]?.[resource];
  const defaultNote = injector.annotationsDropDefaults
    ? ` With any such annotation, ${injector.name} drops all its defaults.`
    : defaultAmount && ` The default is ${defaultAmount}.`;
  return line`It is the ${nounOf(resource)} ${side.slice(0, -1)} of ${code(sidecarNameOf(injector))}, which ${injector.name} injects.${defaultNote ?? ''}`;
}

/** Builds the hover on a label or an annotation of a Namespace that turns sidecar injection on or off. */
export function describeNamespaceKey(analysis: Analysis, cursor: Cursor): Found {
  const object = findObjectAtCursor(cursor);
  if (object?.type !== 'other' || !object.metadata) return undefined;
  const injectors = listSubjectsAtCursor(analysis, cursor, object)[0]?.prediction.policy.injectors ?? [];
  for (const [key, { origin }] of [...object.metadata.labels, ...object.metadata.annotations]) {
    const span = findTouchedSpan(cursor, origin);
    const injector = span && injectors.find((candidate) => keysOf([candidate]).all.has(key));
    if (injector) return { span, blocks: [describeInjector(injector)] };
  }
  return undefined;
}

function describeInjector(injector: Injector): Line {
  const requests = Object.entries(injector.resources?.requests ?? {}).map(([name, text]) => appendNoun(name, text));
  return line`This decides whether ${injector.name} injects ${code(sidecarNameOf(injector))} into the pods here. By default that requests ${strong(listed(requests) || 'nothing')} in each.`;
}

/** Builds the hover on the kind, or on the block of resources, of an object whose pods are not counted. */
export function describeUncounted(analysis: Analysis, cursor: Cursor): Found {
  const object = findObjectAtCursor(cursor);
  const gap = object && analysis.gapOf(object);
  if (!gap || !object.uncountedBlock) return undefined;
  const onKind = object.type === 'other' ? findTouchedSpan(cursor, childOf(object.origin, 'kind')) : undefined;
  const span = onKind ?? findTouchedSpan(cursor, object.uncountedBlock);
  return span && { span, blocks: [line`${strong('Not counted')}: ${gap.reason}.`] };
}
