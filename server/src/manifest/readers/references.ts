import type { ResourceReference } from '../../kubernetes/objects/pod';
import { nodeAt } from '../../syntax/tree';
import type { Field } from '../field';
import { readAmount } from './amounts';

const IN_VARIABLE = ['valueFrom', 'resourceFieldRef'];

/** Every `resourceFieldRef` of a pod: in its containers' variables, and in its volumes. */
export function readReferences(spec: Field, containers: readonly Field[]): ResourceReference[] {
  const inVariables = containers.flatMap((container) =>
    container
      .itemsOf('env', (variable) => nodeAt(variable, IN_VARIABLE) !== undefined)
      .flatMap((variable) => {
        // Read only to keep it, since a rendered variable is traced by its name.
        variable.get('name');
        return readReference(variable.at(IN_VARIABLE), container.get('name').string() ?? '');
      }),
  );
  const inVolumes = spec
    .get('volumes')
    .items()
    .flatMap((volume) => [volume, ...volume.at(['projected', 'sources']).items()])
    .flatMap((source) => source.at(['downwardAPI', 'items']).items())
    .flatMap((file) => readReference(file.get('resourceFieldRef'), undefined));
  return [...inVariables, ...inVolumes];
}

function readReference(field: Field, reader: string | undefined): ResourceReference[] {
  if (!field.isMap || field.open) return [];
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
