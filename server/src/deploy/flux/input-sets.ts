// Gathers the input sets of a ResourceSet, from its own `inputs` and from ResourceSetInputProviders.
import { compareText, uniqueBy } from '../../base/collections';
import { childAddress } from '../../render/address';
import { isMap, type Data } from '../../render/data';
import { isGap, unsupportedGap, type Gap } from '../../render/gap';
import type { InputSource } from '../../render/generated/generation';
import { readData } from '../declared-object';
import { matchesSelector } from '../selectors';
import type { Declaration, DeployerObject } from '../tool';

export const OPERATOR_GROUP = 'fluxcd.controlplane.io';
export const PROVIDER_KIND = 'ResourceSetInputProvider';
/** The operator rejects a ResourceSet with more permutations. */
const MAX_PERMUTATIONS = 10_000;

export interface InputSet {
  /** The value of `inputs` in a template. */
  readonly values: object;
  readonly sources: readonly InputSource[];
}

interface ProvidedInputs {
  readonly name: string;
  readonly sets: readonly InputSet[];
}

/** Returns the input sets that are known, and the reason why there may be others. */
export function listInputSets(object: DeployerObject): { sets: readonly InputSet[]; gap?: Gap | undefined } {
  const { by, data, namespace } = object;
  const spec = data.get('spec');
  const own = spec.items('inputs').map((item) => toInputSet(item, { ...by, namespace }));
  const referenced = listProviders(object).map((provider) => (isGap(provider) ? provider : readProvider(provider)));
  const gap = referenced.find(isGap);
  const providers = [{ name: by.name, sets: own }, ...referenced.filter((provider) => 'sets' in provider)];
  if (spec.string('inputStrategy', 'name') !== 'Permute') return { sets: providers.flatMap(({ sets }) => sets), gap };
  if (gap) return { sets: [], gap };
  const includesEmpty = spec.get('inputStrategy', 'includeEmptyProviders').isTrue;
  const factors = providers.filter(({ sets }) => includesEmpty || sets.length > 0);
  if (factors.reduce((product, { sets }) => product * sets.length, 1) <= MAX_PERMUTATIONS)
    return { sets: permute(factors) };
  return { sets: [], gap: { cause: 'limit', reason: `its inputs have more than ${MAX_PERMUTATIONS} permutations` } };
}

/** Returns the providers that `inputsFrom` names or selects, in the order of their names. */
function listProviders({ data, namespace, findSource, listSources }: DeployerObject): (Declaration | Gap)[] {
  const found = data.items('spec', 'inputsFrom').flatMap((reference): (Declaration | Gap)[] => {
    const name = reference.string('name');
    if (name !== undefined)
      return [
        findSource({ kind: PROVIDER_KIND, name, namespace }) ??
          unsupportedGap(`its inputs come from ${PROVIDER_KIND} ${name}, which was not found`),
      ];
    const selected = listSources(PROVIDER_KIND).filter(
      (provider) =>
        (provider.namespace ?? namespace) === (namespace ?? provider.namespace) &&
        matchesSelector(reference.get('selector'), (key) => readData(provider).string('metadata', 'labels', key)),
    );
    return selected.length > 0 ? selected : [unsupportedGap(`no ${PROVIDER_KIND} matches its selector`)];
  });
  const getName = (provider: Declaration | Gap): string => (isGap(provider) ? provider.reason : provider.name);
  return uniqueBy(found, getName).sort((left, right) => compareText(getName(left), getName(right)));
}

function readProvider(provider: Declaration): ProvidedInputs | Gap {
  const { name, namespace = '' } = provider;
  const spec = readData(provider).get('spec');
  const type = spec.string('type') ?? '';
  if (type !== 'Static')
    return unsupportedGap(`its inputs come from ${PROVIDER_KIND} ${name}, which looks them up at run time (${type})`);
  // The real id is a checksum of the provider's UID. Any other unique number makes the same pods.
  const { values, sources } = toInputSet(spec.get('defaultValues'), provider);
  return { name, sets: [{ values: { ...values, id: computeId(`${namespace}/${name}`) }, sources }] };
}

function toInputSet(
  { value, path }: Data,
  { kind, name, namespace = '', address }: Pick<Declaration, 'kind' | 'name' | 'namespace' | 'address'>,
): InputSet {
  const provider = { apiVersion: `${OPERATOR_GROUP}/v1`, kind, name, namespace };
  return {
    values: { ...(isMap(value) && value), provider },
    sources: [{ mount: [], address: childAddress(address, path) }],
  };
}

/** Returns each combination of one set from every provider. A set is then found under its provider's name. */
function permute(providers: readonly ProvidedInputs[]): InputSet[] {
  let combinations: (InputSet & { ids: string[] })[] =
    providers.length > 0 ? [{ values: {}, sources: [], ids: [] }] : [];
  for (const { name, sets } of providers) {
    const key = (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join('_');
    combinations = combinations.flatMap(({ values, sources, ids }) =>
      sets.map((set, index) => ({
        values: { ...values, [key]: set.values },
        sources: [...sources, ...set.sources.map(({ address }) => ({ mount: [key], address }))],
        ids: [...ids, `${key}=${index}`],
      })),
    );
  }
  return combinations.map(({ values, sources, ids }) => ({
    values: { ...values, id: computeId(ids.join('/')) },
    sources,
  }));
}

/** Returns the Adler-32 checksum of a text in decimal, as the operator's ids are. */
function computeId(text: string): string {
  const modulus = 65_521;
  let [low, high] = [1, 0];
  for (const byte of Buffer.from(text)) {
    low = (low + byte) % modulus;
    high = (high + low) % modulus;
  }
  return String(high * 0x10000 + low);
}
