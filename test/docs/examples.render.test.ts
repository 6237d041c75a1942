// The manual's example folders and its example of diff print what the pages say, with the real programs.
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { EXAMPLES, isInWorkedFolder, isWorkedDiff, WORKED_FOLDERS } from '../support/docs';
import { commit, edit, repositoryWith } from '../support/git';
import { cli, folderWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
  requireProgram('helmfile', "conda-forge's helmfile");
  requireProgram('git', "Debian's git");
});

const blocksUnder = (title) => EXAMPLES.filter((one) => isInWorkedFolder(one) && one.heading === title);

test.each(Object.entries(WORKED_FOLDERS))('the %s folder', (title, sections) => {
  // All blocks of a section but the last are files, each with its path in its first line.
  const files = sections.flatMap((section) => blocksUnder(section).slice(0, -1));
  const root = folderWith(Object.fromEntries(files.map(({ code }) => [/^# (.*)/.exec(code)[1], code])));
  execFileSync('git', ['init', '--quiet'], { cwd: root });
  execFileSync('git', ['remote', 'add', 'origin', 'https://git.example.com/shop.git'], { cwd: root });

  const [command, ...output] = blocksUnder(title).at(-1).code.split('\n');
  expect(cli(root, command.replace('$ kube-headroom ', '').split(' ')).stdout).toBe(output.join('\n'));
});

test('the diff of the examples', () => {
  const root = repositoryWith({});
  cpSync('examples', root, { recursive: true });
  const head = commit(root);
  const values = 'gitops/checkout/values-prod.yaml';
  edit(root, { [values]: readFileSync(`examples/${values}`, 'utf8').replace('replicas: 3', 'replicas: 40') });
  const printed = cli(root, ['diff']).stdout.replace(head.slice(0, 7), '1a2b3c4');
  expect(`$ kube-headroom diff\n${printed}`).toBe(EXAMPLES.find(isWorkedDiff).code);
});
