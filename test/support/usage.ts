export const USAGE = '.kube-headroom/usage/prod.yaml';
export const ALL_IN_PROD = 'paths: [{ match: "**", context: prod }]\n';

/** `containers` has flow YAML under each KIND/NAME/CONTAINER. */
export function usageFile(containers, { context = 'prod', namespace = 'shop', source = 'prometheus' } = {}) {
  const entries = Object.entries(containers).map(([key, figures]) => `  ${key}: { ${figures} }\n`);
  const reading = `namespace: ${namespace}\nsource: ${source}\ndate: "2026-12-28T09:00:00Z"\ncontainers:\n${entries.join('')}`;
  return `kube-headroom-usage: 1\ncontext: ${context}\n---\n${reading}`;
}

/** Returns a workspace whose app.yaml is measured. A string of figures is for container app of Deployment web. */
export function measuredWorkspace(manifest, figures, { config = '', ...reading } = {}) {
  const containers = typeof figures === 'string' ? { 'Deployment/web/app': figures } : figures;
  return { 'app.yaml': manifest, '.kube-headroom.yaml': ALL_IN_PROD + config, [USAGE]: usageFile(containers, reading) };
}
