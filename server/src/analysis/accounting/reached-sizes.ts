// Traces every size in a render's output back to the source files, to show which of the written sizes take effect.
import { getOrCreate } from '../../base/collections';
import type { Earlier } from '../../base/memo';
import type { Task } from '../../base/task';
import type { FieldPath, Origin, SourceDocument } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import { normalizeValue } from '../../manifest/sizes/written-sizes';
import { findSizeFields, toMarkedId } from '../../render/markers';
import { listConfiguringDocuments, type Renderable } from '../../render/renderer';
import { findNode, findObjectAt, followField, type Trace } from '../../render/trace';
import { readUnreadSizes } from '../../render/unread-fields';
import type { AnalysisContext } from '../context';
import { getTracer, type TracedOutput } from '../rendering/tracing';
import { listManifests, type Render } from '../workspace/workspace';

/** The rendered documents that a written size is traced to. */
export interface Reach {
  readonly sets: Manifest[];
  /** In these documents, another file's value takes the place of the size. */
  readonly isOverriddenIn: Manifest[];
}

export interface ReachedSizes {
  /** By source document, and by the offset of the size in it. */
  readonly traced: ReadonlyMap<SourceDocument, ReadonlyMap<number, Reach>>;
  /** The rendered documents with a size whose source is not known, by the normalised value of that size. */
  readonly untraced: ReadonlyMap<string, readonly Manifest[]>;
  /** The same documents, by each key that the template's expression for such a size refers to. */
  readonly computed: ReadonlyMap<string, readonly Manifest[]>;
  /** The normalised sizes in objects that are neither workloads nor policy, such as a ConfigMap. */
  readonly unread: ReadonlySet<string>;
}

export function getReachedSizes(context: AnalysisContext, render: Render): Task<ReachedSizes> {
  const inputs = { trace: getTracer(context, render), output: render.output };
  return context.services.memo.update(render.result, traceSizes, inputs);
}

/** Returns the next renders that need a marked run to show where their sizes come from. */
export function* listRendersWithUntracedSizes(context: AnalysisContext): Task<Renderable[]> {
  const { renders, inputs } = context.workspace;
  const untraced = new Set<Render>();
  for (const render of renders.values())
    if (render.isActive && (yield* getReachedSizes(context, render)).untraced.size > 0) untraced.add(render);
  const parents = new Set<Render>();
  for (const { renderable } of untraced)
    for (const address of listConfiguringDocuments(renderable)) {
      const parent = address.render === undefined ? undefined : renders.get(address.render);
      if (parent?.isActive) for (const set of [untraced, parents]) set.add(parent);
    }
  const selectDue = (candidates: ReadonlySet<Render>): Renderable[] =>
    [...candidates]
      .map(({ renderable }) => renderable)
      .filter(({ id, renderer }) => renderer.requiresMarkers && !inputs.renders.get(toMarkedId(id)));
  // The markers of an app of apps often suffice to trace the sizes of all its children.
  return selectDue(parents).length > 0 ? selectDue(parents) : selectDue(untraced);
}

function* traceSizes({ trace, output }: TracedOutput, { memo }: Earlier<ReachedSizes>): Task<ReachedSizes> {
  const traced = new Map<SourceDocument, Map<number, Reach>>();
  const [untraced, computed] = [new Map<string, Manifest[]>(), new Map<string, Manifest[]>()];
  const findReach = (place: Origin): Reach | undefined => {
    const node = findNode(place);
    if (node?.kind !== 'scalar') return undefined;
    const byOffset = getOrCreate(traced, place.document, () => new Map<number, Reach>());
    return getOrCreate(byOffset, node.start, () => ({ sets: [], isOverriddenIn: [] }));
  };
  for (const rendered of listManifests(output)) {
    for (const { node, path } of rendered.root ? memo.once(findSizeFields, rendered.root) : []) {
      if (node.kind !== 'scalar') continue;
      const found = trace(rendered, path);
      const setter = found?.exact ? findReach(found.origin) : undefined;
      setter?.sets.push(rendered);
      // If a template converts a value, the places that could set it are known, but not which of them does.
      for (const reach of found?.places.map(findReach) ?? [])
        if (reach !== setter) (setter ? reach?.isOverriddenIn : reach?.sets)?.push(rendered);
      if (setter) continue;
      getOrCreate(untraced, normalizeValue({ value: node.text }), () => []).push(rendered);
      for (const key of found ? listReferencedKeys(found, rendered, path) : [])
        getOrCreate(computed, key, () => []).push(rendered);
    }
    yield;
  }
  return { traced, untraced, computed, unread: new Set(readUnreadSizes(output?.source.text ?? '')) };
}

/** Lists the field names in the expression that fills a rendered field, such as `{{ mul .Values.replicas 2 }}`. */
function listReferencedKeys(trace: Trace, rendered: Manifest, path: FieldPath): string[] {
  // An inexact trace leads to the field, or only to the object that has it.
  const object = findNode(trace.origin)?.kind === 'map' ? findObjectAt(rendered, path) : undefined;
  const node = object ? followField(trace, object, path).node : findNode(trace.origin);
  if (node?.kind !== 'scalar' || !node.placeholder) return [];
  return (trace.origin.document as Manifest).text.slice(node.start, node.end).match(/(?<=\.)\w+/g) ?? [];
}
