import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { finish } from '../../server/src/base/task';
import { listCodeActions } from '../../server/src/features/actions';
import { EVERYWHERE, Fixture, ROOT, toDiskChange } from '../support/fixture';
import { sample } from './sample';
import { anyFile, anyWorkspace } from './workspaces';

// Each test here runs many cases.
vi.setConfig({ testTimeout: 600_000 });

const someSteps = fc.nat(40);
const anyEvent = fc.oneof(
  fc.record({ act: fc.constantFrom('save', 'save', 'type', 'loadPaused'), file: anyFile, steps: someSteps }),
  fc.record({
    act: fc.constantFrom('renderPaused', 'askPaused', 'fixPaused', 'resume'),
    file: anyFile,
    steps: someSteps,
  }),
);

/** An editor's session, in which work of every kind is left half done while the files change. */
class Session extends Fixture {
  buffers = {};
  paused = [];
  /** The indexer reads one batch at a time. */
  loading;

  pause(task, steps) {
    for (let step = 0; step < steps; step++) if (task.next().done) return;
    this.paused.push(task);
  }

  act({ act, file: [name, text], steps }) {
    const path = `${ROOT}/${name}`;
    const { engine } = this;
    function* ask(question) {
      yield* question(yield* engine.analysis());
    }
    if (act === 'save' || act === 'loadPaused') {
      if (this.loading) finish(this.loading);
      if (text === undefined) delete this.disk[name];
      else this.disk[name] = text;
      if (act === 'save') engine.apply(toDiskChange(name, text));
      else this.pause((this.loading = engine.load(toDiskChange(name, text))), steps);
    } else if (act === 'type' && name.endsWith('.yaml')) {
      this.buffers[name] = text;
      engine.apply({ buffers: [[path, text === undefined ? undefined : { text }]] });
    } else if (act === 'renderPaused') {
      // A program reads the disk, so the engine must have caught up with it.
      if (this.loading) finish(this.loading);
      this.pause(engine.load({ renders: this.dueResults().map((result) => [result.job.id, result]) }), steps);
    } else if (act === 'askPaused')
      this.pause(
        ask((analysis) => analysis.report(analysis.paths())),
        steps,
      );
    else if (act === 'fixPaused')
      this.pause(
        ask((analysis) => listCodeActions(analysis, path, EVERYWHERE)),
        steps * 5,
      );
    else for (const task of this.paused.splice(0).reverse()) this.pause(task, steps);
  }

  /** While an unsaved source does not parse, its last render stays in view on purpose. A fresh engine has none. */
  holdsRenderBack() {
    return Object.entries(this.buffers).some(
      ([name, text]) => text?.includes('broken: [') && this.analysis.listAffectedRenders(`${ROOT}/${name}`).length > 0,
    );
  }

  fresh() {
    const fixture = new Fixture(this.disk);
    for (const [name, text] of Object.entries(this.buffers)) if (text !== undefined) fixture.type(name, text);
    return fixture.render();
  }
}

function resultsOf(fixture) {
  const names = fixture.analysis.paths().map((path) => path.slice(ROOT.length + 1));
  const diagnosticsOf = (name) =>
    fixture.diagnostics(name).map(({ range, severity, message, related }) => ({ range, severity, message, related }));
  return {
    files: names.map((name) => ({ name, diagnostics: diagnosticsOf(name), hints: fixture.hints(name) })),
    report: JSON.stringify(finish(fixture.analysis.report(fixture.analysis.paths())), (_, value) =>
      value instanceof Map ? [...value] : typeof value === 'bigint' ? String(value) : value,
    ),
  };
}

test("after edits, saves, renders and paused work in any order, results equal a fresh engine's", () => {
  const seen = new Set();
  const bursts = fc.array(fc.array(anyEvent, { minLength: 1, maxLength: 5 }), { minLength: 6, maxLength: 8 });
  fc.assert(
    fc.property(anyWorkspace, bursts, (files, all) => {
      const session = new Session(files).render();
      resultsOf(session);
      for (const burst of all) {
        for (const event of burst) session.act(event);
        for (const task of session.paused.splice(0)) finish(task);
        const results = resultsOf(session.render());
        if (!session.holdsRenderBack()) expect(results).toEqual(resultsOf(session.fresh()));
        for (const { message } of results.files.flatMap(({ diagnostics }) => diagnostics))
          seen.add(/\(in \w+\)$|context prod/.exec(message)?.[0]);
      }
    }),
    sample(8, 20),
  );
  expect([...seen]).toEqual(
    expect.arrayContaining(['(in dev)', '(in chart)', '(in all)', 'context prod', '(in repo)', '(in db)', '(in edge)']),
  );
});
