import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { inScratch, write } from '../scratch.mjs';

/** 39 lines and 1 kB. Every tenth has a unit slip, and every one a sidecar without a memory limit. */
export function deployment(index, namespace = 'shop') {
  return `apiVersion: apps/v1
kind: Deployment
metadata:
  name: service-${index}
  namespace: ${namespace}
  labels:
    app.kubernetes.io/name: service-${index}
    app.kubernetes.io/part-of: benchmark-storefront
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: service-${index}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: service-${index}
    spec:
      containers:
        - name: app
          image: registry.example/storefront/service-${index}:1.2.3
          ports:
            - containerPort: 8080
          env:
            - name: UPSTREAM_ADDRESS
              value: http://service-${index + 1}.${namespace}.svc.cluster.local:8080
          resources:
            requests:
              cpu: 250m
              memory: ${index % 10 === 0 ? '128m' : '128Mi'}
            limits:
              memory: 256Mi
        - name: proxy
          image: registry.example/storefront/network-proxy:4.5.6
          resources:
            requests:
              cpu: 50m
              memory: 32Mi
`;
}

export const CPU_LINE = 28;
export const LINES_EACH = 39;

export function deployments(count) {
  return Array.from({ length: count }, (_, index) => deployment(index)).join('---\n');
}

function policy(namespace) {
  return `apiVersion: v1
kind: ResourceQuota
metadata: { name: team, namespace: ${namespace} }
spec:
  hard: { requests.cpu: 100k, requests.memory: 100Ti, limits.memory: 100Ti, pods: 100k }
---
apiVersion: v1
kind: LimitRange
metadata: { name: defaults, namespace: ${namespace} }
spec:
  limits:
    - type: Container
      default: { memory: 256Mi }
      max: { memory: 4Gi }
`;
}

/** One Deployment a file, and a quota and a LimitRange for each namespace. */
function writeRepository(folder, files, perNamespace) {
  for (let index = 0; index < files; index++) {
    const namespace = `team-${Math.floor(index / perNamespace)}`;
    if (index % perNamespace === 0) write(join(folder, namespace, 'policy.yaml'), policy(namespace));
    write(
      join(folder, namespace, `group-${Math.floor(index / 20)}`, `service-${index}.yaml`),
      deployment(index, namespace),
    );
  }
  return folder;
}

/** Written once, since several measures read it. */
export function repository(files, perNamespace) {
  const folder = inScratch(`files-${files}-${perNamespace}`);
  return existsSync(folder) ? folder : writeRepository(folder, files, perNamespace);
}
