// Leads from a field of a deployer's template to the variable or the parameter that supplies its value.
import { startsWith } from '../base/collections';
import { childOrigin, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import type { Manifest } from '../manifest/manifest';
import { toWrittenKey } from '../syntax/parse/branches';
import { getScalarText, type ScalarNode, type TreeNode } from '../syntax/tree';
import type { Address, AddressLookup } from './address';
import { findLoneVariable, type Deployment, type Variables } from './deployment';
import { findNode, getSoleItem, inexactTrace, type Trace } from './trace';

/** `rendered` is the field that is traced. Without it, only a value that is one variable and nothing else is followed. */
export type VariableTracer = (trace: Trace, rendered?: Origin) => Trace;

interface Branch {
  readonly node: ScalarNode;
  readonly origin: Origin;
}

const CONTROL_ACTION = /^\s*\{\{-?\s*(?:if|range|with)\b/m;

export function createVariableTracer(
  deployment: Deployment | undefined,
  resolveAddress: AddressLookup,
): VariableTracer {
  const { by, parameters = {}, substitution, templatePatch } = deployment ?? {};
  const variables = { ...parameters, ...substitution?.variables };
  if (Object.keys(variables).length === 0) return (trace) => trace;
  const deployer = by && resolveAddress(by.address);
  const isInTemplate = ({ document }: Origin): boolean =>
    document === deployer?.document && deployment?.parameters !== undefined;
  // A field that is added to such a template may reach other Applications than those that it seems to.
  const varies = !!deployer && (!!templatePatch || CONTROL_ACTION.test(deployer.document.text));
  const isSafePlace = (place: Origin): boolean => !varies || !isInTemplate(place);
  return (found, rendered) => {
    const trace = varies ? { ...found, overrides: found.overrides.filter(isSafePlace) } : found;
    const { path } = trace.origin;
    const value = rendered && getScalarText(findNode(rendered));
    const moveTo = (address: Address | undefined): Trace | undefined => {
      const origin = address && resolveAddress(address);
      return origin && { ...trace, origin, layer: -1, places: [origin, ...trace.places] };
    };
    /** Several branches of an `if` may write a field. The one that has the rendered value is the source. */
    const traceInBranches = (place: Origin, template: string): Trace | undefined => {
      const branches = listBranches(place);
      const literals = branches.filter(({ node }) => !node.placeholder && node.text === value);
      const [literal] = literals;
      if (!literal)
        return moveTo(findByValue(parameters, value, path, branches.length > 0 ? joinActions(branches) : template));
      const { origin } = literal;
      return { ...trace, origin, exact: literals.length === 1, places: [origin, ...trace.places] };
    };
    if (isInTemplate(trace.origin) && templatePatch?.paths.some((patched) => startsWith(path, patched))) {
      const patch = resolveAddress(templatePatch.address);
      const written = patch && childOrigin(patch, ...path.slice(deployer?.path.length));
      const source = written && traceInBranches(written, templatePatch.text);
      return source ?? inexactTrace(patch ?? trace.origin, { places: trace.places });
    }
    const node = findNode(trace.origin);
    const lone = node?.kind === 'scalar' ? variables[findLoneVariable(node.text) ?? ''] : undefined;
    if (
      !isSafePlace(trace.origin) &&
      (!lone || listBranches(trace.origin).length > 1) &&
      (!node || node.kind === 'scalar')
    )
      return traceInBranches(trace.origin, '') ?? { ...trace, exact: false };
    if (node?.kind === 'scalar' && node.placeholder && path.at(-1) !== 'name')
      return moveTo(lone?.address ?? findByValue(parameters, value, path, node.text)) ?? { ...trace, exact: false };
    // The template has printed a whole block, as with `toYaml`.
    if (isInTemplate(trace.origin) && !node && value !== undefined)
      return moveTo(findByValue(parameters, value, path, '')) ?? { ...trace, exact: false };
    return trace;
  };
}

/** Lists the scalars that are written at a path, in all branches of a template. */
function listBranches({ document, path }: Origin): Branch[] {
  const descend = (node: TreeNode | undefined, above: FieldPath): Branch[] => {
    if (!node || node.kind === 'scalar')
      return node && above.length === path.length ? [{ node, origin: { document, path: above } }] : [];
    return [...node.entries.values()]
      .filter(({ key }) => above.length < path.length && toWrittenKey(key) === String(path[above.length]))
      .flatMap(({ key, value }) => descend(value, [...above, key]));
  };
  return descend((document as Manifest).root, []);
}

function joinActions(branches: readonly Branch[]): string {
  return branches.flatMap(({ node }) => (node.placeholder ? node.text : [])).join(' ');
}

/**
 * Finds the one parameter that has a field's value, and that the template names or that ends in the same keys as the
 * field. Nothing is found if the template may have written that value itself.
 */
export function findByValue(
  parameters: Variables,
  value: string | undefined,
  path: FieldPath,
  template: string,
): Address | undefined {
  const words = new Set(template.match(/[\w./-]+/g));
  if (value === undefined || words.has(value)) return undefined;
  const rank = (name: string): number => {
    const keys = name.split('.').reverse();
    const differing = keys.findIndex((key, index) => key !== String(path.at(-1 - index)));
    // A template names a parameter by its whole path, or by its key in a call of `index` or `dig`.
    const isNamed = words.has(`.${name}`) || [...words].some((word) => name.endsWith(`.${word}`));
    return (differing < 0 ? keys.length : differing) + Number(isNamed);
  };
  const candidates = Object.entries(parameters)
    .filter(([, parameter]) => parameter.value === value && parameter.address)
    .map(([name, { address }]) => ({ address, rank: rank(name) }));
  const best = Math.max(1, ...candidates.map((candidate) => candidate.rank));
  return getSoleItem(candidates.filter((candidate) => candidate.rank === best))?.address;
}
