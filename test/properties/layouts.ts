// One manifest, written in the many ways that people write it.
import fc from 'fast-check';

const cpu = fc.constantFrom('100m', '2', '500', '250M', '0,5', '0.0005', '-1', null);
const memory = fc.constantFrom('128Mi', '1Gi', '512m', '1GB', '128mi', '1.1Gi', '256M', null);
const side = fc.record({ cpu, memory, 'nvidia.com/gpu': fc.constantFrom('1', '0.5') }, { requiredKeys: [] });
const sideOrNull = fc.option(side, { freq: 8 });
const block = fc.option(fc.record({ requests: sideOrNull, limits: sideOrNull }, { requiredKeys: [] }), { freq: 8 });
const misspelt = side.map((limit) => ({ limit }));
const container = fc.record(
  {
    image: fc.constant('nginx'),
    resources: fc.oneof({ weight: 9, arbitrary: block }, { weight: 1, arbitrary: misspelt }),
  },
  { requiredKeys: ['image'] },
);

export const anyObject = fc
  .tuple(fc.array(container, { minLength: 1, maxLength: 2 }), fc.boolean())
  .map(([containers, isShared]) => {
    const named = containers.map((one, index) => ({ name: `c${index}`, ...one }));
    if (isShared && named[0].resources) named.push({ name: 'twin', resources: named[0].resources });
    const metadata = { name: 'web', annotations: { note: '🚀 部署' } };
    return {
      apiVersion: 'apps/v1',
      kind: 'Deployment',
      metadata,
      spec: { replicas: 3, template: { spec: { containers: named } } },
    };
  });

export const anyLayout = fc.record({
  format: fc.constantFrom('block', 'block', 'block', 'mixed', 'flow', 'json'),
  indent: fc.constantFrom(2, 3, 4),
  indentsLists: fc.boolean(),
  quote: fc.constantFrom('', '"', "'"),
  quotesKeys: fc.boolean(),
  reversed: fc.boolean(),
  comments: fc.boolean(),
  sharing: fc.constantFrom('copy', 'alias', 'merge'),
  crlf: fc.boolean(),
  bom: fc.boolean(),
  finalNewline: fc.boolean(),
});

export const PLAIN_LAYOUT = {
  format: 'block',
  indent: 2,
  indentsLists: true,
  quote: '',
  sharing: 'copy',
  finalNewline: true,
};

export function written(object, layout) {
  const body = layout.format === 'json' ? JSON.stringify(object, undefined, layout.indent) : yamlOf(object, layout);
  const text = (layout.bom ? '\uFEFF' : '') + body + (layout.finalNewline ? '\n' : '');
  return layout.crlf ? text.replaceAll('\n', '\r\n') : text;
}

function yamlOf(object, { format, indent, indentsLists, quote, quotesKeys, reversed, comments, sharing }) {
  const anchored = new Set();
  let commentCount = 0;
  const comment = () => (comments ? ` # note ${commentCount++}` : '');
  const keyOf = (key) => (quotesKeys ? `"${key}"` : key);
  const entriesOf = (map) => (reversed ? Object.entries(map).reverse() : Object.entries(map));
  const scalar = (value) =>
    typeof value !== 'string'
      ? String(value)
      : quote
        ? quote + value + quote
        : value.includes(',')
          ? `"${value}"`
          : value;
  /** The anchor to write before a block, or the whole text of its second use. */
  const share = (key, value) => {
    if (
      key !== 'resources' ||
      !value ||
      sharing === 'copy' ||
      value !== object.spec.template.spec.containers[0].resources
    )
      return { anchor: '' };
    return anchored.size < anchored.add(value).size
      ? { anchor: ' &shared' }
      : { use: sharing === 'alias' ? '*shared' : '{ <<: *shared }' };
  };
  const flow = (value) => {
    if (Array.isArray(value)) return `[${value.map(flow).join(', ')}]`;
    if (typeof value !== 'object' || value === null) return scalar(value);
    const entries = entriesOf(value).map(([key, inner]) => {
      const { anchor, use } = share(key, inner);
      return use ? `${keyOf(key)}: ${use}` : `${keyOf(key)}:${anchor} ${flow(inner)}`;
    });
    return `{${entries.join(', ')}}`;
  };
  const lines = (map) =>
    entriesOf(map).flatMap(([key, value]) => {
      const { anchor, use } = share(key, value);
      const head = `${keyOf(key)}:${anchor ?? ''}`;
      if (value === null) return [head + comment()];
      const isInline =
        typeof value !== 'object' ||
        Object.keys(value).length === 0 ||
        (format === 'mixed' && ['requests', 'limits'].includes(key));
      if (use || isInline) return [`${head} ${use ?? flow(value)}${comment()}`];
      const inner = Array.isArray(value)
        ? value.flatMap((item) => lines(item).map((line, index) => (index === 0 ? '- ' : '  ') + line))
        : lines(value);
      const margin = ' '.repeat(Array.isArray(value) && !indentsLists ? 0 : indent);
      return [head + comment(), ...inner.map((line) => margin + line)];
    });
  return format === 'flow' ? `# flow\n${flow(object)}` : lines(object).join('\n');
}
