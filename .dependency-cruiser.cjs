// Each layer may import only from those below it.
const LAYERS = [
  ['lsp', 'cli'],
  ['features', 'host'],
  ['analysis'],
  ['config'],
  ['rules'],
  ['usage'],
  ['deploy'],
  ['render', 'capacity'],
  ['targets'],
  ['manifest'],
  ['syntax', 'kubernetes'],
  ['base'],
];
const inLayers = (names) => `^server/src/(${names.join('|')})/`;
const inSource = (starts) => `^server/src/(${starts.join('|')})`;

// Apart from the Disk itself, these write files, watch git's folders, describe a commit's files, or read files that are not the workspace's.
const MAY_USE_FS = [
  'host/files/(disk|write-files)',
  'host/(programs|fetch)/',
  'host/git/pinned-disk',
  'host/rendering/(render-cache|stag)',
  'host/measure/read-krr',
  'lsp/git-watcher',
  'cli/(github/action|supervisor)',
];

const direction = LAYERS.flatMap((layer, index) =>
  layer.map((name) => ({
    name: `${name}-imports-downwards`,
    from: { path: inLayers([name]) },
    // The command starts the server.
    to: { path: inLayers(LAYERS.slice(0, index + 1).flat()), pathNot: inLayers(name === 'cli' ? layer : [name]) },
  })),
);

module.exports = {
  forbidden: [
    ...direction,
    { name: 'no-cycles', from: {}, to: { circular: true } },
    {
      name: 'analysis-is-behind-its-facade',
      from: { pathNot: inLayers(['analysis']) },
      to: {
        path: inLayers(['analysis']),
        pathNot: '/analysis/(engine|analysis|inputs|content|results|report-model|change-model)\\.ts$',
      },
    },
    {
      name: 'only-analysis-works-out-capacity',
      from: { path: inLayers(['features', 'host', 'lsp', 'cli']) },
      to: { path: inLayers(['capacity']), dependencyTypesNot: ['type-only'] },
    },
    {
      name: 'rules-come-from-the-engine',
      from: { pathNot: '^server/src/analysis/engine\\.ts$' },
      to: { path: '^server/src/rules/registry\\.ts$' },
    },
    {
      name: 'only-the-table-imports-a-deployment-tool',
      from: { pathNot: '^server/src/deploy/(tools\\.ts$|[^/]+/)' },
      // The folder `values` guesses releases, and is no tool.
      to: { path: '^server/src/deploy/(?!values/)[^/]+/' },
    },
    {
      name: 'deployment-tools-do-not-import-each-other',
      from: { path: '^server/src/deploy/([^/]+)/' },
      to: { path: '^server/src/deploy/[^/]+/', pathNot: '^server/src/deploy/$1/' },
    },
    {
      name: 'only-the-table-and-deploy-import-a-renderer',
      // Fetching uses kustomize to download a remote file.
      from: { pathNot: '^server/src/(deploy/|host/fetch/|render/(renderers\\.ts$|[^/]+/))' },
      to: { path: '^server/src/render/[^/]+/' },
    },
    { name: 'only-syntax-reads-yaml', from: { pathNot: inLayers(['syntax']) }, to: { path: '^node_modules/yaml/' } },
    {
      name: 'io-stays-at-the-rim',
      from: { pathNot: inLayers(['host', 'cli', 'lsp']) },
      to: { dependencyTypes: ['core'] },
    },
    {
      name: 'workspace-files-are-read-through-disk',
      from: { path: '^server/', pathNot: inSource(MAY_USE_FS) },
      to: { path: '^(node:)?fs(/|$)' },
    },
    {
      name: 'paths-are-handled-in-base-paths',
      from: { path: '^server/', pathNot: inSource(['host/files/disk', 'host/programs/find-program']) },
      to: { path: '^(node:)?path(/|$)' },
    },
    {
      name: 'only-lsp-speaks-lsp',
      from: { path: '^server/', pathNot: inLayers(['lsp']) },
      to: { path: '^node_modules/vscode-' },
    },
    {
      name: 'client-shares-only-types',
      from: { path: '^client/' },
      to: { path: '^server/', dependencyTypesNot: ['type-only'] },
    },
  ].map((rule) => ({ severity: 'error', ...rule })),
  options: {
    exclude: '\\.test\\.ts$',
    doNotFollow: 'node_modules',
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
