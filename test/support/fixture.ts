import { expect } from 'vitest';
import { Engine } from '../../server/src/analysis/engine';
import { VERBATIM } from '../../server/src/analysis/inputs';
import { finish } from '../../server/src/base/task';
import { listCodeActions, resolveFileAction } from '../../server/src/features/actions';
import { listInlayHints } from '../../server/src/features/hints/hints';
import { computeHover } from '../../server/src/features/hover/hover';
import { toMarkdown, toPlainText } from '../../server/src/features/markup';
import { reportToJson } from '../../server/src/features/report/to-json';
import { mayBeParameterFile } from '../../server/src/manifest/openshift';
import { applySplices } from '../../server/src/syntax/edit/changes';
import { runStandInRenderer } from './stand-in-renderers';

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

/** Returns the change that the indexer would report: the text of a manifest, or a digest of any other file. */
export function toDiskChange(name, text) {
  const isParameterFile = mayBeParameterFile(`/${name}`);
  const isManifest = /\.(?:ya?ml|json)$|Kustomization$/.test(name) || isParameterFile;
  return {
    [isManifest ? 'disk' : 'digests']: [[`${ROOT}/${name}`, isManifest || text === undefined ? text : VERBATIM + text]],
  };
}

/** A workspace in memory. File names are relative to its root, and a single string is the text of app.yaml. */
export class Fixture {
  engine = new Engine(failOnError);
  /** The texts as the user sees them, including unsaved changes. */
  files: Record<string, string> = {};
  disk: Record<string, string> = {};
  isRendered = false;
  /** The paths that count as open in the editor. */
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
    this.engine.apply(toDiskChange(name, text));
  }

  type(name, text) {
    this.files[name] = text;
    this.engine.apply({ buffers: [[`${ROOT}/${name}`, { text }]] });
  }

  /** Returns the render jobs that are due, each with the output of the stand-in for Helm or Kustomize. */
  dueResults() {
    const { analysis } = this;
    return finish(analysis.listDueJobs({ traced: analysis.paths(), open: this.open })).map((job) => ({
      job,
      outcome: runStandInRenderer(job, ROOT, this.disk),
    }));
  }

  /** Renders until no job is due. `outcomes` replaces the stand-in's result for the given folders. */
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
    return this.diagnostics(name).find((diagnostic) => diagnostic.rule.id === rule)?.message;
  }

  assumptions(rule, name = MAIN) {
    return this.diagnostics(name).find((diagnostic) => diagnostic.rule.id === rule)?.assumptions ?? [];
  }

  positionOf(needle, name = MAIN) {
    const offset = this.files[name].indexOf(needle);
    expect(offset, `${needle} in ${name}`).toBeGreaterThanOrEqual(0);
    return this.analysis.fileAt(`${ROOT}/${name}`).lines.positionAt(offset);
  }

  /** `format` is text, markdown, or details for the text behind that link. */
  hover(needle, name = MAIN, format = 'text') {
    const found = finish(computeHover(this.analysis, `${ROOT}/${name}`, this.positionOf(needle, name)));
    const blocks = format === 'details' ? found?.details : found?.blocks;
    return (
      blocks &&
      (format === 'markdown'
        ? toMarkdown(blocks, { urlOf: ({ file, range }) => `${file}#${range.start.line + 1}` })
        : toPlainText(blocks))
    );
  }

  hints(name = MAIN) {
    return finish(listInlayHints(this.analysis, `${ROOT}/${name}`, EVERYWHERE)).map(
      ({ position, parts }) => `${position.line + 1}: ${parts.map(({ text }) => text).join('')}`,
    );
  }

  actions(name = MAIN, range = EVERYWHERE, only?) {
    return finish(listCodeActions(this.analysis, `${ROOT}/${name}`, range, only));
  }

  fixTitles(name = MAIN) {
    return this.actions(name, EVERYWHERE, ['quickfix'])
      .map(({ title }) => title)
      .filter((title) => !title.startsWith('Ignore'));
  }

  /** Returns the files as they would be after a code action. */
  after(action, name = MAIN) {
    const splices =
      typeof action.splices === 'string'
        ? finish(resolveFileAction(this.analysis, `${ROOT}/${name}`, action.splices))
        : action.splices;
    const changed = [...splices].map(([path, list]) => [
      path.slice(ROOT.length + 1),
      applySplices(this.files[path.slice(ROOT.length + 1)], list),
    ]);
    return { ...this.files, ...Object.fromEntries(changed) };
  }

  apply(title, name = MAIN) {
    const actions = this.actions(name);
    const action = actions.find((candidate) => candidate.title.startsWith(title));
    expect(action, `${title} among ${actions.map((candidate) => candidate.title).join(' | ')}`).toBeDefined();
    return this.after(action, name);
  }

  fixedAll(isWanted, name = MAIN) {
    return this.after({ splices: finish(this.analysis.fixAll([`${ROOT}/${name}`], isWanted)).splices }, name)[name];
  }

  report() {
    const paths = Object.keys(this.files)
      .sort()
      .map((name) => `${ROOT}/${name}`);
    return reportToJson(finish(this.analysis.report(paths)), (path) => path.slice(ROOT.length + 1));
  }
}

/**
 * Checks that exactly the marked findings occur and that every fix works. Rules for missing values are off unless
 * marked.
 */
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

/** Whether a fix corrects a typo, which may uncover another error. */
const isCorrection = ({ diagnostics }) =>
  diagnostics.some(({ rule }) => /^(?:mis(?:spelt|placed)|invalid|overridden|suspicious|octal)-/.test(rule.id));

/** Applies each code action and checks the result with a fresh engine. Returns the text after each action. */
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
    // A quota overrun exists before the fix too, but is not shown while the pod is rejected for another reason.
    const isNew = ({ rule }) =>
      !isCorrection(action) && rule.id !== 'quota-exceeded' && count(after, rule) > count(before, rule);
    expect(
      after.filter((diagnostic) => diagnostic.severity === 'error' && isNew(diagnostic)).map(({ message }) => message),
      context,
    ).toEqual([]);
    expect(comments(files[name]), context).toEqual(comments(fixture.files[name]));
    expect(/[^\r]\n/.test(files[name]), context).toBe(
      /[^\r]\n/.test(fixture.files[name]) || (!fixture.files[name].includes('\n') && files[name].includes('\n')),
    );
    return files[name];
  });
}
