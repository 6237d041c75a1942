// Small workspaces whose right result is known. ../scenarios/README.md has their format.
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { commit, PLAIN_GIT, repositoryWith } from '../support/git';
import { cli, runCheck, writeFiles } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => requireProgram('kustomize', "conda-forge's kustomize"));

const FOLDER = 'test/scenarios';
const REMOTE = 'https://git.example.com/shop/deploy.git';
const MARK = / +#! (\S+ \S+)$/gm;

function scenarioIn(name) {
  const sections = [...readFileSync(join(FOLDER, name), 'utf8').matchAll(/^-- (.+) --\n([^]*?)(?=^-- |$(?![^]))/gm)];
  const [steps, files, marks] = [[], {}, []];
  for (const [, title, text] of sections) {
    if (title.startsWith('@')) steps.push({ words: title.split(' '), lines: text.split('\n').filter(Boolean) });
    else if (steps.length > 0) steps.push({ words: ['@write', title], lines: [text] });
    else files[title] = text.replace(MARK, '');
    for (const { 1: finding, index } of text.matchAll(MARK))
      marks.push(`${finding} ${title}:${text.slice(0, index).split('\n').length}`);
  }
  const hasCheck = steps.some(({ words: [verb] }) => ['@check', '@run'].includes(verb));
  return { files, marks, steps: [...(hasCheck ? [] : [{ words: ['@check'], lines: [] }]), ...steps] };
}

function write(root, title, text) {
  const [name, target] = title.split(' -> ');
  if (!target) return writeFiles(root, { [name]: text });
  mkdirSync(dirname(join(root, name)), { recursive: true });
  symlinkSync(target, join(root, name));
}

/** Any further fields and items may be there too, but an empty list stands for none. */
function containing(wanted) {
  if (Array.isArray(wanted)) return wanted.length > 0 ? expect.arrayContaining(wanted.map(containing)) : [];
  if (typeof wanted !== 'object' || wanted === null) return wanted;
  return expect.objectContaining(
    Object.fromEntries(Object.entries(wanted).map(([key, value]) => [key, containing(value)])),
  );
}

const STEPS = {
  '@write': ({ root }, [title], [text]) => write(root, title, text),
  '@commit': ({ root }) => commit(root),
  '@run'({ root }, args, lines) {
    const { status, stdout, stderr } = cli(root, args, { env: PLAIN_GIT });
    for (const line of lines) {
      const [, relation, pattern] = /^(\S+) (.*)/.exec(line);
      if (relation === 'exit') expect(status, stdout + stderr).toBe(Number(pattern));
      else expect(new RegExp(pattern).test(stdout + stderr), `${line}\n${stdout}${stderr}`).toBe(relation === 'has');
    }
  },
  '@check'({ root, marks }, flags, lines) {
    const { diagnostics, status } = runCheck(root, flags);
    expect(status).toBeLessThan(2);
    const found = diagnostics.filter(({ severity }) => ['error', 'warning'].includes(severity));
    const wanted = [...marks, ...lines].map((line) => line.split(' '));
    const isLike = ([level, id], { severity, rule }) =>
      ['*', rule].includes(id) && ['any', severity].includes(level === 'may' ? 'warning' : level);
    const isAt = (place, { file, line }) => place === undefined || place === `${file}:${line}`;
    const missed = wanted.filter(
      (one) => one[0] !== 'may' && !found.some((got) => isLike(one, got) && isAt(one[2], got)),
    );
    const unwanted = found.filter((got) => !wanted.some((one) => isLike(one, got)));
    expect({ missed, unwanted }).toEqual({ missed: [], unwanted: [] });
  },
  '@report'({ root }, flags, lines) {
    const report = JSON.parse(cli(root, ['report', ...flags, '--format', 'json']).stdout);
    for (const line of lines) expect(report).toEqual(containing(JSON.parse(`{${line}}`)));
  },
  '@fix'({ root, files }, flags, lines) {
    cli(root, ['check', '--fix', ...flags]);
    for (const line of lines) {
      const [, file, relation, pattern] = /^(\S+) (\S+) ?(.*)/.exec(line);
      const text = readFileSync(join(root, file), 'utf8');
      if (relation === 'same') expect(text).toBe(files[file]);
      else expect(new RegExp(pattern).test(text), `${line}\n${text}`).toBe(relation === 'has');
    }
  },
};

test.each(readdirSync(FOLDER).filter((name) => name.endsWith('.txt')))('%s', (name) => {
  const scenario = scenarioIn(name);
  const root = repositoryWith({}, REMOTE);
  for (const [title, text] of Object.entries(scenario.files)) write(root, title, text);
  for (const { words, lines } of scenario.steps) STEPS[words[0]]({ ...scenario, root }, words.slice(1), lines);
});
