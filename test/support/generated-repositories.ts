// Small repositories for Argo CD, Flux and Kustomize, in which folder names say nothing about where a file is deployed.
import fc from 'fast-check';
import { chartFile, inFolder } from './deployers';
import { CHART, gitConfig, REPO, withSpec } from './gitops';
import { deployment, quota } from './manifests';
import { usageFile } from './usage';

export const ENVIRONMENTS = ['dev', 'prod'];

const sizes = fc.record({ replicas: fc.constantFrom(1, 2, 6), cpu: fc.constantFrom('500m', '1') });
const environment = fc.record({
  /** The folder of the file that sizes the environment's workload. It may be named after the other environment. */
  sizedIn: fc.constantFrom(...ENVIRONMENTS),
  /** Whether its deployers are written in files, or appear only in the output of a render. */
  rendersWorkload: fc.boolean(),
  rendersQuota: fc.boolean(),
  quotaCpu: fc.constantFrom(2, 100),
});

/** Only dev is measured, and it uses far less than it requests. */
export const repositoryChoices = fc.record({
  sizes: fc.record({ dev: sizes, prod: sizes }),
  environments: fc.record({ dev: environment, prod: environment }),
});

const large = { replicas: 6, cpu: '1' };
const createExample = (prodSizedIn) => ({
  sizes: { dev: large, prod: large },
  environments: {
    dev: { sizedIn: 'dev', rendersWorkload: false, rendersQuota: true, quotaCpu: 2 },
    prod: { sizedIn: prodSizedIn, rendersWorkload: true, rendersQuota: false, quotaCpu: 100 },
  },
});
/** Dev exceeds its quota, and prod either shares dev's file or has its own. */
export const EXAMPLES = ENVIRONMENTS.map(createExample);

const sizesPath = (folder) => `${folder}/sizes.yaml`;
const quotaPath = (name) => `policy/${name}/quota.yaml`;
const limits = 'limits: { memory: 256Mi }';
const valuesText = ({ replicas, cpu }) => `replicas: ${replicas}\nresources:\n  requests:\n    cpu: ${cpu}\n`;
const patchText = ({ replicas, cpu }) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  namespace: shop
spec:
  replicas: ${replicas}
  template:
    spec:
      containers:
        - name: app
          resources:
            requests:
              cpu: ${cpu}
`;
const BASE = inFolder('base', {
  'kustomization.yaml': 'resources: [web.yaml]\n',
  'web.yaml': deployment(1, `requests: { cpu: 100m, memory: 128Mi }, ${limits}`, {
    name: 'web@shop',
    spec: 'strategy: { type: Recreate }',
  }),
});

/** Assembled by a template, so that no search of the chart's text finds a deployer or a quota. */
const disguised = (text) => text.replace(/^(apiVersion|kind): (.{3})(.*)$/gm, '$1: {{ print "$2" "$3" }}');
const chartOf = (folder, text) =>
  inFolder(folder, { 'Chart.yaml': chartFile('made'), 'templates/all.yaml': disguised(text) });

const application = (name, cluster, source) =>
  withSpec('argoproj.io/v1alpha1', 'Application', `${name}-${cluster}@argocd`, [
    `destination: { name: ${cluster}, namespace: shop }`,
    `source: { repoURL: '${REPO}', ${source} }`,
  ]);
const fluxKustomization = (name, path) =>
  withSpec('kustomize.toolkit.fluxcd.io/v1', 'Kustomization', `${name}@flux-system`, [
    `path: ./${path}`,
    'sourceRef: { kind: GitRepository, name: flux-system }',
  ]);

function argoFiles(name, { sizedIn, rendersWorkload, rendersQuota }) {
  const deploy = (part, source, isRendered) => {
    const deployer = application(part, name, source);
    const root = `roots/${part}-${ENVIRONMENTS.indexOf(name)}`;
    const file = `apps/${part}-${name}.yaml`;
    return isRendered
      ? { ...chartOf(root, deployer), [file]: application(`${part}-${name}-root`, 'hub', `path: ${root}`) }
      : { [file]: deployer };
  };
  return {
    ...CHART,
    ...deploy(
      'web',
      `path: chart, helm: { releaseName: web, valueFiles: [../${sizesPath(sizedIn)}] }`,
      rendersWorkload,
    ),
    ...deploy('policy', `path: policy/${name}`, rendersQuota),
  };
}

function fluxFiles(name, { sizedIn, rendersWorkload, rendersQuota }) {
  const release = withSpec('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'web@shop', [
    'releaseName: web',
    `chart: { spec: { chart: ./chart, valuesFiles: [chart/values.yaml, ${sizesPath(sizedIn)}], sourceRef: { kind: GitRepository, name: flux-system } } }`,
  ]);
  const deploy = (part, deployer, isRendered) => {
    const folder = `layers/${part}-${ENVIRONMENTS.indexOf(name)}`;
    const layer = inFolder(folder, { 'kustomization.yaml': 'resources: [own.yaml]\n', 'own.yaml': deployer });
    const file = `clusters/${name}/${part}.yaml`;
    return isRendered ? { ...layer, [file]: fluxKustomization(`${part}-layer`, folder) } : { [file]: deployer };
  };
  return {
    ...CHART,
    ...deploy('web', release, rendersWorkload),
    ...deploy('policy', fluxKustomization('policy', `policy/${name}`), rendersQuota),
  };
}

function kustomizeFiles(name, { sizedIn }) {
  const component = 'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{ path: sizes.yaml }]\n';
  return {
    ...BASE,
    [`${sizedIn}/kustomization.yaml`]: component,
    [`policy/${name}/kustomization.yaml`]: 'resources: [quota.yaml]\n',
    [`overlays/${name}/kustomization.yaml`]: `resources: [../../base, ../../policy/${name}]\ncomponents: [../../${sizedIn}]\n`,
  };
}

const TOOLS = {
  'Argo CD': { filesFor: argoFiles, sizesText: valuesText, target: (name) => `name: ${name}` },
  Flux: { filesFor: fluxFiles, sizesText: valuesText, target: (name) => `name: ${name}` },
  Kustomize: {
    filesFor: kustomizeFiles,
    sizesText: patchText,
    target: (name) => `name: ${name}, paths: [overlays/${name}]`,
  },
};
export const TOOL_NAMES = Object.keys(TOOLS);

/** The files, those among them that hold sizes, the folders to name for a fix, and an edit that changes the replicas in one of them. */
export function generateRepository(tool, { sizes, environments }) {
  const { filesFor, sizesText, target } = TOOLS[tool];
  const folders = [...new Set(ENVIRONMENTS.map((name) => environments[name].sizedIn))];
  const figures = 'hours: 168, pods: 4, samples: 4320, cpu: { typical: 50m, p95: 100m, peak: 120m }';
  const files = Object.assign(
    {
      '.git/config': gitConfig(REPO),
      '.kube-headroom.yaml': `targets: [{ ${target('dev')}, context: dev }, { ${target('prod')}, context: prod }]\n`,
      '.kube-headroom/usage/dev.yaml': usageFile({ 'Deployment/web/app': figures }, { context: 'dev' }),
    },
    ...folders.map((folder) => ({ [sizesPath(folder)]: sizesText(sizes[folder]) })),
    ...ENVIRONMENTS.map((name) => ({
      [quotaPath(name)]: quota(`requests.cpu: ${environments[name].quotaCpu}`, { name: 'team@shop' }),
      ...filesFor(name, environments[name]),
    })),
  );
  const [edited] = folders;
  return {
    files,
    sizedFiles: [...folders.map(sizesPath), ...ENVIRONMENTS.map(quotaPath)],
    // A fix for one overlay goes into that overlay, and not into a component.
    foldersToFix: [edited, ...(tool === 'Kustomize' ? ['overlays/dev'] : [])],
    edit: { [sizesPath(edited)]: sizesText({ ...sizes[edited], replicas: 9 }) },
  };
}
