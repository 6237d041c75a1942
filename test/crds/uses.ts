// Which fields of a custom resource the operators' rows read, and as what.
import { matchesValues } from '../../server/src/kubernetes/estimates/patterns';
import { OPERATORS } from '../../server/src/manifest/kinds';
import { listPodSetDefinitions } from '../../server/src/manifest/operators/definition';

/** The types that a schema may give a field, for each use. */
export const TYPES = {
  presence: ['object', 'array', 'integer', 'string', 'boolean', 'int-or-string'],
  scalar: ['integer', 'string', 'boolean'],
  map: ['object'],
  list: ['array'],
  text: ['string'],
  count: ['integer'],
  quantity: ['int-or-string'],
  size: ['int-or-string', 'string'],
};

/** The rows that can read objects of a CRD's version. One that asks for no more than that version hides those after it. */
export function rowsFor({ apiVersion, kind }) {
  const rows = OPERATORS.filter(
    (row) =>
      row.kind === kind &&
      apiVersion.startsWith(`${row.group}/`) &&
      matchesValues(row.when?.apiVersion ?? '*', [apiVersion]),
  );
  const last = rows.findIndex(({ when = {} }) => Object.keys(when).every((path) => path === 'apiVersion'));
  return last < 0 ? rows : rows.slice(0, last + 1);
}

/** One for each alternative of a path. A default is no path. */
const uses = (use, paths) =>
  [paths]
    .flat()
    .flatMap((path) => path?.split('|') ?? [])
    .filter((path) => !/^\d/.test(path))
    .map((path) => ({ path, use: use === 'count' && path.includes('annotations[') ? 'text' : use }));

const below = (owners, key, use) => owners.map((owner) => ({ ...owner, path: `${owner.path}${key}`, use }));
const optional = (list) => list.map((one) => ({ ...one, isOptional: true }));

const inCondition = (condition = {}) =>
  Object.entries(condition).flatMap(([path, pattern]) => uses(/^!?\*$/.test(pattern) ? 'presence' : 'scalar', path));

const inBlocks = (blocks) => [
  ...blocks,
  ...below(blocks, '.requests.cpu', 'quantity'),
  ...below(blocks, '.limits.cpu', 'quantity'),
];
const inContainers = (lists) => [...lists, ...below(lists, '[].resources.limits.cpu', 'quantity')];

/** No row names these, and a spec need not have them. Where it does, `refusesDecimals` must be right about them. */
const inSpecs = (specs) =>
  optional([
    ...['containers', 'initContainers'].flatMap((key) => below(specs, `.${key}[].resources.limits.cpu`, 'quantity')),
    ...below(specs, '.volumes[].emptyDir.sizeLimit', 'size'),
    ...below(specs, '.volumes[].ephemeral.volumeClaimTemplate.spec.resources.requests.storage', 'size'),
  ]);

function inPodSet(podSet) {
  const { containers, claims = [], stoppedWhen = [] } = podSet;
  const [templates, specs, scheduling] = [podSet.template, podSet.spec, podSet.scheduling].map((path) =>
    uses('map', path),
  );
  return [
    ...[podSet.when, podSet.scalesWhen, ...stoppedWhen].flatMap(inCondition),
    ...uses('list', podSet.each),
    ...uses('text', podSet.nameFrom),
    ...uses('count', [podSet.replicas, podSet.minReplicas, podSet.maxReplicas, podSet.times, podSet.atMost]),
    ...uses('map', [...(podSet.labels ?? []), ...(podSet.annotations ?? [])]),
    ...templates,
    ...inContainers([...below(templates, '.spec.containers', 'list'), ...uses('list', podSet.moreContainers)]),
    ...specs,
    ...inSpecs([...specs, ...below(templates, '.spec', 'map')]),
    ...below(scheduling, '.tolerations', 'list'),
    ...containers.flatMap(({ when, unknownWhen, resources, runtimeOptions }) => [
      ...[when, unknownWhen].flatMap(inCondition),
      ...inBlocks(uses('map', resources)),
      ...uses('map', runtimeOptions),
    ]),
    ...claims.flatMap(({ each, when, size, storageClass }) => [
      ...uses('list', each),
      ...inCondition(when),
      ...uses('size', size),
      ...uses('text', storageClass),
    ]),
  ];
}

export const usesOf = (row) => [
  ...inCondition(row.when),
  ...uses('presence', row.refusesDecimals),
  ...listPodSetDefinitions(row).flatMap(inPodSet),
];
