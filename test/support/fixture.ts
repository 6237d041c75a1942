import { expect } from 'vitest';
import { Engine } from '../../server/src/analysis/engine';
import { VERBATIM } from '../../server/src/analysis/inputs';
import { actionsAt, splicesOfFileAction } from '../../server/src/features/actions';
import { hintsIn } from '../../server/src/features/hints/hints';
import { hover } from '../../server/src/features/hover/hover';
import { toMarkdown, toPlainText } from '../../server/src/features/markup';

import { toJson } from '../../server/src/features/report/to-json';
import { finish } from '../../server/src/base/task';
import { applySplices } from '../../server/src/syntax/edit/changes';
import { standIn } from './stand-in-renderers';

/** The Windows suite runs the tests that use a fixture again, from c:/repo. */
export const ROOT = process.env.FIXTURE_ROOT ?? '/repo';
export const MAIN = 'app.yaml';
export const EVERYWHERE = { start: { line: 0, character: 0 }, end: { line: 1e9, character: 0 } };

const ADVICE = ['missing-request', 'missing-memory-limit'];
/** «error invalid-quantity|1GB» marks the text that a finding must underline. */
const MARKER = /«(\w+) ([\w-]+)\|/g;

export function failOnError(where, error) {
  throw new Error(where, { cause: error });
}

/** As the indexer would give it: the text of a manifest, and a digest of any other file. */
export function savedAs(name, text) {
  const isManifest = /\.(?:ya?ml|json)$|Kustomization$/.test(name);
  return {
    [isManifest ? 'disk' : 'digests']: [[`${ROOT}/${name}`, isManifest || text === undefined ? text : VERBATIM + text]],
  };
}

/** A workspace in memory. Files are named from its root, and a lone string is app.yaml. */
export class Fixture {
  engine = new Engine(failOnError);
  /** As the user sees them, saved or not. */
  files: Record<string, string> = {};
  disk: Record<string, string> = {};
  isRendered = false;
  /** The paths whose hovers are wanted. */
  open: string[] = [];

  constructor(
    files,
    public rules = {},
  ) {
    this.engine.apply({ roots: [ROOT], preferences: { rules } });
    for (const [name, text] of Object.entries(typeof files === 'string' ? { [MAIN]: files } : files))
      this.save(name, text);
  }

  get analysis() {
    return finish(this.engine.analysis());
  }

  save(name, text) {
    for (const files of [this.files, this.disk]) {
      if (text === undefined) delete files[name];
      else files[name] = text;
    }
    this.engine.apply(savedAs(name, text));
  }

  type(name, text) {
    this.files[name] = text;
    this.engine.apply({ buffers: [[`${ROOT}/${name}`, { text }]] });
  }

  /** The runs that are due, each with what a stand-in for its program makes of the disk and the stage. */
  dueResults() {
    const { analysis } = this;
    return finish(analysis.listDueJobs({ traced: analysis.paths(), open: this.open })).map((job) => ({
      job,
      outcome: standIn(job, ROOT, this.disk),
    }));
  }

  /** Makes runs until none is due. `outcomes` are by folder, and take the place of the stand-in's. */
  render(outcomes = {}) {
    for (let due = this.dueResults(); due.length > 0; due = this.dueResults()) {
      const results = due.map(({ job, outcome }) => [
        job.id,
        { job, outcome: outcomes[job.folder.slice(ROOT.length + 1)] ?? outcome },
      ]);
      this.engine.apply({ renders: results });
    }
    this.isRendered = true;
    return this;
  }

  diagnostics(name = MAIN) {
    return finish(this.analysis.diagnostics(`${ROOT}/${name}`));
  }

  /** "file:line severity rule text", for every file. */
  findings() {
    return Object.keys(this.files)
      .sort()
      .flatMap((name) =>
        this.diagnostics(name).map(
          ({ range, span, severity, rule }) =>
            `${name}:${range.start.line + 1} ${severity} ${rule.id} ${this.files[name].slice(span.start, span.end)}`,
        ),
      );
  }

  message(rule, name = MAIN) {
    return this.diagnostics(name).find((one) => one.rule.id === rule)?.message;
  }

  positionOf(needle, name = MAIN) {
    const offset = this.files[name].indexOf(needle);
    expect(offset, `${needle} in ${name}`).toBeGreaterThanOrEqual(0);
    return this.analysis.fileAt(`${ROOT}/${name}`).lines.positionAt(offset);
  }

  /** `format` is text, markdown, or details for the text behind that link. */
  hover(needle, name = MAIN, format = 'text') {
    const found = finish(hover(this.analysis, `${ROOT}/${name}`, this.positionOf(needle, name)));
    const blocks = format === 'details' ? found?.details : found?.blocks;
    return (
      blocks &&
      (format === 'markdown'
        ? toMarkdown(blocks, { urlOf: ({ file, range }) => `${file}#${range.start.line + 1}` })
        : toPlainText(blocks))
    );
  }

  hints(name = MAIN) {
    return finish(hintsIn(this.analysis, `${ROOT}/${name}`, EVERYWHERE)).map(
      ({ position, parts }) => `${position.line + 1}: ${parts.map(({ text }) => text).join('')}`,
    );
  }

  actions(name = MAIN, range = EVERYWHERE, only?) {
    return finish(actionsAt(this.analysis, `${ROOT}/${name}`, range, only));
  }

  fixTitles(name = MAIN) {
    return this.actions(name, EVERYWHERE, ['quickfix'])
      .map(({ title }) => title)
      .filter((title) => !title.startsWith('Ignore'));
  }

  /** The files as an action would leave them. */
  after(action, name = MAIN) {
    const splices =
      typeof action.splices === 'string'
        ? finish(splicesOfFileAction(this.analysis, `${ROOT}/${name}`, action.splices))
        : action.splices;
    const changed = [...splices].map(([path, list]) => [
      path.slice(ROOT.length + 1),
      applySplices(this.files[path.slice(ROOT.length + 1)], list),
    ]);
    return { ...this.files, ...Object.fromEntries(changed) };
  }

  apply(title, name = MAIN) {
    const actions = this.actions(name);
    const action = actions.find((one) => one.title.startsWith(title));
    expect(action, `${title} among ${actions.map((one) => one.title).join(' | ')}`).toBeDefined();
    return this.after(action, name);
  }

  fixedAll(isWanted, name = MAIN) {
    return this.after({ splices: finish(this.analysis.fixAll([`${ROOT}/${name}`], isWanted)).splices }, name)[name];
  }

  report() {
    const paths = Object.keys(this.files)
      .sort()
      .map((name) => `${ROOT}/${name}`);
    return toJson(finish(this.analysis.report(paths)), (path) => path.slice(ROOT.length + 1));
  }
}

/** Every finding must be marked, and every offered fix must keep its promise. Advice on missing values is off unless marked. */
export function check(marked, { rendered = false } = {}) {
  const sources = Object.entries(typeof marked === 'string' ? { [MAIN]: marked } : marked);
  const expected = [];
  const files = sources.map(([name, text]) => {
    for (const { 1: severity, 2: rule, index } of text.matchAll(MARKER)) {
      const underlined = text.slice(index).replace(MARKER, '').split('»')[0];
      expected.push(`${name}:${text.slice(0, index).split('\n').length} ${severity} ${rule} ${underlined}`);
    }
    return [name, text.replace(MARKER, '').replaceAll('»', '')];
  });
  const unmarked = ADVICE.filter((rule) => !expected.some((line) => line.includes(` ${rule} `)));
  const fixture = new Fixture(Object.fromEntries(files), Object.fromEntries(unmarked.map((rule) => [rule, 'off'])));
  if (rendered) fixture.render();
  expect(fixture.findings().sort()).toEqual(expected.sort());
  for (const [name] of files) expectSoundFixes(fixture, name);
  return fixture;
}

/** Restores what the user meant to write, which may uncover the next mistake. */
const isCorrection = ({ diagnostics }) =>
  diagnostics.some(({ rule }) => /^(?:mis(?:spelt|placed)|invalid|overridden|suspicious|octal)-/.test(rule.id));

/** Judges each action with a fresh engine, which renders again. Returns the texts that the actions leave. */
export function expectSoundFixes(fixture, name = MAIN) {
  const count = (diagnostics, rule) => diagnostics.filter((diagnostic) => diagnostic.rule === rule).length;
  const comments = (text) => (text.match(/(?<=^|\s)# (?!kube-headroom).*/g) ?? []).sort();
  const before = fixture.diagnostics(name);
  return fixture.actions(name).map((action) => {
    const files = fixture.after(action, name);
    const fresh = new Fixture(files, fixture.rules);
    const after = (fixture.isRendered ? fresh.render() : fresh).diagnostics(name);
    const context = `${action.title}\n${files[name]}`;
    for (const { rule } of action.diagnostics) expect(count(after, rule), context).toBeLessThan(count(before, rule));
    // A quota overrun is there before the fix too, but is not shown while the pod is refused outright.
    const isNew = ({ rule }) =>
      !isCorrection(action) && rule.id !== 'quota-exceeded' && count(after, rule) > count(before, rule);
    expect(
      after.filter((one) => one.severity === 'error' && isNew(one)).map(({ message }) => message),
      context,
    ).toEqual([]);
    expect(comments(files[name]), context).toEqual(comments(fixture.files[name]));
    expect(/[^\r]\n/.test(files[name]), context).toBe(
      /[^\r]\n/.test(fixture.files[name]) || (!fixture.files[name].includes('\n') && files[name].includes('\n')),
    );
    return files[name];
  });
}
