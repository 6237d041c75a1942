// What an ApplicationSet deploys, by way of the Applications that it generates.
import { uniqueBy } from '../../base/collections';
import { below } from '../../render/address';
import { Data, mergedData } from '../../render/data';
import type { Variables } from '../../render/deployment';
import { broken, isGap, unsupported, type Gap } from '../../render/gap';
import { plainDataIn } from '../../syntax/parse/plain-values';
import type { Sources } from '../sources';
import type { Application, Order } from '../tool';
import { destinationOf, ordersOfApplication } from './application';
import { generated, MOST_GENERATED, TOO_MANY } from './generators';
import { filled } from './set-template';

/** Labels and sync options do not matter here, whatever their templates do. */
const BEARING_FIELDS = ['source', 'sources', 'sourceHydrator', 'destination'];
const BEARING_KEY = new RegExp(`\\b(?:${BEARING_FIELDS.join('|')})["']?\\s*:`);

export function ordersOfSet(set: Application, sources: Sources): Order[] {
  const spec = set.data.get('spec');
  const context = { address: set.by.address, home: set.home, isGo: spec.get('goTemplate').isTrue, sources };
  const groups = spec
    .get('generators')
    .items()
    .map((generator) => ({ template: templateOf(spec, generator), rows: generated(generator, context) }));
  if (groups.reduce((sum, { rows }) => sum + (isGap(rows) ? 0 : rows.length), 0) > MOST_GENERATED)
    return [omitted(set, spec.get('template'), TOO_MANY)];
  let position = 0;
  return groups.flatMap(({ template, rows }) =>
    isGap(rows)
      ? omitted(set, template, rows)
      : rows.flatMap((parameters) => ordersOfRow(set, { template, parameters, position: ++position }, sources)),
  );
}

/** What one Application is made from. */
interface Row {
  readonly template: Data;
  readonly parameters: Variables;
  readonly position: number;
}

function ordersOfRow(set: Application, { template, parameters, position }: Row, sources: Sources): Order[] {
  const spec = set.data.get('spec');
  const isGo = spec.get('goTemplate').isTrue;
  const unknown: string[] = [];
  const fill = (value: unknown): unknown => filled(value, parameters, isGo, (action) => unknown.push(action));
  const patch = spec.get('templatePatch').string() ?? '';
  const changes = BEARING_KEY.test(patch) ? plainDataIn(fill(patch) as string) : {};
  const fields = BEARING_FIELDS.map((key) => [key, fill(template.get('spec', key).value)] as const);
  // The project matters only where a source uses its name, so an action that cannot be evaluated is tolerated there.
  const project = filled(template.get('spec', 'project').value, parameters, isGo);
  const data = new Data(mergedData({ spec: { ...Object.fromEntries(fields), project } }, changes ?? {}));
  if (unknown[0] !== undefined)
    return [omitted(set, data, unsupported(`its template has ${unknown[0]}, which is no plain parameter`))];
  if (changes === undefined) return [omitted(set, data, broken('its templatePatch is not valid YAML'))];

  const name = filled(template.get('metadata', 'name').string() ?? set.by.name, parameters, isGo) as string;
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
  return ordersOfApplication({ by, data, home: set.home }, sources).map((order) => ({
    ...order,
    parameters,
    takesFrom: [...(order.takesFrom ?? []), ...generatorFiles],
  }));
}

function omitted({ by }: Application, template: Data, gap: Gap): Order {
  const { cluster, namespace } = destinationOf(template.get('spec'));
  return {
    by,
    cluster: cluster?.includes('{{') ? null : cluster,
    namespace: namespace?.includes('{{') ? undefined : namespace,
    goods: { gap },
  };
}

function templateOf(spec: Data, generator: Data): Data {
  const own = generator
    .entries()
    .map(([, settings]) => settings.get('template'))
    .find(({ present }) => present);
  return new Data(mergedData(spec.get('template').value, withoutBlanks(own)));
}

/** A generator's own template must have some fields, and leaves them empty to take the set's. */
function withoutBlanks(template: Data | undefined): unknown {
  const entries = template?.entries() ?? [];
  if (entries.length === 0) return template?.value;
  return Object.fromEntries(
    entries.filter(([, { value }]) => value !== '').map(([key, member]) => [key, withoutBlanks(member)]),
  );
}
