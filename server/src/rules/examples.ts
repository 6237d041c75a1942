// The few lines that every rule's example would otherwise repeat. Arguments are lines of YAML.

function indented(lines: readonly string[], columns: number): string {
  return lines.map((line) => `${' '.repeat(columns)}${line}\n`).join('');
}

export function objectWith(apiVersion: string, kind: string, name: string, ...lines: string[]): string {
  return `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: { name: ${name} }\n${indented(lines, 0)}`;
}

function podSpec(container: readonly string[], spec: readonly string[], columns: number): string {
  const lines = [...spec, 'containers:', '  - name: app', '    image: nginx'];
  return indented(lines, columns) + indented(container, columns + 4);
}

export function resources(...lines: string[]): string[] {
  return ['resources:', ...lines.map((line) => `  ${line}`)];
}

export function pod(container: readonly string[], spec: readonly string[] = []): string {
  return objectWith('v1', 'Pod', 'web', 'spec:') + podSpec(container, spec, 2);
}

export function podWith(...lines: string[]): string {
  return pod(resources(...lines));
}

export function deploymentWith(replicas: number, requests: string, name = 'web'): string {
  const labels = `{ app: ${name} }`;
  const spec = [`replicas: ${replicas}`, `selector: { matchLabels: ${labels} }`, 'template:'];
  const head = indented([...spec, `  metadata: { labels: ${labels} }`, '  spec:'], 2);
  return objectWith('apps/v1', 'Deployment', name, 'spec:') + head + podSpec(resources(`requests: ${requests}`), [], 6);
}

export function quotaWith(hard: string): string {
  return objectWith('v1', 'ResourceQuota', 'team', 'spec:', `  hard: ${hard}`);
}

export function rangeWith(name: string, ...bounds: string[]): string {
  return objectWith('v1', 'LimitRange', name, 'spec:', '  limits:', '    - type: Container') + indented(bounds, 6);
}

export function nodeWith(allocatable: string): string {
  return objectWith('v1', 'Node', 'worker', 'status:', `  allocatable: ${allocatable}`);
}

export function autoscalerWith(maxReplicas: number): string {
  const target = '  scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }';
  const spec = ['spec:', target, `  maxReplicas: ${maxReplicas}`];
  return objectWith('autoscaling/v2', 'HorizontalPodAutoscaler', 'web', ...spec);
}

export function verticalAutoscalerWith(...lines: string[]): string {
  const spec = ['targetRef: { apiVersion: apps/v1, kind: Deployment, name: web }', ...lines];
  return objectWith('autoscaling.k8s.io/v1', 'VerticalPodAutoscaler', 'web', 'spec:') + indented(spec, 2);
}

/** An example whose good form differs from the bad one in a single place. */
export function mended(documents: string | readonly string[], from: string, to: string): { bad: string; good: string } {
  const bad = typeof documents === 'string' ? documents : documents.join('---\n');
  return { bad, good: bad.replace(from, to) };
}
