import type { ResourceReference } from '../../kubernetes/objects/pod';
import { nodeAt } from '../../syntax/tree';
import type { Field } from '../field';
import { readAmount } from './amounts';

const FIELD_REF_PATH = ['valueFrom', 'resourceFieldRef'];

/** Reads every `resourceFieldRef` of a pod, from its containers' variables and from its volumes. */
export function readResourceFieldRefs(spec: Field, containers: readonly Field[]): ResourceReference[] {
  const inVariables = containers.flatMap((container) =>
    container
      .filterItems('env', (variable) => nodeAt(variable, FIELD_REF_PATH) !== undefined)
      .flatMap((variable) => {
        // Marks `name` as read so that it survives pruning, because a rendered variable is traced by its name.
        variable.get('name');
        return readResourceFieldRef(variable.at(FIELD_REF_PATH), container.get('name').string() ?? '');
      }),
  );
  const inVolumes = spec
    .get('volumes')
    .items()
    .flatMap((volume) => [volume, ...volume.at(['projected', 'sources']).items()])
    .flatMap((source) => source.at(['downwardAPI', 'items']).items())
    .flatMap((file) => readResourceFieldRef(file.get('resourceFieldRef'), undefined));
  return [...inVariables, ...inVolumes];
}

function readResourceFieldRef(field: Field, reader: string | undefined): ResourceReference[] {
  if (!field.isMap || field.partlyUnknown) return [];
  const [resource, divisor] = [field.get('resource').text(), field.get('divisor')];
  return [
    {
      origin: field.origin,
      resource,
      containerName: field.get('containerName').text(),
      divisor: divisor.present
        ? readAmount(divisor, 'divisor', 'divisor', resource?.value.split('.').at(-1))
        : undefined,
      reader,
    },
  ];
}
