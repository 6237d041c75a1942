import { uniqueBy } from '../../base/collections';
import { getBaseName, getFolder, getRoot, relativeTo, resolveFrom } from '../../base/paths';
import { isBefore, TESTED_VERSION } from '../../kubernetes/version';
import { toYaml } from '../../syntax/plain-data';
import { failedGap, unfetchedGap, type Gap } from '../gap';
import {
  SKIP_SCHEMA_FLAG,
  STAGE,
  STAGED_FOLDER,
  toStagedPath,
  type Recipe,
  type RenderRequest,
  type StagedFile,
} from '../job';
import { buildCommands } from '../kustomize/build';
import type { ChartPart } from '../release-values';
import type { FileView, Renderable } from '../renderer';
import { DEFAULTS_FILE, type Release } from './release';
import { markRelease } from './values';

const NEEDS_NEWER_HELM =
  'rendering a chart without checking its values.schema.json requires Helm 3.16 or later. Upgrade the helm on PATH';

export function nameInlineFile(position: number): string {
  return `/.values/inline-${position + 1}.yaml`;
}

/** Returns the path of a values file's copy. The path has no comma, at which Helm would split it. */
export function toStagedValuesPath(file: string): string {
  return toStagedPath(file).replaceAll(',', ';');
}

export function createHelmRecipe(renderable: Renderable<Release>, files: FileView, request: RenderRequest): Recipe {
  const { namespace, kubernetesVersion = TESTED_VERSION, isMarked } = request;
  const { folder, settings } = renderable;
  const gaps = settings.parts.flatMap((part) => findMissingDependency(part, settings, files) ?? []);
  if (gaps.length > 0) return { steps: [], stage: [], gaps: uniqueBy(gaps, ({ reason }) => reason) };
  const marked = isMarked ? markRelease(settings, files) : undefined;
  const release = marked?.release ?? settings;

  const stage = stageChart(renderable, files);
  const chart = stage.length > 0 ? STAGED_FOLDER : folder;
  const stageIfNeeded = (file: string): string => {
    // A comma needs quotes, which a batch shim on Windows cannot be given.
    if (!files.needsStaging(file) && !(getRoot(file) && file.includes(','))) return file;
    stage.push({ path: toStagedValuesPath(file), from: file });
    return toStagedValuesPath(file);
  };
  const valuesFiles = release.values.flatMap((source, index) => {
    if ('file' in source) return source.isOptional && !files.exists(source.file) ? [] : [stageIfNeeded(source.file)];
    const path = STAGE + nameInlineFile(index);
    stage.push({ path, text: source.text });
    return [path];
  });
  const mayHaveSchema = renderable.sources.folders.some((chartFolder) =>
    files.listFiles(chartFolder).some((path) => /\/values\.schema\.json$|\.tgz$/.test(path)),
  );
  // A schema could reject the markers, and has no effect on the output.
  const checksSchema = mayHaveSchema && !isMarked && release.skipsSchema !== true;
  const args = [
    'template',
    chart,
    '--skip-tests',
    `--kube-version=${release.kubeVersion ?? kubernetesVersion}`,
    // Without this flag, Helm would use the namespace of the user's current context.
    `--namespace=${release.namespace ?? namespace ?? 'default'}`,
    ...(release.name === undefined ? [] : [`--name-template=${release.name.replace(/[{}]/g, '')}`]),
    ...(mayHaveSchema && !checksSchema ? [SKIP_SCHEMA_FLAG] : []),
    // Helm reads this flag as CSV.
    ...valuesFiles.map((path) => `--values=${/[,"]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path}`),
    ...release.parameters.map(
      ({ flag, name, value }) => `--${flag}=${name}=${flag === 'set-file' ? stageIfNeeded(value) : value}`,
    ),
    `--api-versions=${[...listBuiltInApis(kubernetesVersion), ...(release.apiVersions ?? [])].join()}`,
  ];
  let steps: Recipe['steps'] = [{ commands: [{ program: 'helm', args, whenTooOld: NEEDS_NEWER_HELM }] }];
  for (const [index, { fields }] of (release.postRenderers ?? []).entries()) {
    const workDir = `${STAGE}/.post-renderer-${index + 1}`;
    stage.push({ path: `${workDir}/kustomization.yaml`, text: toYaml({ resources: ['release.yaml'], ...fields }) });
    steps = [
      ...steps.map((step) => ({ into: `${workDir}/release.yaml`, ...step })),
      { commands: buildCommands(workDir, []) },
    ];
  }
  return { steps, stage, gaps, checksSchema, markers: marked?.markers, takesSecrets: release.takesSecrets };
}

/** Matches the values files of other environments, which are in the chart's folder too. */
export function matchOtherValuesFiles({ folder, sources }: Renderable<Release>): (path: string) => boolean {
  return (path) =>
    getFolder(path) === folder && /^values[-._].+\.ya?ml$/.test(getBaseName(path)) && !sources.files.includes(path);
}

/** Lists the copies that assemble a chart and its dependencies. The list is empty if Helm can read them in place. */
function stageChart(renderable: Renderable<Release>, files: FileView): StagedFile[] {
  const { folder, settings } = renderable;
  // A package of a file:// dependency is only an older copy of it.
  const external = uniqueBy(
    settings.parts.filter(
      (part) => part.isExternal && part.isPresent && !(part.remote && listPackages(part, settings, files).length > 0),
    ),
    ({ expectedPath }) => expectedPath,
  );
  const outdated = new Set(external.flatMap((part) => listPackages(part, settings, files)));
  const copies = [{ folder, expectedPath: '.' }, ...external].flatMap(({ folder: from = '', expectedPath }) =>
    files
      .listFiles(from)
      .filter((path) => !outdated.has(path))
      .map((path) => ({ path: resolveFrom(STAGED_FOLDER, `${expectedPath}/${relativeTo(from, path)}`), from: path })),
  );
  if (settings.dropsDefaults) return [...copies, { path: `${STAGED_FOLDER}/${DEFAULTS_FILE}`, text: '' }];
  return external.length > 0 || copies.some(({ from }) => files.needsStaging(from)) ? copies : [];
}

/** Lists the packages that `helm dependency build` has left for a dependency. */
function listPackages({ name, keys }: ChartPart, { parts }: Release, files: FileView): string[] {
  const parent = parts.find((part) => part.keys.join('\0') === keys.slice(0, -1).join('\0'))?.folder;
  const start = `${parent ?? ''}/charts/${name}-`;
  return files
    .listFiles(`${parent ?? ''}/charts`)
    .filter((path) => path.startsWith(start) && /^v?\d.*\.tgz$/.test(path.slice(start.length)));
}

function findMissingDependency(part: ChartPart, release: Release, files: FileView): Gap | undefined {
  if (part.isPresent || part.folder === undefined || listPackages(part, release, files).length > 0) return undefined;
  return part.remote
    ? unfetchedGap(part.remote)
    : failedGap(`the folder of its dependency ${part.name} contains no chart`);
}

/** The kinds that the tested Kubernetes version serves. Unlike a cluster, `helm template` reports only API groups. */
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

/** The newer APIs in `KINDS`, each with the first Kubernetes version that serves it. */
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

function listBuiltInApis(version: string): string[] {
  const unserved = SERVED_SINCE.filter(([, since]) => isBefore(version, since));
  return BUILT_IN_APIS.filter((name) => !unserved.some(([api]) => api.test(name)));
}
