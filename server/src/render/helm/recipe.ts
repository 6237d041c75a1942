import { uniqueBy } from '../../base/collections';
import { folderOf, nameOf, relativeTo, resolveFrom } from '../../base/paths';
import { isBefore, TESTED_VERSION } from '../../kubernetes/version';
import { toYaml } from '../../syntax/edit/emit';
import { broken, unfetched, type Gap } from '../gap';
import { STAGE, STAGED_FOLDER, staged, type Recipe, type RenderDestination, type StagedFile, type Step } from '../job';
import { buildCommands } from '../kustomize/build';
import type { FileView, Renderable } from '../renderer';
import { DEFAULTS_FILE, type ChartPart } from './chart';
import { withMarkers } from './mark';
import type { Release } from './release';

/** A schema may refer to others on the network, and says nothing of what is rendered. Helm has the flag since 3.16. */
const SKIP_SCHEMA = '--skip-schema-validation';

export function inlineFileName(position: number): string {
  return `/.values/inline-${position + 1}.yaml`;
}

export function helmRecipe(
  renderable: Renderable<Release>,
  files: FileView,
  { namespace, kubernetesVersion = TESTED_VERSION }: RenderDestination,
  isMarked: boolean,
): Recipe {
  const { folder, settings } = renderable;
  const gaps = settings.parts.flatMap((part) => gapIn(part, settings, files) ?? []);
  if (gaps.length > 0) return { steps: [], stage: [], gaps: uniqueBy(gaps, ({ reason }) => reason) };
  const marked = isMarked ? withMarkers(settings, files) : undefined;
  const release = marked?.release ?? settings;

  const stage = stagedChart(renderable, files);
  const chart = stage.length > 0 ? STAGED_FOLDER : folder;
  const readable = (file: string): string => {
    if (!files.needsStage(file)) return file;
    stage.push({ path: staged(file), from: file });
    return staged(file);
  };
  const valuesFiles = release.values.flatMap((source, index) => {
    if ('file' in source) return source.isOptional && !files.exists(source.file) ? [] : [readable(source.file)];
    const path = STAGE + inlineFileName(index);
    stage.push({ path, text: source.text });
    return [path];
  });
  const mayHaveSchema = renderable.sources.folders.some((one) =>
    files.filesIn(one).some((path) => /\/values\.schema\.json$|\.tgz$/.test(path)),
  );
  const args = [
    'template',
    chart,
    '--skip-tests',
    `--kube-version=${release.kubeVersion ?? kubernetesVersion}`,
    // Without it, Helm would take that of the user's current context.
    `--namespace=${release.namespace ?? namespace ?? 'default'}`,
    ...(release.name === undefined ? [] : [`--name-template=${release.name.replace(/[{}]/g, '')}`]),
    ...(mayHaveSchema ? [SKIP_SCHEMA] : []),
    // Helm reads this flag as CSV.
    ...valuesFiles.map((path) => `--values=${/[,"]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path}`),
    ...release.parameters.map(
      ({ flag, name, value }) => `--${flag}=${name}=${flag === 'set-file' ? readable(value) : value}`,
    ),
    `--api-versions=${[...builtInApisOf(kubernetesVersion), ...(release.apiVersions ?? [])].join()}`,
  ];
  let steps: Step[] = [{ commands: [{ program: 'helm', args }] }];
  for (const [index, { fields }] of (release.postRenderers ?? []).entries()) {
    const own = `${STAGE}/.post-renderer-${index + 1}`;
    stage.push({ path: `${own}/kustomization.yaml`, text: toYaml({ resources: ['release.yaml'], ...fields }) });
    steps = [...steps.map((step) => ({ into: `${own}/release.yaml`, ...step })), { commands: buildCommands(own, []) }];
  }
  return { steps, stage, gaps, markers: marked?.markers, takesSecrets: release.takesSecrets };
}

/** The values files of other environments are in the chart's folder too. */
export function matchOtherValuesFiles({ folder, sources }: Renderable<Release>): (path: string) => boolean {
  return (path) =>
    folderOf(path) === folder && /^values[-._].+\.ya?ml$/.test(nameOf(path)) && !sources.files.includes(path);
}

/** Empty where Helm can read the chart in place. */
function stagedChart(renderable: Renderable<Release>, files: FileView): StagedFile[] {
  const { folder, settings } = renderable;
  // A package of a file:// dependency is only an older copy of it.
  const mounted = uniqueBy(
    settings.parts.filter(
      (part) => part.isMounted && part.isInView && !(part.remote && packagesOf(part, settings, files).length > 0),
    ),
    ({ within }) => within,
  );
  const outdated = new Set(mounted.flatMap((part) => packagesOf(part, settings, files)));
  const copies = [{ folder, within: '.' }, ...mounted].flatMap(({ folder: from = '', within }) =>
    files
      .filesIn(from)
      .filter((path) => !outdated.has(path))
      .map((path) => ({ path: resolveFrom(STAGED_FOLDER, `${within}/${relativeTo(from, path)}`), from: path })),
  );
  if (settings.dropsDefaults) return [...copies, { path: `${STAGED_FOLDER}/${DEFAULTS_FILE}`, text: '' }];
  return mounted.length > 0 || copies.some(({ from }) => files.needsStage(from)) ? copies : [];
}

/** What `helm dependency build` has left for a dependency. */
function packagesOf({ name, keys }: ChartPart, { parts }: Release, files: FileView): string[] {
  const parent = parts.find((part) => part.keys.join('\0') === keys.slice(0, -1).join('\0'))?.folder;
  const start = `${parent ?? ''}/charts/${name}-`;
  return files
    .filesIn(`${parent ?? ''}/charts`)
    .filter((path) => path.startsWith(start) && /^v?\d.*\.tgz$/.test(path.slice(start.length)));
}

function gapIn(part: ChartPart, release: Release, files: FileView): Gap | undefined {
  if (part.isInView || part.folder === undefined || packagesOf(part, release, files).length > 0) return undefined;
  return part.remote ? unfetched(part.remote) : broken(`the folder of its dependency ${part.name} holds no chart`);
}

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

function builtInApisOf(version: string): string[] {
  const unserved = SERVED_SINCE.filter(([, since]) => isBefore(version, since));
  return BUILT_IN_APIS.filter((name) => !unserved.some(([api]) => api.test(name)));
}
