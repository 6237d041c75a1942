import { quota, workload, yamlOf } from './manifests.mjs';

export const templatePath = (chart) => `charts/${chart}/templates/web.yaml`;
export const valuesPath = (chart) => `charts/${chart}/values.yaml`;

/** From 5 replicas on it overruns the chart's quota, which only a render can tell. */
export const template = (replicas) =>
  yamlOf(workload({ name: 'web', replicas, cpu: 'CPU' })).replace('CPU', '{{ .Values.cpu }}');

export function chart(name, { hangs }) {
  return {
    [`charts/${name}/Chart.yaml`]: yamlOf({ apiVersion: 'v2', name, version: '1.0.0' }),
    [valuesPath(name)]: yamlOf({ cpu: '500m', hangs }),
    [`charts/${name}/templates/quota.yaml`]: yamlOf(quota(undefined, { 'requests.cpu': '2' })),
    [templatePath(name)]: template(10),
  };
}
