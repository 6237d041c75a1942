// Small workspaces whose right result is known. ../scenarios/README.md has their format.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { checked, cli, folderWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => requireProgram('kustomize', "conda-forge's kustomize"));

const FOLDER = 'test/scenarios';
const GIT_CONFIG = '[remote "origin"]\n\turl = https://git.example.com/shop/deploy.git\n';
const MARK = / +#! (\S+ \S+)$/gm;

function scenarioIn(name) {
  const sections = [...readFileSync(join(FOLDER, name), 'utf8').matchAll(/^-- (.+) --\n([^]*?)(?=^-- |$(?![^]))/gm)];
  const [steps, files] = [true, false].map((isStep) =>
    sections.filter(([, title]) => title.startsWith('@') === isStep),
  );
  const marks = files.flatMap(([, file, text]) =>
    [...text.matchAll(MARK)].map(
      ({ 1: finding, index }) => `${finding} ${file}:${text.slice(0, index).split('\n').length}`,
    ),
  );
  const hasCheck = steps.some(([, title]) => title.startsWith('@check'));
  return {
    files: Object.fromEntries(files.map(([, file, text]) => [file, text.replace(MARK, '')])),
    marks,
    steps: [...(hasCheck ? [] : [['', '@check', '']]), ...steps].map(([, title, text]) => ({
      words: title.split(' '),
      lines: text.split('\n').filter(Boolean),
    })),
  };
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
  '@check'({ root, marks }, flags, lines) {
    const { diagnostics, status } = checked(root, flags);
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
  const root = folderWith({ ...scenario.files, '.git/config': GIT_CONFIG });
  for (const { words, lines } of scenario.steps) STEPS[words[0]]({ ...scenario, root }, words.slice(1), lines);
});
