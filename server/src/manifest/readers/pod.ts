import type { Container, Metadata, PodSpec } from '../../kubernetes/objects/pod';
import type { Field } from '../field';
import { expectMap, readAmounts } from './amounts';
import { hasCrossNamespaceAffinity, readConstraints } from './constraints';
import { readConfigMaps, readSettings } from './launch';
import { readResourceFieldRefs } from './references';
import { readRequirements } from './requirements';
import { readMemoryVolumes, readMountedConfigMaps } from './volumes';

/** The ways in which a custom resource differs from the layout of a pod spec. */
interface PodLayout {
  /** The map has only some of a pod spec's fields, and its `resources` is not pod-level resources. */
  readonly isPart?: boolean;
  readonly scheduling?: Field | undefined;
  readonly moreContainers?: Field | undefined;
  readonly unnamed?: string | undefined;
}

export function readPod(spec: Field, metadata: Metadata, layout: PodLayout = {}): PodSpec {
  const { isPart = false, scheduling = spec, moreContainers, unnamed = 'unnamed' } = layout;
  const init = spec.get('initContainers');
  const regular = moreContainers ?? spec.get('containers');
  const [initItems = [], regularItems = []] = [init, regular].map((list) => list.items().filter(isContainer));
  const items = [...initItems, ...regularItems];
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
    open: spec.partlyUnknown || [init, regular].some((list) => list.unknown || !list.items().every(isContainer)),
    resources: spec.get('resources').present || podLevel?.open ? podLevel : undefined,
    podLevelClaims: podLevel && podLevelClaims.present ? podLevelClaims.origin : undefined,
    overhead: readAmounts(spec.get('overhead'), 'overhead'),
    references: readResourceFieldRefs(spec, items),
    memoryVolumes: readMemoryVolumes(spec, items),
    resourceClaims: resourceClaims.unknown
      ? 'unknown'
      : resourceClaims.items().map((claim) => ({
          origin: claim.origin,
          name: claim.get('name').text(),
          sources: ['resourceClaimName', 'resourceClaimTemplateName', 'source'].filter((key) => claim.get(key).present)
            .length,
        })),
    runtimeClassName: spec.get('runtimeClassName').text(),
    priorityClassName: spec.get('priorityClassName').text(),
    neverRestarts: spec.get('restartPolicy').string() === 'Never',
    windows: spec.at(['os', 'name']).string() === 'windows',
    hasDeadline: spec.get('activeDeadlineSeconds').present,
    crossNamespaceAffinity: hasCrossNamespaceAffinity(scheduling.get('affinity')),
    constraints: readConstraints(scheduling),
  };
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
    resizePolicy: field
      .get('resizePolicy')
      .items()
      .map((rule) => ({
        origin: rule.origin,
        resource: rule.get('resourceName').text(),
        restartPolicy: rule.get('restartPolicy').text(),
      })),
  };
}
