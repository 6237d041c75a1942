import type { ClaimSpec } from '../../kubernetes/objects/objects';
import type {
  Container,
  MemoryVolume,
  Metadata,
  PodClaim,
  PodSpec,
  ResourceReference,
} from '../../kubernetes/objects/pod';
import { getEntry, getNode } from '../../syntax/tree';
import type { Field } from '../field';
import { expectMap, readAmount, readAmounts } from './amounts';
import { hasCrossNamespaceAffinity, readConstraints } from './constraints';
import { readConfigMaps, readSettings } from './launch';
import { readClaimSpec, readRequirements } from './requirements';

/** The ways in which a custom resource differs from the layout of a pod spec. */
interface PodLayout {
  /** The map has only some of a pod spec's fields, and its `resources` is not pod-level resources. */
  readonly isPart?: boolean;
  readonly scheduling?: Field | undefined;
  readonly moreContainers?: Field | undefined;
  readonly unnamed?: string | undefined;
}

const FIELD_REF_PATH = ['valueFrom', 'resourceFieldRef'];

export function readPod(spec: Field, metadata: Metadata, layout: PodLayout = {}): PodSpec {
  const { isPart = false, scheduling = spec, moreContainers, unnamed = 'unnamed' } = layout;
  const initList = spec.get('initContainers');
  const regularList = moreContainers ?? spec.get('containers');
  const [initItems = [], regularItems = []] = [initList, regularList].map((list) => list.items().filter(isContainer));
  const containerFields = [...initItems, ...regularItems];
  const containers = [
    ...initItems.map((item) =>
      readContainer(spec, item, item.get('restartPolicy').string() === 'Always' ? 'sidecar' : 'init', 'unnamed'),
    ),
    ...regularItems.map((item, index) =>
      readContainer(spec, item, 'regular', layout.unnamed && regularItems.length > 1 ? `${unnamed}-${index}` : unnamed),
    ),
  ];
  const podLevel = isPart ? undefined : readRequirements(spec);
  const podLevelClaims = spec.at(['resources', 'claims']);
  const resourceClaims = spec.get('resourceClaims');
  return {
    origin: spec.origin,
    metadata,
    containers,
    partlyUnknown:
      spec.partlyUnknown || [initList, regularList].some((list) => list.unknown || !list.items().every(isContainer)),
    // Even an empty pod-level block affects the QoS class, so an absent block must stay undefined.
    resources: spec.get('resources').present || podLevel?.partlyUnknown ? podLevel : undefined,
    podLevelClaims: podLevel && podLevelClaims.present ? podLevelClaims.origin : undefined,
    overhead: readAmounts(spec.get('overhead'), 'overhead'),
    references: readResourceFieldRefs(spec, containerFields),
    memoryVolumes: readMemoryVolumes(spec, containerFields),
    resourceClaims: resourceClaims.unknown ? 'unknown' : resourceClaims.items().map(readPodClaim),
    runtimeClassName: spec.get('runtimeClassName').text(),
    priorityClassName: spec.get('priorityClassName').text(),
    neverRestarts: spec.get('restartPolicy').string() === 'Never',
    windows: spec.at(['os', 'name']).string() === 'windows',
    hasDeadline: spec.get('activeDeadlineSeconds').present,
    crossNamespaceAffinity: hasCrossNamespaceAffinity(scheduling.get('affinity')),
    constraints: readConstraints(scheduling),
  };
}

function readPodClaim(claim: Field): PodClaim {
  const sources = ['resourceClaimName', 'resourceClaimTemplateName', 'source'].filter((key) => claim.get(key).present);
  return { origin: claim.origin, name: claim.get('name').text(), sources: sources.length };
}

/** An item with only `resources` is a stray dash inside the container above, not another container. */
function isContainer(item: Field): boolean {
  return item.isMap && item.keys().join() !== 'resources';
}

function readContainer(spec: Field, field: Field, role: Container['role'], unnamed: string): Container {
  const claims = field.at(['resources', 'claims']).items();
  const mounted = readMountedConfigMaps(spec, field);
  // Marks `image` as read so that it survives pruning, because hints are shown next to it.
  field.get('image');
  return {
    name: field.get('name').string() ?? unnamed,
    origin: field.origin,
    role,
    resources: readRequirements(field),
    settings: readSettings(field),
    configMaps: mounted.length > 0 ? [...(readConfigMaps(field) ?? []), ...mounted] : readConfigMaps(field),
    claims: claims
      .filter(expectMap)
      .map((claim) => ({ origin: claim.origin, name: claim.get('name').text(), request: claim.get('request').text() })),
    resizePolicy: field.items('resizePolicy').map((rule) => ({
      origin: rule.origin,
      resource: rule.get('resourceName').text(),
      restartPolicy: rule.get('restartPolicy').text(),
    })),
  };
}

/** Reads every `resourceFieldRef` of a pod, from its containers' variables and from its volumes. */
function readResourceFieldRefs(spec: Field, containers: readonly Field[]): ResourceReference[] {
  const inVariables = containers.flatMap((container) =>
    container
      .filterItems('env', (variable) => getNode(variable, FIELD_REF_PATH) !== undefined)
      .flatMap((variable) => {
        // Marks `name` as read so that it survives pruning, because a rendered variable is traced by its name.
        variable.get('name');
        return readResourceFieldRef(variable.at(FIELD_REF_PATH), container.get('name').string() ?? '');
      }),
  );
  const inVolumes = spec
    .items('volumes')
    .flatMap((volume) => [volume, ...volume.at(['projected', 'sources']).items()])
    .flatMap((source) => source.at(['downwardAPI', 'items']).items())
    .flatMap((file) => readResourceFieldRef(file.get('resourceFieldRef'), undefined));
  return [...inVariables, ...inVolumes];
}

function readResourceFieldRef(field: Field, envContainerName: string | undefined): ResourceReference[] {
  if (!field.isMap || field.partlyUnknown) return [];
  const [resource, divisorField] = [field.get('resource').text(), field.get('divisor')];
  const unit = resource?.value.split('.').at(-1);
  const divisor = divisorField.present ? readAmount(divisorField, 'divisor', 'divisor', unit) : undefined;
  return [
    {
      origin: field.origin,
      resource,
      containerName: field.get('containerName').text(),
      divisor,
      envContainerName,
    },
  ];
}

/** Reads the PVCs that a pod's generic ephemeral volumes create. */
export function readEphemeralClaims(spec: Field): ClaimSpec[] {
  return spec
    .items('volumes')
    .map((volume) => volume.at(['ephemeral', 'volumeClaimTemplate']))
    .filter(({ isMap }) => isMap)
    .map((template) => readClaimSpec(template, true));
}

/** Reads the `emptyDir` volumes in memory that have a size limit. The size limits of those on disk are only noted. */
function readMemoryVolumes(spec: Field, containers: readonly Field[]): MemoryVolume[] {
  return spec.items('volumes').flatMap((volume) => {
    const field = volume.at(['emptyDir', 'sizeLimit']);
    if (!field.present) return [];
    if (volume.at(['emptyDir', 'medium']).string() !== 'Memory') {
      readAmount(field, 'size-limit', 'ephemeral-storage');
      return [];
    }
    const name = volume.get('name').string() ?? '';
    const isWritable = (mount: Field): boolean =>
      mount.get('name').string() === name && !mount.get('readOnly').boolean();
    const writers = containers
      .filter((container) => container.items('volumeMounts').some(isWritable))
      .map((container) => container.get('name').string() ?? '');
    return [{ name, sizeLimit: readAmount(field, 'memory-volume', 'sizeLimit', 'memory'), writers }];
  });
}

/** Returns the names of the ConfigMaps whose files a container mounts. */
function readMountedConfigMaps(spec: Field, container: Field): string[] {
  const volumes = spec.filterItems('volumes', (volume) =>
    ['configMap', 'projected'].some((key) => getEntry(volume, key)),
  );
  if (volumes.length === 0) return [];
  const mountedNames = container.items('volumeMounts').map((mount) => mount.get('name').string());
  return volumes
    .filter((volume) => mountedNames.includes(volume.get('name').string()))
    .flatMap((volume) => [volume, ...volume.at(['projected', 'sources']).items()])
    .flatMap((source) => source.at(['configMap', 'name']).string() ?? []);
}
