import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { cloneRepository, commit as commitAll, repositoryWith } from '../support/git';
import { runAction } from '../support/github';
import { requireProgram } from '../support/programs.mjs';
import { BAD, FINDING, NPM_VERSIONS, projectCopy, recipe, userWith } from './user';

test.each(NPM_VERSIONS)('the GitHub Actions workflow annotates a finding with npm %i', (version) => {
  const workflow = parse(
    recipe('# .github/workflows').replace('${{ vars.KUBE_HEADROOM }}', `git+${projectCopy().url}`),
  );
  const scripts = workflow.jobs.resources.steps.flatMap(({ run }) => run ?? []);
  const user = userWith(version);
  for (const script of scripts.slice(0, -1)) user.succeed(script);
  expect(user.tryTo(scripts.at(-1))).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/^::error file=web\.yaml,line=4,.*invalid-quantity::memory: 1GB /),
  });
});

test('the action builds itself from a copy of the project, and fails on a new finding', async () => {
  const workspace = cloneRepository(repositoryWith({}));
  commitAll(workspace, { 'web.yaml': BAD });
  const env = { npm_config_prefer_offline: 'true', NODE_ENV: 'production' };
  expect(await runAction(workspace, { actionPath: projectCopy().folder, env })).toMatchObject({
    status: 1,
    log: expect.stringMatching(/^::error file=web\.yaml,line=4,.*invalid-quantity::memory: 1GB /m),
  });
});

// Up to 4.6, pre-commit installs the tarball that it packs. From 4.7 on, it installs a git URL.
test.each([
  ['4.5', 10],
  ['4.7', 11],
  ['4.7', 12],
])('the hook reports a finding with pre-commit %s and npm %i', (version, npmVersion) => {
  const preCommit = requireProgram(`pre-commit-${version}`, `pre-commit ${version} under that name`);
  const { url, commit } = projectCopy();
  const config = recipe('# .pre-commit-config.yaml').replace('COMMIT', commit).replace('GIT_URL_OF_THIS_PROJECT', url);
  const user = userWith(npmVersion, { '.pre-commit-config.yaml': config });
  expect(user.tryTo(`'${preCommit}' run --all-files`)).toMatchObject(FINDING);
});
