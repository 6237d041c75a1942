import type { ClaimSpec } from '../../kubernetes/objects/objects';
import type { Container, PodSpec } from '../../kubernetes/objects/pod';
import type { Field } from '../field';
import { expectMap, readAmount, readAmounts } from './amounts';
import { hasCrossNamespaceAffinity, readConstraints } from './constraints';
import { readSettings } from './launch';
import { readClaimSpec, readRequirements } from './requirements';

export function readPod(spec: Field): PodSpec {
  const init = spec.get('initContainers');
  const regular = spec.get('containers');
  const containers = [
    ...init
      .items()
      .filter(isContainer)
      .map((item) => readContainer(item, item.get('restartPolicy').string() === 'Always' ? 'sidecar' : 'init')),
    ...regular
      .items()
      .filter(isContainer)
      .map((item) => readContainer(item, 'regular')),
  ];
  const podLevel = readRequirements(spec);
  const podLevelClaims = spec.at(['resources', 'claims']);
  const resourceClaims = spec.get('resourceClaims');
  return {
    origin: spec.origin,
    containers,
    open: spec.open || [init, regular].some((list) => list.unknown || !list.items().every(isContainer)),
    resources: spec.get('resources').present || podLevel.open ? podLevel : undefined,
    podLevelClaims: podLevelClaims.present ? podLevelClaims.origin : undefined,
    overhead: readAmounts(spec.get('overhead'), 'overhead'),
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
    crossNamespaceAffinity: hasCrossNamespaceAffinity(spec.get('affinity')),
    constraints: readConstraints(spec),
  };
}

/** The claims that the pod's volumes make. Their size limits are noted on the way. */
export function readVolumes(spec: Field): ClaimSpec[] {
  return spec
    .get('volumes')
    .items()
    .flatMap((volume) => {
      const sizeLimit = volume.at(['emptyDir', 'sizeLimit']);
      if (sizeLimit.present) readAmount(sizeLimit, 'size-limit', 'ephemeral-storage');
      const template = volume.at(['ephemeral', 'volumeClaimTemplate']);
      return template.isMap ? [readClaimSpec(template, true)] : [];
    });
}

/** `- resources:` with a dash of its own is a slip of the container above, not another container. */
function isContainer(item: Field): boolean {
  return item.isMap && item.keys().join() !== 'resources';
}

function readContainer(field: Field, role: Container['role']): Container {
  const claims = field.at(['resources', 'claims']).items();
  // Read only to keep its place, beside which hints are shown.
  field.get('image');
  return {
    name: field.get('name').string() ?? 'unnamed',
    origin: field.origin,
    role,
    resources: readRequirements(field),
    settings: readSettings(field),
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
