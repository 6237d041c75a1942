// What an ApplicationSet deploys, by way of the Applications that it generates.
import { uniqueBy } from '../../base/collections';
import { below } from '../../render/address';
import { Data, mergedData } from '../../render/data';
import type { Variables } from '../../render/deployment';
import { broken, isGap, unsupported, type Gap } from '../../render/gap';
import { plainDataIn } from '../../syntax/parse/plain-values';
import type { SourceResolver } from '../sources';
import type { DeploySpec } from '../tool';
import { planApplication, readDestination } from './application';
import { MAX_APPLICATIONS, runGenerator, TOO_MANY } from './generators';
import type { Application } from './helm-source';
import { fillTemplate } from './set-template';

/** Labels and sync options do not matter here, whatever their templates do. */
const BEARING_FIELDS = ['source', 'sources', 'sourceHydrator', 'destination'];
const BEARING_KEY = new RegExp(`\\b(?:${BEARING_FIELDS.join('|')})["']?\\s*:`);

export function planApplicationSet(set: Application, sources: SourceResolver): DeploySpec[] {
  const spec = set.data.get('spec');
  const context = { address: set.by.address, home: set.home, isGoTemplate: spec.get('goTemplate').isTrue, sources };
  const groups = spec
    .get('generators')
    .items()
    .map((generator) => ({ template: mergeTemplates(spec, generator), rows: runGenerator(generator, context) }));
  if (groups.reduce((sum, { rows }) => sum + (isGap(rows) ? 0 : rows.length), 0) > MAX_APPLICATIONS)
    return [createGapSpec(set, spec.get('template'), TOO_MANY)];
  let position = 0;
  return groups.flatMap(({ template, rows }) =>
    isGap(rows)
      ? createGapSpec(set, template, rows)
      : rows.flatMap((parameters) =>
          planGeneratedApplication(set, { template, parameters, position: ++position }, sources),
        ),
  );
}

/** What one Application is made from. */
interface Row {
  readonly template: Data;
  readonly parameters: Variables;
  readonly position: number;
}

function planGeneratedApplication(
  set: Application,
  { template, parameters, position }: Row,
  sources: SourceResolver,
): DeploySpec[] {
  const spec = set.data.get('spec');
  const isGo = spec.get('goTemplate').isTrue;
  const unknown: string[] = [];
  const fill = (value: unknown): unknown => fillTemplate(value, parameters, isGo, (action) => unknown.push(action));
  const patch = spec.get('templatePatch').string() ?? '';
  const changes = BEARING_KEY.test(patch) ? plainDataIn(fill(patch) as string) : {};
  const fields = BEARING_FIELDS.map((key) => [key, fill(template.get('spec', key).value)] as const);
  // The project matters only where a source uses its name, so an action that cannot be evaluated is tolerated there.
  const project = fillTemplate(template.get('spec', 'project').value, parameters, isGo);
  const data = new Data(mergedData({ spec: { ...Object.fromEntries(fields), project } }, changes ?? {}));
  if (unknown[0] !== undefined)
    return [createGapSpec(set, data, unsupported(`its template has ${unknown[0]}, which is no plain parameter`))];
  if (changes === undefined) return [createGapSpec(set, data, broken('its templatePatch is not valid YAML'))];

  const name = fillTemplate(template.get('metadata', 'name').string() ?? set.by.name, parameters, isGo) as string;
  const by = {
    kind: 'Application',
    // Releases that shared a name would be taken for one.
    name: name.includes('{{') ? `${set.by.name}-${position}` : name,
    address: below(set.by.address, ['spec', 'template']),
  };
  const generatorFiles = uniqueBy(
    Object.values(parameters).flatMap(({ address }) => address ?? []),
    ({ file }) => file,
  );
  return planApplication({ by, data, home: set.home }, sources).map((order) => ({
    ...order,
    parameters,
    takesFrom: [...(order.takesFrom ?? []), ...generatorFiles],
  }));
}

function createGapSpec({ by }: Application, template: Data, gap: Gap): DeploySpec {
  const { cluster, namespace } = readDestination(template.get('spec'));
  return {
    by,
    cluster: cluster?.includes('{{') ? null : cluster,
    namespace: namespace?.includes('{{') ? undefined : namespace,
    source: { gap },
  };
}

function mergeTemplates(spec: Data, generator: Data): Data {
  const own = generator
    .entries()
    .map(([, settings]) => settings.get('template'))
    .find(({ present }) => present);
  return new Data(mergedData(spec.get('template').value, removeBlanks(own)));
}

/** A generator's own template must have some fields, and leaves them empty to take the set's. */
function removeBlanks(template: Data | undefined): unknown {
  const entries = template?.entries() ?? [];
  if (entries.length === 0) return template?.value;
  return Object.fromEntries(
    entries.filter(([, { value }]) => value !== '').map(([key, member]) => [key, removeBlanks(member)]),
  );
}
