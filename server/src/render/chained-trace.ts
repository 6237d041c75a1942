// A trace may end in a deployer that was itself rendered, in a variable, or in a fetched file. None of those can be edited.
import { childOf, type Origin, type RenderId } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';
import { nodeAt } from '../syntax/tree';
import type { AddressLookup } from './address';
import type { Renderable } from './renderer';
import { inexact, setAt, type Trace, type Tracer } from './trace';

export interface Upstream {
  readonly originAt: AddressLookup;
  /** For the output of another render, all the way to a file. */
  readonly tracerFor: (id: RenderId) => Tracer | undefined;
  readonly isFetched: (path: string) => boolean;
}

const LONE_VARIABLE = /^\$\{(\w+)(?::?[=-][^}]*)?\}$|^\{\{-?\s*\.?([\w.]+)\s*-?\}\}$/;
/** The layers of a parent's files lie between two of its child's. */
const PARENT_LAYER = 1e-3;

export function chained(direct: Tracer, { deployment, file }: Renderable, upstream: Upstream): Tracer {
  if (!deployment?.by && !upstream.isFetched(file))
    return (rendered, path) => intoOwnFiles(direct(rendered, path), upstream) ?? direct(rendered, path);
  const deployer = deployment?.by && upstream.originAt(deployment.by.address);
  const variables = { ...deployment?.parameters, ...deployment?.substitution?.variables };
  const throughVariable = (trace: Trace): Trace => {
    const node = nodeAt((trace.origin.document as Manifest).root, trace.origin.path);
    if (node?.kind !== 'scalar' || !node.placeholder || trace.origin.path.at(-1) === 'name') return trace;
    const [, first, second] = LONE_VARIABLE.exec(node.text) ?? [];
    const address = variables[first ?? second ?? '']?.address;
    const origin = address && upstream.originAt(address);
    return origin ? { ...trace, origin, layer: -1, places: [origin, ...trace.places] } : { ...trace, exact: false };
  };
  return (rendered, path) => {
    const found = direct(rendered, path);
    const own = intoOwnFiles(
      found?.exact && Object.keys(variables).length > 0 ? throughVariable(found) : found,
      upstream,
    );
    // A Chart.yaml or a kustomization says less of an object than its deployer does.
    const isVague = !own || (!own.exact && own.origin.document.file === file && !own.origin.document.render);
    const trace = isVague && deployer ? inexact(childOf(deployer, 'metadata', 'name')) : own;
    return trace && throughParents(trace, upstream);
  };
}

/** What a fetched chart sets is changed in the nearest values of the user's. */
function intoOwnFiles(trace: Trace | undefined, { isFetched }: Upstream): Trace | undefined {
  const isOwn = ({ document }: Origin): boolean => document.render !== undefined || !isFetched(document.file);
  if (!trace || isOwn(trace.origin)) return trace;
  const overrides = trace.overrides.filter(isOwn);
  const origin = overrides.pop();
  return origin && { ...trace, origin, overrides, suppliers: trace.suppliers.filter(isOwn) };
}

function throughParents(trace: Trace, { tracerFor }: Upstream): Trace | undefined {
  const onward = ({ document, path }: Origin): Trace | undefined =>
    document.render === undefined
      ? setAt({ document, path }, 0)
      : tracerFor(document.render)?.(document as Manifest, path);
  const placesOf = (origin: Origin): Origin[] => {
    const place = onward(origin);
    return place?.exact ? [...place.overrides, place.origin] : [];
  };
  const last = onward(trace.origin);
  if (!last) return undefined;
  const exact = trace.exact && last.exact;
  return {
    origin: last.origin,
    exact,
    layer: exact ? trace.layer + last.layer * PARENT_LAYER : Infinity,
    overrides: [...trace.overrides.flatMap(placesOf), ...last.overrides],
    suppliers: [...trace.suppliers.flatMap(placesOf), ...last.suppliers],
    places: trace.places.flatMap((place) => onward(place)?.places ?? []),
  };
}
