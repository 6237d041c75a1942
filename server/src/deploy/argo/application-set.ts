// Works out what an ApplicationSet deploys, by generating its Applications.
import { uniqueBy } from '../../base/collections';
import { childAddress } from '../../render/address';
import { Data, mergeData } from '../../render/data';
import type { Variables } from '../../render/deployment';
import { failedGap, isGap, unsupportedGap, type Gap } from '../../render/gap';
import { parsePlainData } from '../../syntax/plain-data';
import type { DeployerObject, DeploySpec } from '../tool';
import { planApplication, readDestination } from './application';
import { MAX_APPLICATIONS, runGenerator, TOO_MANY } from './generators';
import { fillTemplate, usesGoTemplate } from './set-template';

/** Only these fields of a template decide what is deployed where. The others may use any template functions. */
const RELEVANT_FIELDS = ['source', 'sources', 'sourceHydrator', 'destination'];
const RELEVANT_KEY = new RegExp(`\\b(?:${RELEVANT_FIELDS.join('|')})["']?\\s*:`);

export function planApplicationSet(set: DeployerObject): DeploySpec[] {
  const spec = set.data.get('spec');
  const groups = spec
    .items('generators')
    .map((generator) => ({ template: mergeTemplates(spec, generator), rows: runGenerator(generator, set) }));
  if (groups.reduce((sum, { rows }) => sum + (isGap(rows) ? 0 : rows.length), 0) > MAX_APPLICATIONS)
    return [createGapSpec(set, spec.get('template'), TOO_MANY)];
  let applicationCount = 0;
  return groups.flatMap(({ template, rows }) =>
    isGap(rows)
      ? createGapSpec(set, template, rows)
      : rows.flatMap((row) => planGenerated(set, template, row, ++applicationCount)),
  );
}

/** Plans the Application that one set of parameters generates. `position` counts the set's Applications from 1. */
function planGenerated(set: DeployerObject, template: Data, parameters: Variables, position: number): DeploySpec[] {
  const isGo = usesGoTemplate(set.data);
  const unknownActions: string[] = [];
  const fill = (value: unknown): unknown =>
    fillTemplate(value, parameters, isGo, (action) => unknownActions.push(action));
  const patch = set.data.string('spec', 'templatePatch') ?? '';
  const patchData = RELEVANT_KEY.test(patch) ? parsePlainData(fill(patch) as string) : {};
  const fields = RELEVANT_FIELDS.map((key) => [key, fill(template.get('spec', key).value)] as const);
  // The project matters only where a source uses its name, so an action that cannot be evaluated is tolerated there.
  const project = fillTemplate(template.get('spec', 'project').value, parameters, isGo);
  const data = new Data(mergeData({ spec: { ...Object.fromEntries(fields), project } }, patchData ?? {}));
  if (unknownActions[0] !== undefined)
    return [
      createGapSpec(set, data, unsupportedGap(`its template has ${unknownActions[0]}, which is no plain parameter`)),
    ];
  if (patchData === undefined) return [createGapSpec(set, data, failedGap('its templatePatch is not valid YAML'))];

  const name = fillTemplate(template.string('metadata', 'name') ?? set.by.name, parameters, isGo) as string;
  const by = {
    kind: 'Application',
    // If the name cannot be evaluated, a number keeps the releases apart.
    name: name.includes('{{') ? `${set.by.name}-${position}` : name,
    address: childAddress(set.by.address, ['spec', 'template']),
  };
  const addresses = Object.values(parameters).flatMap(({ address }) => address ?? []);
  const generatorFiles = uniqueBy(addresses, ({ file }) => file);
  return planApplication({ ...set, by, data }).map(({ takesFrom = [], ...spec }) => ({
    ...spec,
    parameters,
    takesFrom: [...takesFrom, ...generatorFiles],
  }));
}

/** Returns a spec that says why the set cannot be followed (a gap), with as much of its destination as is known. */
function createGapSpec({ by }: DeployerObject, template: Data, gap: Gap): DeploySpec {
  const { cluster, namespace } = readDestination(template.get('spec'));
  return {
    by,
    cluster: cluster?.includes('{{') ? null : cluster,
    namespace: namespace?.includes('{{') ? undefined : namespace,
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
