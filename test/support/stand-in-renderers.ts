// Just enough of kustomize and helm for tests that run without them. They read the files themselves, as the programs do.
import { posix } from 'node:path';
import { parse, parseAllDocuments, stringify } from 'yaml';

/** Runs a render job. `disk` has the files by their names relative to `root`. */
export function runStandInRenderer({ renderer, steps, stage, output }, root, disk) {
  if (output !== undefined) return { output };
  const files = Object.fromEntries(Object.entries(disk).map(([name, text]) => [`${root}/${name}`, text]));
  for (const { path, from, text } of stage) files[path] = text ?? files[from];
  try {
    const [, folder, ...flags] = steps[0].commands[0].args;
    return { output: renderer === 'helm' ? helm(folder, files, flags) : toYamlStream(kustomize(folder, files, [])) };
  } catch (error) {
    return { failure: { cause: 'failed', message: error.message.split('\n')[0].replaceAll('\0', '') } };
  }
}

const toYamlStream = (objects) => objects.map((object) => stringify(object)).join('---\n');

function readText(files, name) {
  if (files[name] === undefined) throw new Error(`${name} does not exist`);
  return files[name];
}

function parseObjects(text) {
  const documents = parseAllDocuments(text, { logLevel: 'error' });
  for (const { errors } of documents) if (errors.length > 0) throw errors[0];
  return documents.map((document) => document.toJS()).filter(Boolean);
}

/** Lists are merged by the names of their items. */
function mergePatch(base, patch) {
  if (Array.isArray(base) && Array.isArray(patch))
    return base.map((item) => mergePatch(item, patch.find(({ name }) => name === item.name) ?? {}));
  if (typeof base !== 'object' || typeof patch !== 'object' || !base || !patch) return patch;
  return {
    ...base,
    ...Object.fromEntries(Object.entries(patch).map(([key, value]) => [key, mergePatch(base[key], value)])),
  };
}

/** A line `REPLICAS=n` in a generator's env file simulates a replacement of every `replicas`. */
function kustomize(folder, files, including) {
  if (including.includes(folder)) throw new Error('there is a cycle');
  const at = (name) => posix.join(folder, name);
  const kustomization = parse(readText(files, at('kustomization.yaml')));
  const { resources = [], patches = [], configMapGenerator = [], namePrefix = '', namespace } = kustomization;
  const changes = patches.flatMap(({ path, patch }) => parseObjects(patch ?? readText(files, at(path))));
  const variables = configMapGenerator.flatMap(({ envs }) => envs.map((name) => readText(files, at(name)))).join('\n');
  const replicas = /^REPLICAS=(\d+)/m.exec(variables)?.[1];
  return resources
    .flatMap((name) =>
      name.endsWith('.yaml')
        ? parseObjects(readText(files, at(name)))
        : kustomize(at(name), files, [...including, folder]),
    )
    .map((object) =>
      changes
        .filter(({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name)
        .reduce(mergePatch, object),
    )
    .map((object) =>
      mergePatch(object, {
        metadata: { name: namePrefix + object.metadata.name, ...(namespace && { namespace }) },
        ...(replicas && object.spec?.replicas !== undefined && { spec: { replicas: Number(replicas) } }),
      }),
    );
}

/** Supports `{{ .Values.KEY }}`, and `{{ include "FILE" . }}` for the whole of another template. */
function helm(folder, files, flags) {
  const valuesFiles = flags.flatMap((flag) => /^--values=(.*)/.exec(flag)?.[1] ?? []);
  const given = Object.assign({}, ...valuesFiles.map((name) => parse(files[name] ?? '')));
  return renderChart(folder, files, given, 'chart');
}

/** `source` is the chart's path as Helm prints it. A subchart gets the values under its name. */
function renderChart(folder, files, given, source) {
  const values = { ...parse(files[`${folder}/values.yaml`] ?? ''), ...given };
  const subcharts = Object.keys(files)
    .filter((name) => name.startsWith(folder) && /^\/charts\/[^/]+\/Chart\.yaml$/.test(name.slice(folder.length)))
    .map((file) => {
      const { name } = parse(files[file]);
      return renderChart(posix.dirname(file), files, values[name], `${source}/charts/${name}`);
    });
  const expanded = (text) =>
    text
      .replace(/\{\{ include "(.*?)" \. \}\}/g, (_, name) => readText(files, `${folder}/templates/${name}`))
      .replace(/\{\{ \.Values\.(\w+) \}\}/g, (_, key) => values[key] ?? '');
  return Object.keys(files)
    .filter((name) => name.startsWith(`${folder}/templates/`) && name.endsWith('.yaml'))
    .sort()
    .map((name) => `---\n# Source: ${source}/${name.slice(folder.length + 1)}\n${expanded(files[name])}`)
    .concat(subcharts)
    .join('');
}
