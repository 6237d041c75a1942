const GROUPS = {
  apps: ['deployments', 'replicasets', 'statefulsets', 'daemonsets'],
  batch: ['jobs', 'cronjobs'],
  'networking.k8s.io': ['ingresses', 'networkpolicies'],
  autoscaling: ['horizontalpodautoscalers'],
  policy: ['poddisruptionbudgets'],
  'rbac.authorization.k8s.io': ['roles', 'rolebindings'],
};

/** `count/deployments.apps` for `deployments`. */
export function qualifiedCountOf(plural: string): string | undefined {
  const [group] = Object.entries(GROUPS).find(([, plurals]) => plurals.includes(plural)) ?? [];
  return group && `count/${plural}.${group}`;
}
