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
        .map(([, text]) => `With [measured use](usage.md) of \`${text.trim().split('\n').at(-1).trim()}\`:`),
      ...(example ? [`\`\`\`diff\n${diffOf(example)}\`\`\``] : []),
    ].join('\n\n'),
  );
  return `# Rules

<!-- Generated from server/src/rules by npm run generate. -->

| Severity | Means |
| --- | --- |
| error | Kubernetes will refuse this object or some of its pods, given the files in view. |
| warning | Kubernetes accepts it, but it will very likely hurt or is not what was meant. |
| information, hint | Advice. |

A rule whose default is \`error\` gives a warning where the refusal is not certain: in a patch, a values file or an unknown custom
resource, in a base that an overlay may change, under policy that is [linked by a guess](targets.md), or for a workload with no replicas.
[Configuration](configuration.md) shows how to change a severity or silence a finding. In each example, the file has the finding
with the \`-\` lines, and not with the \`+\` lines.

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
      patternErrorMessage: `Write ${startingValueSchema(key).patternErrorMessage}.`,
      description: `The ${key.replace(/[A-Z]/, (letter) => ` ${letter.toLowerCase()}`)} that fixes write where there is none, as far as policy allows.`,
    },
  ]);
  const general = [
    [
      'diagnostics.scope',
      {
        type: 'string',
        enum: ['openFiles', 'workspace'],
        default: 'openFiles',
        description: 'Which files get diagnostics.',
      },
    ],
    [
      'hover.details',
      {
        type: 'boolean',
        default: false,
        description:
          'Always show cgroup values, eviction and the policy that was counted, in place of the Details link.',
      },
    ],
    [
      'inlayHints.enabled',
      {
        type: 'boolean',
        default: true,
        description: 'Show QoS classes, totals, injected defaults, quota use and measured use inline.',
      },
    ],
    [
      'render.enabled',
      {
        type: 'boolean',
        default: true,
        description: 'Run kustomize and helm, to check what charts, overlays, Argo CD and Flux deploy.',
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
          'The time limit for each run of kustomize, helm or kubectl. A fetch gets at least 300 seconds, and a query of Prometheus 120.',
      },
    ],
    ...starting,
    [
      'trace.server',
      {
        type: 'string',
        enum: ['off', 'messages', 'verbose'],
        default: 'off',
        description: 'Log the traffic with the language server.',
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
