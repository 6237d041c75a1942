// Writes what is derived from the rules: their reference, the config's schema and the editor's settings.
// With --check it only reports the files that are out of date.
import { readFileSync, writeFileSync } from 'node:fs';
import { importSource } from './import-source.mjs';

const { RULES } = await importSource('server/src/rules/registry.ts');
const { buildConfigSchema, LEVELS, startingValueSchema } = await importSource('server/src/config/schema.ts');
const { DEFAULT_STARTING_VALUES } = await importSource('server/src/rules/fix.ts');

function reference() {
  const prose = (text) => text.replace(/<</g, '`<<`');
  const rows = RULES.map(({ id, severity, summary }) => `| [${id}](#${id}) | ${severity} | ${prose(summary)} |`);
  const sections = RULES.map(({ id, severity, summary, reason, example }) =>
    [
      `## ${id}`,
      `${prose(summary)} Default: ${severity}.`,
      prose(reason),
      ...Object.entries(example?.beside ?? {})
        .filter(([name]) => name.includes('/usage/'))
        .map(([, text]) => `With [measured usage](right-size.md) of \`${text.trim().split('\n').at(-1).trim()}\`:`),
      ...(example ? [`\`\`\`diff\n${diffOf(example)}\`\`\``] : []),
    ].join('\n\n'),
  );
  return `# Rules

<!-- Generated from server/src/rules by npm run generate. -->

| Severity | Meaning |
| --- | --- |
| error | Kubernetes will reject this object or some of its pods, based on the files that were found. |
| warning | Kubernetes accepts the object, but it is very likely to cause problems or is not what you intended. |
| information, hint | The finding is a recommendation. |

A rule whose default severity is \`error\` reports a warning instead when the rejection is not certain. This applies to patches, values
files, custom resources of unknown kinds, bases that an overlay may change, workloads with no replicas, and quotas or LimitRanges that are
only [assumed to apply](set-up.md).

To change a severity or suppress a finding, see [Configuration](reference/configuration.md). In each example, the \`-\` lines cause the
finding and the \`+\` lines fix it.

| Rule | Default | Reports |
| --- | --- | --- |
${rows.join('\n')}

${sections.join('\n\n')}
`;
}

function diffOf({ bad, good }) {
  const [before, after] = [bad, good].map((text) => text.trimEnd().split('\n'));
  let [head, tail] = [0, 0];
  while (before[head] === after[head]) head++;
  while (head + tail < Math.min(before.length, after.length) && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const marked = (mark, lines) => lines.map((line) => `${mark}${line}\n`).join('');
  const middle = (lines) => lines.slice(head, lines.length - tail);
  return (
    marked(' ', before.slice(0, head)) +
    marked('-', middle(before)) +
    marked('+', middle(after)) +
    marked(' ', before.slice(before.length - tail))
  );
}

function settings() {
  const named = (entries) => Object.fromEntries(entries.map(([key, value]) => [`kubeHeadroom.${key}`, value]));
  const starting = Object.entries(DEFAULT_STARTING_VALUES).map(([key, value]) => [
    `startingValues.${key}`,
    {
      type: 'string',
      default: value,
      pattern: startingValueSchema(key).pattern,
      patternErrorMessage: `Enter ${startingValueSchema(key).patternErrorMessage}.`,
      description: `The ${key.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`).replace('cpu', 'CPU')} that quick fixes add to a container that has none. The value is adjusted to fit LimitRanges and quotas.`,
    },
  ]);
  const general = [
    [
      'diagnostics.scope',
      {
        type: 'string',
        enum: ['openFiles', 'workspace'],
        default: 'openFiles',
        description: 'Controls whether problems are reported for open files only or for the whole workspace.',
      },
    ],
    [
      'hover.details',
      {
        type: 'boolean',
        default: false,
        description:
          'Always show cgroup values, eviction behavior and the applicable LimitRanges and quotas in hovers, instead of a Details link.',
      },
    ],
    [
      'inlayHints.enabled',
      {
        type: 'boolean',
        default: true,
        description: 'Show QoS classes, totals, injected defaults, quota usage and measured usage as inlay hints.',
      },
    ],
    [
      'render.enabled',
      {
        type: 'boolean',
        default: true,
        description: 'Run kustomize and helm to check what charts, overlays, Argo CD and Flux deploy.',
      },
    ],
    [
      'timeoutSeconds',
      {
        type: 'number',
        default: 30,
        minimum: 1,
        maximum: 3600,
        description:
          'The time limit in seconds for each run of kustomize, helm or kubectl. Fetching is allowed at least 300 seconds, and each Prometheus query at least 120 seconds.',
      },
    ],
    ...starting,
    [
      'trace.server',
      {
        type: 'string',
        enum: ['off', 'messages', 'verbose'],
        default: 'off',
        description: 'Log the communication between VS Code and the language server.',
      },
    ],
  ];
  const rules = RULES.filter(({ isMandatory }) => !isMandatory).map(({ id, severity, summary }) => [
    `rules.${id}`,
    { type: 'string', enum: LEVELS, default: severity, description: summary },
  ]);
  return [
    { title: 'General', properties: named(general) },
    { title: 'Rules', properties: named(rules) },
  ];
}

const asJson = (value) => `${JSON.stringify(value, undefined, 2)}\n`;
const manifest = JSON.parse(readFileSync('package.json', 'utf8'));
manifest.contributes.configuration = settings();
const files = {
  'docs/rules.md': reference(),
  'docs/config.schema.json': asJson({
    $schema: 'http://json-schema.org/draft-07/schema#',
    title: 'Kube Headroom config',
    ...buildConfigSchema(RULES),
  }),
  'package.json': asJson(manifest),
};
for (const [path, text] of Object.entries(files)) {
  if (!process.argv.includes('--check')) writeFileSync(path, text);
  else if (readFileSync(path, 'utf8') !== text) {
    console.error(`${path} is out of date. Run npm run generate.`);
    process.exitCode = 1;
  }
}
