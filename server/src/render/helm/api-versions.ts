// By itself, `helm template` tells a chart of API groups and versions, but not of their kinds, as a cluster does.
import { isBefore } from '../../kubernetes/version';

/** What a cluster of the tested version serves by default. */
const KINDS = {
  v1: 'ConfigMap Endpoints LimitRange Namespace Node PersistentVolume PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount',
  'admissionregistration.k8s.io/v1':
    'MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration',
  'apiextensions.k8s.io/v1': 'CustomResourceDefinition',
  'apiregistration.k8s.io/v1': 'APIService',
  'apps/v1': 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet',
  'autoscaling/v1': 'HorizontalPodAutoscaler',
  'autoscaling/v2': 'HorizontalPodAutoscaler',
  'batch/v1': 'CronJob Job',
  'certificates.k8s.io/v1': 'CertificateSigningRequest',
  'coordination.k8s.io/v1': 'Lease',
  'discovery.k8s.io/v1': 'EndpointSlice',
  'flowcontrol.apiserver.k8s.io/v1': 'FlowSchema PriorityLevelConfiguration',
  'networking.k8s.io/v1': 'IPAddress Ingress IngressClass NetworkPolicy ServiceCIDR',
  'node.k8s.io/v1': 'RuntimeClass',
  'policy/v1': 'PodDisruptionBudget',
  'rbac.authorization.k8s.io/v1': 'ClusterRole ClusterRoleBinding Role RoleBinding',
  'resource.k8s.io/v1': 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice',
  'scheduling.k8s.io/v1': 'PriorityClass',
  'storage.k8s.io/v1': 'CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass',
};

/** The newer among them, each with the first version that serves it. */
const SERVED_SINCE: readonly [api: RegExp, version: string][] = [
  [/^resource\.k8s\.io|VolumeAttributesClass/, '1.34'],
  [/IPAddress|ServiceCIDR/, '1.33'],
  [/ValidatingAdmissionPolicy/, '1.30'],
  [/^flowcontrol/, '1.29'],
];

const BUILT_IN_APIS = Object.entries(KINDS).flatMap(([version, kinds]) => [
  version,
  ...kinds.split(' ').map((kind) => `${version}/${kind}`),
]);

export function builtInApisOf(version: string): string[] {
  const unserved = SERVED_SINCE.filter(([, since]) => isBefore(version, since));
  return BUILT_IN_APIS.filter((name) => !unserved.some(([api]) => api.test(name)));
}
