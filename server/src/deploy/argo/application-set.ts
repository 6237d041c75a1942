// Works out what an ApplicationSet deploys, by generating its Applications.
import { uniqueBy } from '../../base/collections';
import { childAddress } from '../../render/address';
import { Data, mergeData } from '../../render/data';
import { failedGap, isGap, type Gap } from '../../render/gap';
import { planWithTemplates, type Evaluate } from '../templates';
import type { DeployerObject, DeploySpec } from '../tool';
import { planApplication } from './application';
import { listClusters, resolveCluster, type Cluster } from './clusters';
import { readDialect } from './dialect';
import { describeMissing, MAX_APPLICATIONS, runGenerator, TOO_MANY, type GeneratorContext } from './generators';
import { fillTemplate, isUnresolved, NO_PARAMETERS, type Filled, type Parameters } from './parameters';

type SetContext = Pick<GeneratorContext, 'set' | 'evaluate' | 'clusters'>;

/** Only these fields of a template, and its name, decide what is deployed where. The others are not evaluated. */
const RELEVANT_FIELDS = ['source', 'sources', 'sourceHydrator', 'destination'];
/** Matches a `templatePatch` that names one of those fields, or that may print one from its parameters. */
const RELEVANT_PATCH = new RegExp(`\\b(?:(?:${RELEVANT_FIELDS.join('|')})["']?\\s*:|to(?:Yaml|Json)\\b)`);
/** A cluster generator gives labels and annotations as maps of strings, in which a missing key is an empty string. */
const METADATA_LOOKUP = /\bindex \$?\.metadata\.(?:labels|annotations) +"[^"]*"/g;

export function planApplicationSet(set: DeployerObject): DeploySpec[] {
  const spec = set.data.get('spec');
  const clusters = listClusters(set);
  if (!spec.get('goTemplate').isTrue) return planGenerators({ set, clusters, evaluate: undefined });
  return planWithTemplates(set, readDialect(spec), (evaluateAsWritten) => {
    const evaluate: Evaluate = (template, data) =>
      evaluateAsWritten(template.replace(METADATA_LOOKUP, '(default "" ($&))'), data);
    return planGenerators({ set, clusters, evaluate });
  });
}

function planGenerators(context: SetContext): DeploySpec[] {
  const spec = context.set.data.get('spec');
  const groups = spec.items('generators').map((generator) => {
    const gaps: Gap[] = [];
    const rows = runGenerator(generator, { ...context, outer: NO_PARAMETERS, onIncomplete: (gap) => gaps.push(gap) });
    const template = mergeTemplates(spec, generator);
    return isGap(rows) ? { template, rows: [], gaps: [gaps[0] ?? rows] } : { template, rows, gaps };
  });
  if (groups.reduce((sum, { rows }) => sum + rows.length, 0) > MAX_APPLICATIONS)
    return [createGapSpec(context, spec.get('template'), TOO_MANY)];
  let applicationCount = 0;
  const specs = groups.flatMap(({ template, rows, gaps }) => {
    // Without its clusters, a template often does not fit the one that Argo CD runs in. The first gap says enough.
    const isReported = ({ source }: DeploySpec): boolean =>
      gaps.length === 0 || !('gap' in source) || !['unsupported', 'failed'].includes(source.gap.cause);
    return [
      ...gaps.map((gap) => createGapSpec(context, template, gap)),
      ...rows.flatMap((row) => planGenerated(context, template, row, ++applicationCount)).filter(isReported),
    ];
  });
  const toKey = (planned: DeploySpec): unknown =>
    planned.by === context.set.by ? JSON.stringify([planned.cluster, planned.namespace, planned.source]) : planned;
  return uniqueBy(specs, toKey);
}

/** Plans the Application that one set of parameters generates. `position` counts the set's Applications from 1. */
function planGenerated(context: SetContext, template: Data, parameters: Parameters, position: number): DeploySpec[] {
  const { set, evaluate, clusters } = context;
  const fill = (value: unknown): Filled => fillTemplate(new Data(value), parameters, evaluate);
  const patchText = set.data.string('spec', 'templatePatch') ?? '';
  const fields = fill(Object.fromEntries(RELEVANT_FIELDS.map((key) => [key, template.get('spec', key).value])));
  const name = fill(template.string('metadata', 'name') ?? set.by.name);
  // The project matters only where a source uses its name.
  const project = fill(template.get('spec', 'project').value).value.value;
  const patch = fill(RELEVANT_PATCH.test(patchText) ? patchText : '');
  const patchData = Data.parse(patch.gap ? '' : patch.value.string());
  const filled = { metadata: { name: name.value.value }, spec: { ...(fields.value.value as object), project } };
  const data = new Data(mergeData(filled, patchData.value ?? {}));

  const missing = [...fields.missing, ...patch.missing];
  // A Go template prints "<no value>", which Argo CD deploys if it is only a value for Helm.
  const gap =
    fields.gap ??
    patch.gap ??
    name.gap ??
    (!evaluate || hasUnresolvedLocation(data.get('spec')) ? describeMissing(missing) : undefined) ??
    (patchData.value === undefined ? failedGap('its templatePatch is not valid YAML') : undefined);
  if (gap) return [createGapSpec(context, data, gap, parameters.cluster)];

  const filledName = data.string('metadata', 'name') ?? set.by.name;
  const by = {
    kind: 'Application',
    // If the name lacks a parameter, a number keeps the releases apart.
    name: isUnresolved(filledName) ? `${set.by.name}-${position}` : filledName,
    address: childAddress(set.by.address, ['spec', 'template']),
  };
  const { variables, cluster } = parameters;
  const addresses = Object.values(variables).flatMap(({ address }) => address ?? []);
  const generatorFiles = uniqueBy(addresses, ({ file }) => file);
  const templatePatch = patchData.present
    ? {
        address: childAddress(set.by.address, ['spec', 'templatePatch']),
        text: patchText,
        paths: patchData.leaves().map(([keys]) => [...by.address.path, ...keys]),
      }
    : undefined;
  const assumption = missing[0] ? `Assumes that ${missing[0].action} has no value.` : cluster?.assumption;
  return planApplication({ ...set, by, data }, clusters, cluster).map(({ takesFrom = [], ...spec }) => ({
    ...spec,
    assumption: spec.assumption ?? assumption,
    parameters: variables,
    templatePatch,
    takesFrom: [...takesFrom, ...generatorFiles],
  }));
}

/** Whether the repository, the path or the destination of an Application lacks a parameter. */
function hasUnresolvedLocation(spec: Data): boolean {
  const maps = [
    spec.get('destination'),
    spec.get('source'),
    spec.get('sourceHydrator', 'drySource'),
    ...spec.items('sources'),
  ];
  return maps.some((map) => map.entries().some(([, member]) => isUnresolved(member.string() ?? '')));
}

/** Returns a spec that says why the set cannot be followed (a gap), with as much of its destination as is known. */
function createGapSpec({ set, clusters }: SetContext, template: Data, gap: Gap, selected?: Cluster): DeploySpec {
  const destination = template.get('spec', 'destination');
  const [name, server, namespace] = destination.stringsAt('name', 'server', 'namespace');
  return {
    by: set.by,
    ...(isUnresolved(name ?? server ?? '') ? { cluster: null } : resolveCluster(destination, set, clusters, selected)),
    namespace: isUnresolved(namespace ?? '') ? undefined : namespace,
    source: { gap },
  };
}

/** A generator may have a template of its own, which overrides the set's. */
function mergeTemplates(spec: Data, generator: Data): Data {
  const [, settings] = generator.entries().find(([, member]) => member.get('template').present) ?? [];
  return new Data(mergeData(spec.get('template').value, removeBlanks(settings?.get('template'))));
}

/** Argo CD requires some fields in a generator's template. An empty one takes its value from the set's template. */
function removeBlanks(template: Data | undefined): unknown {
  const entries = template?.entries() ?? [];
  if (entries.length === 0) return template?.value;
  return Object.fromEntries(
    entries.filter(([, { value }]) => value !== '').map(([key, member]) => [key, removeBlanks(member)]),
  );
}
