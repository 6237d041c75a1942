// What an ApplicationSet deploys, by way of the Applications that it generates.
import { plainDataIn } from '../../syntax/parse/plain-values';
import { below } from '../address';
import { Data, mergedData } from '../data';
import type { Variables } from '../deployment';
import { isGap, unsupported, type Gap } from '../gap';
import { destinationOf, ordersOfApplication, type Application } from './argo';
import { generated, MOST_GENERATED, TOO_MANY } from './generators';
import type { Order } from './order';
import { filled } from './set-template';
import type { Sources } from './sources';

export function ordersOfSet({ by, data, home }: Application, sources: Sources): Order[] {
  const spec = data.get('spec');
  const isGo = spec.get('goTemplate').isTrue;
  const omitted = (gap: Gap, template: Data, name = by.name): Order => {
    const { cluster, namespace } = destinationOf(template.get('spec'));
    return {
      by: { ...by, name },
      cluster: cluster?.includes('{{') ? null : cluster,
      namespace: namespace?.includes('{{') ? undefined : namespace,
      goods: { gap },
    };
  };
  const ordersWith = (template: unknown, parameters: Variables): Order[] => {
    const unknown: string[] = [];
    const fill = (value: unknown): unknown => filled(value, parameters, isGo, (action) => unknown.push(action));
    const own = new Data(template).get('spec');
    const patch = spec.get('templatePatch').string() ?? '';
    // Labels and sync options do not matter here, whatever their templates do.
    const changes = /\b(?:sources?|destination):/.test(patch) ? plainDataIn(fill(patch) as string) : undefined;
    const parts = ['source', 'sources', 'sourceHydrator', 'destination'].map(
      (key) => [key, fill(own.get(key).value)] as const,
    );
    const application = new Data(mergedData({ spec: Object.fromEntries(parts) }, changes ?? undefined));
    const name = filled(new Data(template).get('metadata', 'name').string() ?? by.name, parameters, isGo) as string;
    if (unknown[0] !== undefined)
      return [omitted(unsupported(`its template has ${unknown[0]}, which is no plain parameter`), application)];
    const generatedBy = {
      kind: 'Application',
      name: name.includes('{{') ? by.name : name,
      address: below(by.address, ['spec', 'template']),
    };
    return ordersOfApplication({ by: generatedBy, data: application, home }, sources).map((order) => ({
      ...order,
      parameters,
    }));
  };

  const rows = spec
    .get('generators')
    .items()
    .map((generator) => {
      const override = generator
        .entries()
        .find(([, own]) => own.get('template').present)?.[1]
        .get('template');
      return {
        template: mergedData(spec.get('template').value, withoutBlanks(override)),
        all: generated(generator, { address: by.address, home, isGo, sources }),
      };
    });
  if (rows.reduce((sum, { all }) => sum + (isGap(all) ? 0 : all.length), 0) > MOST_GENERATED)
    return [omitted(TOO_MANY, spec.get('template'))];
  return rows.flatMap(({ template, all }) =>
    isGap(all) ? [omitted(all, new Data(template))] : all.flatMap((parameters) => ordersWith(template, parameters)),
  );
}

/** A generator's own template must have some fields, and leaves them empty to take the set's. */
function withoutBlanks(template: Data | undefined): unknown {
  const entries = template?.entries() ?? [];
  if (entries.length === 0) return template?.value;
  return Object.fromEntries(
    entries.filter(([, { value }]) => value !== '').map(([key, member]) => [key, withoutBlanks(member)]),
  );
}
