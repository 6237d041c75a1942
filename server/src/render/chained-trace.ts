// Continues a trace that ends where the user cannot edit: in a rendered deployer, at a variable, or in a fetched file.
import { isInside } from '../base/paths';
import { childOrigin, type Origin, type RenderId } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';
import type { AddressLookup } from './address';
import type { Deployment } from './deployment';
import { createVariableTracer } from './parameter-trace';
import type { Renderable } from './renderer';
import { exactTrace, inexactTrace, type Trace, type Tracer } from './trace';

export interface Upstream {
  readonly resolveAddress: AddressLookup;
  /** Returns the tracer of another render, which leads all the way to a file. */
  readonly getTracer: (id: RenderId) => Tracer | undefined;
  readonly isFetched: (path: string) => boolean;
}

/** Scales the layers of a parent render so that they all fall between two layers of its child. */
const PARENT_LAYER = 1e-3;

/** Extends `direct`, which leads to a render's own sources, so that it leads to a file that the user can edit. */
export function chainTracer(direct: Tracer, { deployment, file }: Renderable, upstream: Upstream): Tracer {
  if (!deployment?.by && !upstream.isFetched(file))
    return (rendered, path) => moveToEditableFile(direct(rendered, path), upstream) ?? direct(rendered, path);
  const deployer = deployment?.by && upstream.resolveAddress(deployment.by.address);
  const followVariable = createVariableTracer(deployment, upstream.resolveAddress);
  /** A pinned file is represented by its pin, and so is a deployer that is written in one. */
  const traceToDeployer = (found: Trace | undefined): Trace | undefined => {
    const isPinned = !!deployment?.pins?.length && deployment.notDeployed !== 'pinned';
    const pin = findEditablePin(deployment, found?.origin.document.file, upstream);
    if (!pin || (!isPinned && deployer && isEditable(deployer, upstream)))
      return deployer && inexactTrace(childOrigin(deployer, 'metadata', 'name'));
    const pinned = found && !isEditable(found.origin, upstream) ? found.origin : undefined;
    return { ...inexactTrace(pin), pinned };
  };
  return (rendered, path) => {
    const found = direct(rendered, path);
    const editable = moveToEditableFile(
      found?.exact ? followVariable(found, { document: rendered, path }) : found,
      upstream,
    );
    // A deployer identifies an object better than a Chart.yaml or a kustomization does.
    const isVague =
      !editable || (!editable.exact && editable.origin.document.file === file && !editable.origin.document.render);
    const trace = (isVague ? traceToDeployer(found) : undefined) ?? editable;
    return trace && followParents(trace, upstream);
  };
}

/** Returns the field of the pin that supplies a file, or else of the nearest pin. Pins in pinned files do not count. */
export function findEditablePin(
  deployment: Deployment | undefined,
  file: string | undefined,
  upstream: Omit<Upstream, 'getTracer'>,
): Origin | undefined {
  const pins = deployment?.writtenPins?.filter(({ address }) => isEditable({ document: address }, upstream)) ?? [];
  const pin = pins.find(({ folder }) => folder && file && isInside(file, folder)) ?? pins[0];
  const field = pin && upstream.resolveAddress(pin.address);
  if (!field) return undefined;
  // The field may hold a parameter, such as that of an ApplicationSet's list.
  const { origin } = createVariableTracer(deployment, upstream.resolveAddress)(exactTrace(field, 0));
  return isEditable(origin, upstream) ? origin : field;
}

function isEditable({ document }: Pick<Origin, 'document'>, { isFetched }: Pick<Upstream, 'isFetched'>): boolean {
  return document.render !== undefined || !isFetched(document.file);
}

/** Moves a trace that ends in a fetched chart to the least specific of the user's files that can override the value. */
function moveToEditableFile(trace: Trace | undefined, upstream: Upstream): Trace | undefined {
  if (!trace || isEditable(trace.origin, upstream)) return trace;
  const keepEditable = (places: readonly Origin[]): Origin[] => places.filter((place) => isEditable(place, upstream));
  const overrides = keepEditable(trace.overrides);
  const origin = overrides.pop();
  return origin && { ...trace, origin, overrides, suppliers: keepEditable(trace.suppliers) };
}

/** Continues a trace through the renders that produced its deployer. */
function followParents(trace: Trace, upstream: Upstream): Trace | undefined {
  const traceOnward = ({ document, path }: Origin): Trace | undefined =>
    document.render === undefined
      ? exactTrace({ document, path }, 0)
      : upstream.getTracer(document.render)?.(document as Manifest, path);
  const listEditablePlaces = (origin: Origin): Origin[] => {
    const place = traceOnward(origin);
    return place?.exact ? [...place.overrides, place.origin] : [];
  };
  const parentTrace = traceOnward(trace.origin);
  if (!parentTrace) return undefined;
  const exact = trace.exact && parentTrace.exact;
  const keyTrace = trace.keyTrace && followParents(trace.keyTrace, upstream);
  return {
    ...(keyTrace && { keyTrace }),
    origin: parentTrace.origin,
    pinned: trace.pinned ?? parentTrace.pinned,
    exact,
    layer: exact ? trace.layer + parentTrace.layer * PARENT_LAYER : Infinity,
    overrides: [...trace.overrides.flatMap(listEditablePlaces), ...parentTrace.overrides],
    suppliers: [...trace.suppliers.flatMap(listEditablePlaces), ...parentTrace.suppliers],
    places: trace.places.flatMap((place) => traceOnward(place)?.places ?? []),
  };
}
