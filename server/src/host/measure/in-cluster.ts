import { Data } from '../../render/data';
import type { Kubectl } from '../cluster/kubectl';
import { StoreError, type Transport } from './store';

/** The labels that common Helm charts give a Prometheus Service, the most likely first. */
const KNOWN_SERVICES: readonly Readonly<Record<string, string>>[] = [
  { app: 'kube-prometheus-stack-prometheus' },
  { app: 'prometheus', component: 'server' },
  { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/component': 'server' },
  { 'app.kubernetes.io/name': 'prometheus', 'app.kubernetes.io/component': 'prometheus' },
  ...['prometheus-server', 'prometheus-operator-prometheus', 'rancher-monitoring-prometheus'].map((app) => ({ app })),
  ...['prometheus-prometheus', 'stack-prometheus'].map((app) => ({ app })),
  { 'operated-prometheus': 'true' },
  { 'app.kubernetes.io/name': 'thanos-query' },
  { 'app.kubernetes.io/name': 'thanos', 'app.kubernetes.io/component': 'query' },
  { 'app.kubernetes.io/name': 'vmsingle' },
  { 'app.kubernetes.io/name': 'victoria-metrics-single' },
];

/** The query is an argument of kubectl, and Windows limits a whole command line to 32,767 characters. */
const LONGEST_PATH = 30_000;

/** kubectl does not print the status or the body of a failed response, so the status is inferred from its message. */
const STATUSES: readonly (readonly [RegExp, number])[] = [
  [/\(Forbidden\)|\(Unauthorized\)|must be logged in/, 403],
  [/request is invalid|\(Invalid\)|\(RequestEntityTooLarge\)|status code (?:414|431)/, 422],
  [/\(Timeout\)|\(ServiceUnavailable\): the server is currently unable/, 504],
];

/** Returns a transport for each Service that looks like Prometheus. These need only kubectl's login. */
export function findServiceTransports(services: readonly unknown[], kubectl: Kubectl, context: string): Transport[] {
  const candidates = services.map((service) => new Data(service));
  const found = KNOWN_SERVICES.flatMap((labels) =>
    candidates.filter((service) =>
      Object.entries(labels).every(([key, value]) => service.get('metadata', 'labels', key).value === value),
    ),
  );
  return [...new Set(found)].map((service) => createProxyTransport(kubectl, context, service));
}

function createProxyTransport(kubectl: Kubectl, context: string, service: Data): Transport {
  const [namespace = '', serviceName = ''] = ['namespace', 'name'].map((key) => service.get('metadata', key).string());
  const ports = service.get('spec', 'ports').items();
  const port =
    ports.find((candidate) => /^(?:http-)?web$|^http$/.test(candidate.get('name').string() ?? '')) ?? ports[0];
  const root = `/api/v1/namespaces/${namespace}/services/${serviceName}:${port?.get('port').string() ?? ''}/proxy`;
  const name = `Service ${serviceName} in namespace ${namespace}`;
  return {
    name,
    async send(path, parameters) {
      const fullPath = `${root}/${path}?${parameters.toString()}`;
      if (fullPath.length > LONGEST_PATH) throw new StoreError('size', `A query for ${name} is too long for kubectl.`);
      const answer = await kubectl.raw(context, fullPath);
      if ('body' in answer) return { status: 200, body: answer.body };
      const [, status] = STATUSES.find(([words]) => words.test(answer.refusal)) ?? [];
      if (status) return { status, body: answer.refusal };
      throw new StoreError('connection', `${name} could not be reached. ${answer.refusal}`);
    },
  };
}
