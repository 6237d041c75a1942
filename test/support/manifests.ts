// One-line builders, so that a test shows only what it is about. Arguments are flow YAML.

const extra = (text) => (text ? `, ${text}` : '');

export const documents = (...texts) => texts.join('---\n');

export function object(apiVersion, kind, name, body) {
  const [bare, namespace] = name.split('@');
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: ${bare}${namespace ? `, namespace: ${namespace}` : ''} }\n${body}\n`;
}

export const container = (resources, name = 'app') => `{ name: ${name}, resources: { ${resources} } }`;

export function pod(resources, { name = 'web', spec = '', app = 'app' } = {}) {
  return object('v1', 'Pod', name, `spec: { containers: [${container(resources, app)}]${extra(spec)} }`);
}

export function workload(
  kind,
  resources,
  { name = 'web', spec = '', podSpec = '', app = 'app', apiVersion = 'apps/v1' } = {},
) {
  return object(
    apiVersion,
    kind,
    name,
    `spec: { template: { spec: { containers: [${container(resources, app)}]${extra(podSpec)} } }${extra(spec)} }`,
  );
}

export const RECREATE = { spec: 'strategy: { type: Recreate }' };

export function deployment(replicas, resources, options = {}) {
  return workload('Deployment', resources, { ...options, spec: `replicas: ${replicas}${extra(options.spec)}` });
}

export const job = (resources, options = {}) => workload('Job', resources, { apiVersion: 'batch/v1', ...options });
export const quota = (hard, { name = 'team', spec = '' } = {}) =>
  object('v1', 'ResourceQuota', name, `spec: { hard: { ${hard} }${extra(spec)} }`);
export const range = (bounds, { name = 'bounds', type = 'Container' } = {}) =>
  object('v1', 'LimitRange', name, `spec: { limits: [{ type: ${type}, ${bounds} }] }`);
export const claim = (storage, name = 'data') =>
  object('v1', 'PersistentVolumeClaim', name, `spec: { resources: { requests: { storage: ${storage} } } }`);
export const node = (allocatable, { name = 'worker', spec = '' } = {}) =>
  object('v1', 'Node', name, `spec: { ${spec} }\nstatus: { allocatable: { ${allocatable} } }`);

export function autoscaler(spec, target = 'web') {
  return object(
    'autoscaling/v2',
    'HorizontalPodAutoscaler',
    'web',
    `spec: { scaleTargetRef: { kind: Deployment, name: ${target} }, ${spec} }`,
  );
}

/** A Pod in block style, with the given lines inside its container. */
export function blockPod(...lines) {
  const head = 'apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\nspec:\n  containers:\n    - name: app\n';
  return head + lines.map((line) => `      ${line}\n`).join('');
}
