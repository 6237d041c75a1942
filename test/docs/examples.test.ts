// Every fenced block in the manual is run, or this fails.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Engine } from '../../server/src/analysis/engine';
import { finish } from '../../server/src/base/task';
import { INJECTORS } from '../../server/src/kubernetes/estimates/injectors';
import { OPERATORS } from '../../server/src/manifest/kinds';
import { RULES } from '../../server/src/rules/registry';
import { EXAMPLES, isInWorkedFolder, isWorkedDiff, PAGES } from '../support/docs';
import { failOnError, Fixture } from '../support/fixture';
import { cloneRepository, commit, git, repositoryWith } from '../support/git';
import { runAction, serveGithub } from '../support/github';
import { deployment, object, pod } from '../support/manifests';
import { CLI, cli, folderWith, pathWith, startLanguageServer } from '../support/on-disk';
import { planFiles, REPOSITORY } from '../support/plans';
import { measuredWorkspace, USAGE, usageFile } from '../support/usage';

const { scripts, contributes } = JSON.parse(readFileSync('package.json', 'utf8'));
const argumentsOf = (command) => command.replace(/^.*?kube-headroom /, '').split(' ');
const inBadRepository = (command) => cli(folderWith({ 'web.yaml': pod('limits: { cpu: 1x }') }), argumentsOf(command));

function branchWithError() {
  const root = cloneRepository(repositoryWith({}));
  commit(root, { 'web.yaml': pod('limits: { cpu: 1x }') });
  return root;
}

const YAML_RUNNERS = {
  '# .kube-headroom.yaml\nenvironments:\n  - name: east': (code) => {
    const source = `{ repoURL: '${REPOSITORY}', path: '{{metadata.annotations.region}}' }`;
    const template = `{ metadata: { name: web }, spec: { destination: { server: '{{server}}' }, source: ${source} } }`;
    const spec = `spec: { generators: [{ clusters: { selector: { matchLabels: { env: prod } } } }], template: ${template} }`;
    const set = object('argoproj.io/v1alpha1', 'ApplicationSet', 'web', spec);
    const { files } = planFiles({ '.kube-headroom.yaml': code, 'set.yaml': set, 'us-east/web.yaml': pod('') });
    expect(files).toMatchObject([{ file: 'us-east/web.yaml', environment: 'east' }]);
  },
  '# .kube-headroom.yaml': (code) => {
    const named = ['vendor/a.generated.yaml', 'envs/prod/values.yaml', 'platform/prod/a.yaml', 'third-party/a.yaml'];
    const inEast = { [USAGE]: usageFile({}, { context: 'east' }), 'charts/shop/values-prod.yaml': '' };
    const measured = code.includes('context: east') ? inEast : {};
    const files = Object.fromEntries(named.map((name) => [name, '']));
    expect(
      new Fixture({
        ...files,
        '.kube-headroom.yaml': code,
        'charts/shop/Chart.yaml': 'name: shop',
        ...measured,
      }).findings(),
    ).toEqual([]);
  },
  'kube-headroom-usage': (code) => {
    const fixture = new Fixture({ ...measuredWorkspace(deployment(1, 'requests: { cpu: 2 }'), ''), [USAGE]: code });
    expect(fixture.message('request-above-use')).toContain('uses 200m CPU and requests 2 (3 days from Prometheus');
  },
  '# kube-headroom-ignore': (code) => {
    expect(new Fixture(code).findings()).toEqual([]);
    expect(new Fixture(code.replace(/.*kube-headroom.*\n/g, '')).findings()).toHaveLength(4);
  },
  '# kube-headroom-snapshot': (code) => {
    const files = {
      '.kube-headroom/prod.yaml': code,
      '.kube-headroom.yaml': 'paths: [{ match: ., context: prod, namespace: shop }]',
    };
    expect(new Fixture({ ...files, 'app.yaml': pod('limits: { cpu: 1 }') }).message('cluster-headroom')).toContain(
      'context prod, imported 2026-12-25',
    );
  },
  '# .github/workflows/review': async (code) => {
    const [root, github] = [branchWithError(), await serveGithub()];
    const { status } = await runAction(root, { inputs: parse(code).jobs.review.steps.at(-1).with, api: github.url });
    expect([status, github.writes]).toEqual([1, ['POST']]);
  },
  '# .gitlab-ci.yml': (code) => {
    const cwd = branchWithError();
    const env = {
      ...pathWith({ 'kube-headroom': `exec node '${CLI}' "$@"` }),
      CI_MERGE_REQUEST_DIFF_BASE_SHA: git(cwd, 'rev-parse', 'HEAD~1'),
    };
    const script = parse(code)['kube-headroom'].script.at(-1);
    expect(spawnSync('/bin/sh', ['-c', script], { cwd, env, encoding: 'utf8' })).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('New error'),
    });
  },
  '# .github/workflows': (code) => {
    expect(inBadRepository(parse(code).jobs.resources.steps.at(-1).run)).toMatchObject({
      status: 1,
      stdout: expect.stringContaining('::error file=web.yaml'),
    });
  },
  '# .pre-commit-config.yaml': (code) => {
    const hook = parse(readFileSync('.pre-commit-hooks.yaml', 'utf8')).find(
      ({ id }) => id === parse(code).repos[0].hooks[0].id,
    );
    expect('web.yaml').toMatch(new RegExp(hook.files));
    expect(inBadRepository(hook.entry).status).toBe(1);
  },
};

const RUNNERS = {
  yaml: (code) => Object.entries(YAML_RUNNERS).find(([start]) => code.startsWith(start))[1](code),
  console(code) {
    const [command, ...output] = code.split('\n');
    expect(cli('.', argumentsOf(command)).stdout).toBe(output.join('\n'));
  },
  diff(code) {
    const without = (mark) =>
      code
        .split('\n')
        .filter((line) => !line.startsWith(mark))
        .map((line) => line.slice(1))
        .join('\n');
    // The registry's test runs the examples themselves.
    expect(RULES.map(({ example }) => example)).toContainEqual(
      expect.objectContaining({ bad: without('+'), good: without('-') }),
    );
  },
  sh(code) {
    expect(code).toMatch(/^npm ci && npm start .*\nnpm ci && npm test .*\n$/);
    const { status, stdout } = spawnSync(process.execPath, ['scripts/open-examples.mjs'], {
      env: { PATH: '' },
      encoding: 'utf8',
    });
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(/here is what it would show[^]*made-up data[^]*Only 4 of 8 replicas/),
    ]);
  },
  ts(code) {
    const stdin = { contents: code, loader: 'ts', resolveDir: 'server/src/rules/quantity' };
    const [{ text }] = buildSync({ stdin, bundle: true, write: false, globalName: 'rules' }).outputFiles;
    const [rule] = Object.values(new Function(`${text}; return rules;`)());
    const engine = new Engine(failOnError, [rule]);
    engine.apply({ buffers: ['bad', 'good'].map((name) => [name, { text: rule.example[name] }]) });
    const analysis = finish(engine.analysis());
    expect(['bad', 'good'].map((name) => finish(analysis.diagnostics(name)).length)).toEqual([1, 0]);
  },
  async toml(code) {
    expect(code).toContain('command = "kube-headroom"');
    const server = await startLanguageServer(folderWith(), {
      command: ['dist/cli.js', ...JSON.parse(/^args = (.*)/m.exec(code)[1])],
    });
    await server.open(server.uri('web.yaml'), pod('limits: { cpu: 1x }'));
    await expect.poll(() => server.rules('web.yaml')).toEqual(['invalid-quantity']);
  },
};

// The Neovim suite runs the Lua, the packages suite installs, and the render suite runs the worked folders and diff.
const isRunHere = (example) =>
  example.language !== 'lua' &&
  !example.code.startsWith('npm install --global') &&
  !isInWorkedFolder(example) &&
  !isWorkedDiff(example);

test.each(EXAMPLES.filter(isRunHere))('$page: $language example %#', ({ language, code }) => RUNNERS[language](code));

test.each(PAGES)('the links and scripts in %s exist', (page) => {
  const text = readFileSync(page, 'utf8');
  const headingsOf = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title.toLowerCase().replaceAll(' ', '-').replaceAll("'", ''),
    );
  const isBroken = ([, path, anchor]) => {
    const file = path ? join(dirname(page), path) : page;
    return !existsSync(file) || (anchor !== undefined && !headingsOf(file).includes(anchor));
  };
  expect([...text.matchAll(/\]\((?!https:)([^)#]*)(?:#([^)]*))?\)/g)].filter(isBroken).map(([link]) => link)).toEqual(
    [],
  );
  expect([...text.matchAll(/npm run ([\w:]+)/g)].map(([, name]) => name).filter((name) => !scripts[name])).toEqual([]);
});

test('every injector and operator is in the manual, with its version and its kinds', () => {
  const page = readFileSync('docs/reference/pods.md', 'utf8');
  const rowOf = (name) =>
    page
      .split('\n')
      .filter((line) => line.startsWith(`| ${name} `))
      .join();
  for (const { name, version } of INJECTORS) expect(rowOf(name)).toContain(version);
  for (const { operator, version, kind } of OPERATORS)
    for (const word of [version, kind]) expect(rowOf(operator)).toContain(word);
});

test('every command and setting is in the manual', () => {
  const manual = PAGES.map((page) => readFileSync(page, 'utf8')).join();
  const settings = Object.entries(contributes.configuration[0].properties).map(
    ([name, setting]) => `\`${name}\` | \`${setting.default}\``,
  );
  expect(
    [...contributes.commands.map(({ command }) => command), ...settings].filter((entry) => !manual.includes(entry)),
  ).toEqual([]);
});

test('every input and output of the action is in the manual', () => {
  const { inputs, outputs } = parse(readFileSync('action.yml', 'utf8'));
  const page = readFileSync('docs/gate-pull-requests.md', 'utf8');
  expect(Object.keys({ ...inputs, ...outputs }).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
});

test('the source files that the architecture page names exist', () => {
  const named = [...readFileSync('docs/architecture.md', 'utf8').matchAll(/`([\w/-]+\.ts)`/g)].map(([, path]) => path);
  expect(named.length).toBeGreaterThan(20);
  expect(named.filter((path) => !existsSync(`server/src/${path}`))).toEqual([]);
});
