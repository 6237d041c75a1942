import { expect, test } from 'vitest';
import { application } from '../../../../test/support/deployers';
import { Fixture, ROOT } from '../../../../test/support/fixture';
import { deployment, documents } from '../../../../test/support/manifests';
import { chartIn } from '../../../../test/support/plans';
import { runStandInRenderer } from '../../../../test/support/stand-in-renderers';
import { finish } from '../../base/task';

const release = (name, replicas) =>
  application(`path: web, helm: { valuesObject: { replicas: ${replicas} } }`).replace('name: web', `name: ${name}`);
/** An app of apps with 60 releases. Only the last takes its count from the values file. */
const FILES = {
  ...chartIn('web', deployment('{{ .Values.replicas }}', 'requests: { cpu: 1 }')),
  ...chartIn(
    'root',
    documents(
      ...Array.from({ length: 59 }, (_, index) => release(`app-${index}`, 1)),
      release('last', '{{ .Values.replicas }}'),
    ),
  ),
  'root/values.yaml': 'replicas: 2\n',
};
const file = `${ROOT}/root/values.yaml`;
const start = { line: 0, character: 0 };
const SCOPE = { traced: [file], open: [file], visible: [{ file, range: { start, end: start } }] };

test('after an edit, the release that the lines on screen feed is rendered before the 59 that are still due', () => {
  const fixture = new Fixture(FILES);
  const countJobsUntilHint = (hint) => {
    let count = 0;
    while (!fixture.hints('root/values.yaml').join().includes(hint)) {
      const jobs = finish(fixture.analysis.listDueJobs(SCOPE));
      expect(jobs).not.toEqual([]);
      const renders = jobs.map((job) => [job.id, { job, outcome: runStandInRenderer(job, ROOT, fixture.disk) }]);
      fixture.engine.apply({ renders });
      count += jobs.length;
    }
    return count;
  };
  fixture.engine.apply({ rendering: 'on' });
  fixture.type('root/values.yaml', 'replicas: 2\n');
  expect(countJobsUntilHint('2 pods')).toBe(4);
  fixture.type('root/values.yaml', 'replicas: 7\n');
  expect(countJobsUntilHint('7 pods')).toBe(4);
});

test.each([0, -1])(
  'no hint shows a partial total in a nested app of apps, whichever job ends first (%i)',
  (position) => {
    const child = (name, path, values) =>
      application(`path: ${path}, helm: { valuesObject: { ${values} } }`)
        .replace('name: web', `name: ${name}`)
        .replace('namespace: shop', `namespace: ${name}`);
    const fixture = new Fixture({
      ...chartIn('web', deployment('{{ .Values.replicas }}', 'requests: { cpu: 1 }')),
      ...chartIn('middle', child('leaf', 'web', 'replicas: {{ .Values.workers }}')),
      ...chartIn(
        'root',
        documents(
          child('direct', 'web', 'replicas: {{ .Values.replicas }}'),
          child('middle', 'middle', 'workers: {{ .Values.replicas }}'),
        ),
      ),
      'web/values.yaml': 'replicas: 1\n',
      'middle/values.yaml': 'workers: 1\n',
      'root/values.yaml': 'replicas: 2\n',
    });
    fixture.engine.apply({ rendering: 'on' });
    fixture.type('root/values.yaml', 'replicas: 2\n');
    const shown = new Set();
    for (let job; (job = finish(fixture.analysis.listDueJobs(SCOPE)).at(position));) {
      fixture.engine.apply({ renders: [[job.id, { job, outcome: runStandInRenderer(job, ROOT, fixture.disk) }]] });
      for (const hint of fixture.hints('root/values.yaml')) shown.add(hint);
    }
    expect([...shown]).toEqual([expect.stringContaining('4 pods')]);
  },
);
