import { numbered, requestsOf, workload, yamlOf } from './manifests.mjs';

function gitignore(folder) {
  const patterns = numbered(5, (part) => {
    const tag = `${folder}-${part}`;
    return [
      `*.cache-${tag}`,
      `/build-${tag}/`,
      `**/tmp-${tag}/**`,
      `secrets-${tag}*.yaml`,
      `!secrets-${tag}.example.yaml`,
      `logs-${tag}/[0-9]*.log`,
    ];
  });
  return `${patterns.flat().join('\n')}\n`;
}

/** Every manifest has a unit slip, so the findings show which were read. */
export function ignoredFolders(count) {
  const files = {};
  const checked = [];
  for (let index = 0; index < count; index++) {
    const folder = `services/service-${index}`;
    // The neighbour's pattern must not reach this folder.
    const kept = ['deploy/web.yaml', `secrets-${index}-1.example.yaml`, `build-${index + 1}-0/worker.yaml`];
    const ignored = [`build-${index}-0/web.yaml`, `secrets-${index}-1.yaml`];
    files[`${folder}/.gitignore`] = gitignore(index);
    for (const [part, path] of [...kept, ...ignored].entries()) {
      const spec = { name: `service-${index}-${part}`, ...requestsOf(index), memory: '128m' };
      files[`${folder}/${path}`] = yamlOf(workload(spec));
    }
    checked.push(...kept.map((path) => `${folder}/${path}`));
  }
  return { files, checked };
}
