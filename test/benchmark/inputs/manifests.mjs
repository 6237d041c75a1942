import { stringify } from 'yaml';

export const numbered = (count, make) => Array.from({ length: count }, (_, index) => make(index));

export const yamlOf = (...objects) =>
  objects.map((object) => stringify(object, { aliasDuplicateObjects: false })).join('---\n');

/** Further keys go into the pod's spec. */
export function workload({ kind = 'Deployment', name, namespace, replicas, cpu, memory = '128Mi', ...podSpec }) {
  const labels = { 'app.kubernetes.io/name': name };
  const resources = { requests: { cpu, memory }, limits: { memory } };
  const containers = [{ name: 'app', image: `registry.example/${name}:1.2.3`, resources }];
  return {
    apiVersion: 'apps/v1',
    kind,
    metadata: { name, namespace, labels },
    spec: {
      replicas,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { ...podSpec, containers } },
    },
  };
}

export function quota(namespace, hard) {
  return { apiVersion: 'v1', kind: 'ResourceQuota', metadata: { name: 'team', namespace }, spec: { hard } };
}

/** Requests that differ from one index to the next, as those of real services do. */
export const requestsOf = (index) => ({
  cpu: `${50 + ((index * 37) % 701)}m`,
  memory: `${64 + ((index * 53) % 907)}Mi`,
});
