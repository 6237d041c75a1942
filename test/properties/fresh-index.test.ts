import { mkdirSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { Engine } from '../../server/src/analysis/engine';
import { finish } from '../../server/src/base/task';
import { CommitDisk } from '../../server/src/host/git/commit-disk';
import { listTreeChanges } from '../../server/src/host/git/tree-changes';
import { Indexer } from '../../server/src/host/indexing/indexer';
import { WorkspaceHost } from '../../server/src/host/workspace-host';
import { failOnError } from '../support/fixture';
import { commit, git } from '../support/git';
import { folderWith, writeFiles } from '../support/on-disk';
import { sample } from './sample';

// Each test here runs many cases.
vi.setConfig({ testTimeout: 600_000 });

const TEXTS = fc.constantFrom('a: 1', 'a: 2', 'a: 3');
const IGNORED = fc.constantFrom('', 'out', '*.yaml', 'a.yaml\n*.env', '*.yaml\n!kustomization.yaml', '/base', '!out');
const KUSTOMIZATIONS = fc.constantFrom(
  'resources: [a.yaml]',
  'resources: [../base, out/a.yaml]',
  'resources: [../app, ../linked, ../../outside/a.yaml]',
  'configMapGenerator: [{ name: sizes, envs: [sizes.env], files: [data.json] }]',
  'transformers: [a.yaml]',
);
const CONTENTS = {
  'a.yaml': TEXTS,
  'out/a.yaml': TEXTS,
  'sizes.env': TEXTS,
  'data.json': TEXTS,
  '.gitignore': IGNORED,
  'kustomization.yaml': KUSTOMIZATIONS,
  'Chart.yaml': fc.constant('name: chart'),
};
const FOLDERS = fc.constantFrom('repo/app', 'repo/base', 'repo/app', 'repo/base', 'outside');

const anyChange = fc.oneof(
  {
    weight: 6,
    arbitrary: fc
      .tuple(
        FOLDERS,
        fc.oneof(...Object.entries(CONTENTS).map(([name, texts]) => fc.tuple(fc.constant(name), fc.option(texts)))),
      )
      .map(([folder, [name, text]]) => ({ path: `${folder}/${name}`, text })),
  },
  { weight: 1, arbitrary: fc.record({ path: fc.constant('repo/.gitignore'), text: fc.option(IGNORED) }) },
  // A whole folder comes, is replaced or goes, with one event.
  { weight: 2, arbitrary: fc.record({ path: FOLDERS, files: fc.option(fc.record(CONTENTS, { requiredKeys: [] })) }) },
  {
    weight: 2,
    arbitrary: fc.constantFrom(
      { path: 'repo/link.yaml', link: 'app/out/a.yaml' },
      { path: 'repo/link.yaml', link: '../outside/a.yaml' },
      { path: 'repo/base/sizes.env', link: '../../outside/sizes.env' },
      { path: 'repo/linked', link: '../outside' },
      { path: 'repo/linked', link: 'base' },
      { path: 'repo/app/templates', link: '../../outside' },
    ),
  },
);

function make(top, { path, text, files, link }) {
  const absolute = join(top, path);
  mkdirSync(dirname(absolute), { recursive: true });
  rmSync(absolute, { recursive: true, force: true });
  if (link) symlinkSync(link, absolute);
  else if (files) writeFiles(absolute, files);
  else if (typeof text === 'string') writeFiles(top, { [path]: text });
  return [absolute, typeof text === 'string' ? 'written' : 'replaced'];
}

function indexed(root) {
  const engine = new Engine(failOnError);
  const indexer = new Indexer(engine);
  engine.apply({ roots: [root] });
  finish(indexer.scan([root]));
  return { engine, indexer };
}

/** Every text, and all that tells whether a render is out of date. */
function viewOf({ engine }) {
  const analysis = finish(engine.analysis());
  const texts = analysis.paths().map((path) => [path, analysis.getRawText(path)]);
  const jobs = finish(analysis.listDueJobs({ traced: analysis.paths(), open: [] }));
  return { texts, jobs };
}

test('after files, links, folders and .gitignore files change, the index equals a fresh one', () => {
  const scratch = folderWith();
  let runs = 0;
  fc.assert(
    fc.property(
      fc.array(fc.array(anyChange, { minLength: 1, maxLength: 3 }), { minLength: 10, maxLength: 12 }),
      (batches) => {
        const top = join(scratch, String(runs++));
        const root = join(top, 'repo');
        mkdirSync(root, { recursive: true });
        const running = indexed(root);
        for (const batch of batches) {
          const events = new Map();
          for (const [path, event] of batch.map((change) => make(top, change)))
            events.set(path, events.get(path) === 'replaced' ? 'replaced' : event);
          finish(running.indexer.update(events));
          expect(viewOf(running)).toEqual(viewOf(indexed(root)));
        }
      },
    ),
    sample(8, 25),
  );
});

test('after files, links and folders change, the baseline is what the index was at the commit', async () => {
  const scratch = folderWith();
  let runs = 0;
  // What git ignores has no past.
  const tracked = anyChange
    .filter(({ path }) => !path.endsWith('.gitignore'))
    .map((change) => (change.files ? { ...change, files: { ...change.files, '.gitignore': '' } } : change));
  const changes = (most) => fc.array(tracked, { minLength: 3, maxLength: most });
  // A restored file has another time, and so may have another digest.
  const pastViewOf = (side) => {
    const { texts, jobs } = viewOf(side);
    const versionsOf = (inputs) => [...inputs].map(([path, { text, digest }]) => [path, text ?? digest]);
    return { texts, jobs: jobs.map(({ id, settings, inputs }) => [id, settings, versionsOf(inputs)]) };
  };
  await fc.assert(
    fc.asyncProperty(changes(20), changes(8), async (before, after) => {
      const top = join(scratch, String(runs++));
      const root = join(top, 'repo');
      mkdirSync(root, { recursive: true });
      git(top, 'init');
      for (const change of before) make(top, change);
      const [head, then] = [commit(top), pastViewOf(indexed(root))];
      for (const change of after) make(top, change);
      const now = new WorkspaceHost({ onFailure: failOnError });
      now.setRoots([root]);
      await now.scan();
      const present = viewOf(now);
      const disk = await CommitDisk.create(await listTreeChanges(top, head));
      expect(pastViewOf(await now.forkBaseline(disk))).toEqual(then);
      expect(viewOf(now)).toEqual(present);
      disk.dispose();
    }),
    sample(9, 25),
  );
});
