// The worked folders in docs/targets.md print what the page says, with the real programs.
import { execFileSync } from 'node:child_process';
import { beforeAll, expect, test } from 'vitest';
import { EXAMPLES, isInWorkedFolder, WORKED_FOLDERS } from '../support/docs';
import { cli, folderWith } from '../support/on-disk';
import { requireProgram } from '../support/programs.mjs';

beforeAll(() => {
  requireProgram('helm', "conda-forge's kubernetes-helm");
  requireProgram('kustomize', "conda-forge's kustomize");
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
