// Leads from a field of a deployer's template to the variable or the parameter that supplies its value.
import { startsWith } from '../base/collections';
import { childOrigin, type FieldPath, type Origin } from '../kubernetes/objects/origin';
import { getScalarText } from '../syntax/tree';
import type { Address, AddressLookup } from './address';
import { findLoneVariable, type Deployment, type Variables } from './deployment';
import { findNode, getSoleItem, inexactTrace, type Trace } from './trace';

/** `rendered` is the field that is traced. Without it, only a value that is one variable and nothing else is followed. */
export type VariableTracer = (trace: Trace, rendered?: Origin) => Trace;

export function createVariableTracer(
  deployment: Deployment | undefined,
  resolveAddress: AddressLookup,
): VariableTracer {
  const { by, parameters = {}, substitution, templatePatch } = deployment ?? {};
  const variables = { ...parameters, ...substitution?.variables };
  if (Object.keys(variables).length === 0) return (trace) => trace;
  const deployer = by && resolveAddress(by.address);
  return (trace, rendered) => {
    const { document, path } = trace.origin;
    const value = rendered && getScalarText(findNode(rendered));
    const moveTo = (address: Address | undefined): Trace | undefined => {
      const origin = address && resolveAddress(address);
      return origin && { ...trace, origin, layer: -1, places: [origin, ...trace.places] };
    };
    const isInTemplate = document === deployer?.document && deployment?.parameters !== undefined;
    if (isInTemplate && templatePatch?.paths.some((patched) => startsWith(path, patched))) {
      const patch = resolveAddress(templatePatch.address);
      const written = patch && childOrigin(patch, ...path.slice(deployer.path.length));
      if (written && value !== undefined && getScalarText(findNode(written)) === value)
        return { ...trace, origin: written, places: [written, ...trace.places] };
      const source = findByValue(parameters, value, path, templatePatch.text);
      return moveTo(source) ?? inexactTrace(patch ?? trace.origin, { places: trace.places });
    }
    const node = findNode(trace.origin);
    if (node?.kind === 'scalar' && node.placeholder && path.at(-1) !== 'name') {
      const source =
        variables[findLoneVariable(node.text) ?? '']?.address ?? findByValue(parameters, value, path, node.text);
      return moveTo(source) ?? { ...trace, exact: false };
    }
    // The template has printed a whole block, as with `toYaml`.
    if (isInTemplate && !node && value !== undefined)
      return moveTo(findByValue(parameters, value, path, '')) ?? { ...trace, exact: false };
    return trace;
  };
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
    return (differing < 0 ? keys.length : differing) + Number(words.has(`.${name}`));
  };
  const candidates = Object.entries(parameters)
    .filter(([, parameter]) => parameter.value === value && parameter.address)
    .map(([name, { address }]) => ({ address, rank: rank(name) }));
  const best = Math.max(1, ...candidates.map((candidate) => candidate.rank));
  return getSoleItem(candidates.filter((candidate) => candidate.rank === best))?.address;
}
