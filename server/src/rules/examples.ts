// Builds the manifests in the rules' examples. The arguments are lines of YAML.

function indent(lines: readonly string[], columns: number): string {
  return lines.map((line) => `${' '.repeat(columns)}${line}\n`).join('');
}

export function objectWith(apiVersion: string, kind: string, name: string, ...lines: string[]): string {
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: ${name} }\n${indent(lines, 0)}`;
}

function buildPodSpec(container: readonly string[], spec: readonly string[], columns: number): string {
  const lines = [...spec, 'containers:', '  - name: app', '    image: nginx'];
  return indent(lines, columns) + indent(container, columns + 4);
}

export function resources(...lines: string[]): string[] {
  return ['resources:', ...lines.map((line) => `  ${line}`)];
}

export function pod(container: readonly string[], spec: readonly string[] = []): string {
  return objectWith('v1', 'Pod', 'web', 'spec:') + buildPodSpec(container, spec, 2);
}

export function podWith(...lines: string[]): string {
  return pod(resources(...lines));
}

export function deploymentWith(replicas: number | string, requests: string, name = 'web'): string {
  const labels = `{ app: ${name} }`;
  const spec = [`replicas: ${replicas}`, `selector: { matchLabels: ${labels} }`, 'template:'];
  const head = indent([...spec, `  metadata: { labels: ${labels} }`, '  spec:'], 2);
  return (
    objectWith('apps/v1', 'Deployment', name, 'spec:') + head + buildPodSpec(resources(`requests: ${requests}`), [], 6)
  );
}

export function quotaWith(hard: string): string {
  return objectWith('v1', 'ResourceQuota', 'team', 'spec:', `  hard: ${hard}`);
}

export function rangeWith(name: string, ...bounds: string[]): string {
  return objectWith('v1', 'LimitRange', name, 'spec:', '  limits:', '    - type: Container') + indent(bounds, 6);
}

export function nodeWith(allocatable: string): string {
  return objectWith('v1', 'Node', 'worker', 'status:', `  allocatable: ${allocatable}`);
}

export function autoscalerWith(maxReplicas: number | string): string {
  const target = '  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }';
  const spec = ['spec:', target, `  maxReplicas: ${maxReplicas}`];
  return objectWith('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', ...spec);
}

export function verticalAutoscalerWith(...lines: string[]): string {
  const spec = ['targetRef: { apiVersion: apps/v1, kind: Deployment, name: web }', ...lines];
  return objectWith('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', 'web', 'spec:') + indent(spec, 2);
}

/** Returns an example from documents in which `«bad→good»` marks the fix. An emptied line is dropped. */
export function toExample(...documents: string[]): { bad: string; good: string } {
  const choose = (side: string): string =>
    documents
      .join('---\n')
      .replace(/«(.*?)→(.*?)»/g, side)
      .replace(/^ +\n/gm, '');
  return { bad: choose('$1'), good: choose('$2') };
}
