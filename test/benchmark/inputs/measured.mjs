// Workloads whose measured use is far from their requests, in the layouts that right-sizing must scale to.

const SIZES = '{ requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 2Gi } }';

const namesOf = (workloads) => Array.from({ length: workloads }, (_, index) => `service-${index}`);

const deployment = (name, resources) => `apiVersion: apps/v1
kind: Deployment
metadata: { name: "${name}" }
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: app
          image: example.com/app:1
          resources: ${resources}
`;

/** `millicores` gives the CPU use of each workload by its position. */
export function usageOf(workloads, millicores = () => 100) {
  const containers = namesOf(workloads).map(
    (name, index) => `  Deployment/${name}/app:
    hours: 168
    pods: 4
    samples: 4320
    cpu: { typical: 50m, p95: ${millicores(index)}m, peak: ${millicores(index)}m }
    memory: { typical: 180Mi, peak: 200Mi, kills: 0 }
`,
  );
  const reading = `namespace: shop\nsource: prometheus\ndate: "${new Date().toISOString()}"\ncontainers:\n`;
  return {
    '.kube-headroom/usage/prod.yaml': `kube-headroom-usage: 1\ncontext: prod\n---\n${reading}${containers.join('')}`,
  };
}

/** A base with a file for each workload, and two overlays without patches. Prod is measured. */
export function measuredOverlay(workloads, resources = SIZES) {
  const names = namesOf(workloads);
  const overlay = 'namespace: shop\nresources:\n  - ../base\n';
  return {
    ...usageOf(workloads),
    '.kube-headroom.yaml': 'paths: [{ match: prod, context: prod }]\n',
    ...Object.fromEntries(names.map((name) => [`base/${name}.yaml`, deployment(name, resources)])),
    'base/kustomization.yaml': `resources:\n${names.map((name) => `  - ${name}.yaml\n`).join('')}`,
    'dev/kustomization.yaml': overlay,
    'prod/kustomization.yaml': overlay,
  };
}

/** A chart that makes a workload for each entry of one values file. */
export function measuredValues(workloads) {
  const services = namesOf(workloads).map((name) => `  ${name}:\n    resources: ${SIZES}\n`);
  const template = deployment('{{ $name }}', '{{ toJson $service.resources }}');
  return {
    ...usageOf(workloads),
    '.kube-headroom.yaml':
      'targets: [{ name: prod, chart: chart, values: [chart/values-prod.yaml], namespace: shop, context: prod }]\n',
    'chart/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
    'chart/values.yaml': 'services: {}\n',
    'chart/values-prod.yaml': `services:\n${services.join('')}`,
    'chart/templates/all.yaml': `{{- range $name, $service := .Values.services }}\n---\n${template}{{- end }}\n`,
  };
}
