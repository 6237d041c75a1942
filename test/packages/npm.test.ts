import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startLanguageServer } from '../support/on-disk';
import { BAD, FINDING, NPM_VERSIONS, projectCopy, recipe, userWith } from './user';

async function expectInstalled({ repository, command, tryTo }) {
  expect(tryTo(`'${command}' check`)).toMatchObject(FINDING);
  const server = await startLanguageServer(repository, { command: [command, 'lsp', '--stdio'] });
  await server.open(server.uri('web.yaml'), BAD);
  await expect.poll(() => server.rules('web.yaml')).toEqual(['invalid-quantity']);
}

test.each(NPM_VERSIONS)('npm %i installs the command from a git URL', async (version) => {
  const user = userWith(version);
  user.succeed(recipe('npm install --global').replace('GIT_URL_OF_THIS_PROJECT', projectCopy().url));
  await expectInstalled(user);
});

test('a clone installs, and so does its tarball with each npm', async () => {
  const { folder } = projectCopy();
  const owner = userWith(12);
  owner.succeed('npm ci && npm install --global .', folder);
  await expectInstalled(owner);

  const tarball = join(folder, owner.succeed('npm pack', folder));
  for (const user of NPM_VERSIONS.map((version) => userWith(version))) {
    user.succeed(`npm install --global '${tarball}'`);
    await expectInstalled(user);
  }
});
