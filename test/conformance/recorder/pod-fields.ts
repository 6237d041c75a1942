/** What an answer keeps of a created pod. */
export function podFields({ spec, status }) {
  const containers = [...(spec.initContainers ?? []), ...spec.containers].map(({ name, resources }) => [
    name,
    { requests: resources.requests ?? {}, limits: resources.limits ?? {} },
  ]);
  return { qosClass: status.qosClass, containers: Object.fromEntries(containers) };
}
