// Prints the table in docs/performance.md. Arguments choose sections: editor, check, busy, memory.
import { chmodSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { uriOf } from '../support/lsp-client.mjs';
import { deployment, deployments, write, writeCrds, writeRepository } from './inputs.mjs';
import { command, heapOverEdits, largeFile, median, OURS, PEER, startUp, whileBusy } from './measures.mjs';

const scratch = mkdtempSync(join(tmpdir(), 'kh-bench-'));
const at = (name) => join(scratch, name);
const repositories = new Map();
const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
const mb = (size) => `${size.toFixed(0)} MB`;

function repository(files, perNamespace) {
  const name = `files-${files}-${perNamespace}`;
  if (!repositories.has(name)) repositories.set(name, writeRepository(at(name), files, perNamespace));
  return repositories.get(name);
}

function row(measure, ours, other, result, goal, isMet) {
  console.log(`| ${measure} | ${ours} | ${other} | ${result} | ${goal} | ${isMet ? 'yes' : 'NO'} |`);
}

function faster(measure, ours, other, goal) {
  row(measure, ms(ours), ms(other), `${(other / ours).toFixed(1)}× faster`, `${goal}×`, other / ours >= goal);
}

function atMost(measure, ours, other, goal) {
  row(measure, ms(ours), ms(other), `${(ours / other).toFixed(2)}× as long`, `at most ${goal}×`, ours / other <= goal);
}

const SECTIONS = {
  async editor() {
    const root = at('small');
    write(join(root, 'small.yaml'), deployment(0));
    faster('Start to first diagnostics, against the peer', await startUp(OURS, root), await startUp(PEER, root), 3);
    const runs = [];
    for (let run = 0; run < 3; run++) runs.push([await largeFile(OURS, root), await largeFile(PEER, root)]);
    const both = (key) => [0, 1].map((side) => median(runs.map((pair) => pair[side][key])));
    faster('Large file: open to all diagnostics', ...both('open'), 1.25);
    faster('Large file: edit to diagnostics', ...both('edit'), 25);
    faster("Large file: edit to a hover's answer", ...both('hover'), 50);
    const [ours, peer] = both('peak');
    row(
      'Large file: peak memory',
      mb(ours),
      mb(peer),
      `${(ours / peer).toFixed(2)} of it`,
      'a third',
      ours / peer <= 1 / 3,
    );
  },

  async check() {
    const check = (folder) => command(['dist/cli.js', 'check', folder, '--format', 'json'], scratch);
    const parse = (folder) => command(['test/benchmark/parse-only.mjs', folder], scratch);
    const many = await check(repository(10_000, 100));
    atMost(
      '`check` on 10,000 files, against parsing them',
      many.time,
      (await parse(repository(10_000, 100))).time,
      1.5,
    );
    row('Its peak memory', mb(many.peak), '', '', 'under 500 MB', many.peak < 500);
    atMost('10,000 files, against 1,000', many.time, (await check(repository(1000, 100))).time, 12);
    atMost(
      '10,000 workloads under one quota, against 1,000',
      (await check(repository(10_000, 10_000))).time,
      (await check(repository(1000, 1000))).time,
      12,
    );
    const crds = writeCrds(at('crds'));
    faster('`check` on 10 MB of CRDs, against parsing them', (await check(crds)).time, (await parse(crds)).time, 1);
  },

  async busy() {
    const root = repository(10_000, 10_000);
    const hasEnded = (client) => client.sent('$/progress').some(({ value }) => value.kind === 'end');
    let settledAt;
    const isSettled = (client) => hasEnded(client) && performance.now() - (settledAt ??= performance.now()) > 3000;
    const indexing = await whileBusy({ root }, join(root, 'team-0/open.yaml'), isSettled);
    row(
      `Slowest hover while 10,000 files are indexed`,
      ms(indexing.slowestHover),
      '',
      '',
      'within 100 ms',
      indexing.slowestHover <= 100,
    );

    // The renderer is a stand-in that prints 1,000 Deployments, since what is measured is the server's share.
    const chart = at('chart');
    write(join(chart, 'Chart.yaml'), 'name: chart\n');
    write(join(chart, 'templates/open.yaml'), deployment(1, 'team-0'));
    write(at('bin/output.yaml'), deployments(1000));
    write(at('bin/helm'), `#!/bin/sh\nsleep 1\ncat '${at('bin/output.yaml')}'\n`);
    chmodSync(at('bin/helm'), 0o755);
    const env = { PATH: at('bin') + delimiter + process.env.PATH };
    const isRendered = (client) => client.diagnostics.get(uriOf(join(chart, 'Chart.yaml')))?.length > 0;
    const settings = { kubeHeadroom: { diagnostics: { scope: 'workspace' } } };
    const rendering = await whileBusy({ root: chart, env, settings }, join(chart, 'templates/open.yaml'), isRendered);
    row(
      'Slowest hover while a 1 MB chart is rendered',
      ms(rendering.slowestHover),
      '',
      '',
      'within 100 ms',
      rendering.slowestHover <= 100,
    );

    mkdirSync(at('empty'));
    const empty = await whileBusy({ root: at('empty') }, at('empty/open.yaml'), () => true);
    atMost('An edit among 10,000 files, against an empty workspace', indexing.edit, empty.edit, 1.5);
  },

  async memory() {
    const [before, after] = await heapOverEdits(repository(100, 100));
    row(
      'Heap after 10,000 more edits, against before',
      `${after.toFixed(1)} MB`,
      `${before.toFixed(1)} MB`,
      '',
      'flat',
      after < before * 1.1,
    );
  },
};

console.log(`Node ${process.version}, ${cpus().length} × ${cpus()[0].model}\n`);
console.log('| Measure | Ours | Compared with | Ratio | Goal | Met |\n| --- | --- | --- | --- | --- | --- |');
try {
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(SECTIONS)) await SECTIONS[name]();
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
