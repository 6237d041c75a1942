// Hovers on what an injector reads, and on a kind that nothing describes.
import type { Analysis } from '../../analysis/analysis';
import { keysOf, sidecarNameOf, type Injector, type SizeAnnotation } from '../../kubernetes/estimates/injector';
import { childOf } from '../../kubernetes/objects/origin';
import { listed, nounOf } from '../../kubernetes/units';
import type { Span } from '../../syntax/tree';
import { objectUnder, touched, viewsUnder, type Cursor } from '../cursor';
import { appendNoun } from '../figures';
import { code, line, strong, type Line } from '../markup';
import type { Described } from './described';

type Found = (Described & { readonly span: Span }) | undefined;

export function describeAnnotation({ injector, side, resource }: SizeAnnotation): Line {
  const usual = injector.resources?.[side]?.[resource];
  const replaced = injector.annotationsDropDefaults
    ? ` With any such annotation, ${injector.name} drops all its defaults.`
    : usual && ` The default is ${usual}.`;
  return line`It is the ${nounOf(resource)} ${side.slice(0, -1)} of ${code(sidecarNameOf(injector))}, which ${injector.name} injects.${replaced ?? ''}`;
}

/** On a label or an annotation of a Namespace. */
export function describeNamespaceKey(analysis: Analysis, cursor: Cursor): Found {
  const object = objectUnder(cursor);
  if (object?.type !== 'other' || !object.metadata) return undefined;
  const injectors = viewsUnder(analysis, cursor, object)[0]?.prediction.policy.injectors ?? [];
  for (const [key, { origin }] of [...object.metadata.labels, ...object.metadata.annotations]) {
    const span = touched(cursor, origin);
    const injector = span && injectors.find((one) => keysOf([one]).all.has(key));
    if (injector) return { span, blocks: [describeInjector(injector)] };
  }
  return undefined;
}

function describeInjector(injector: Injector): Line {
  const requests = Object.entries(injector.resources?.requests ?? {}).map(([name, text]) => appendNoun(name, text));
  return line`This decides whether ${injector.name} injects ${code(sidecarNameOf(injector))} into the pods here. By default that requests ${strong(listed(requests) || 'nothing')} in each.`;
}

/** On the kind, or on the block that is left out. */
export function describeUncounted(analysis: Analysis, cursor: Cursor): Found {
  const object = objectUnder(cursor);
  const gap = object && analysis.gapOf(object);
  if (!gap || !object.uncountedBlock) return undefined;
  const onKind = object.type === 'other' ? touched(cursor, childOf(object.origin, 'kind')) : undefined;
  const span = onKind ?? touched(cursor, object.uncountedBlock);
  return span && { span, blocks: [line`${strong('Not counted')}: ${gap.reason}.`] };
}
