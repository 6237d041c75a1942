import { expect, test } from 'vitest';
import { compareGitUrls, findLocalCopy } from './remotes';

const OWN = 'https://git.example.com/shop/deploy.git';
const AZURE = 'https://shop@dev.azure.com/shop/retail/_git/deploy';

test.each([
  ['same', OWN, 'ssh://git@git.example.com:2222/shop/deploy'],
  ['same', 'https://git.example.com:8443/shop/deploy', 'git@git.example.com:shop/deploy.git'],
  ['same', 'ssh://git@git.example.com:2222/shop/deploy', 'git@git.example.com:shop/deploy.git'],
  ['same', OWN, 'https://ci:a/b@git.example.com/shop/deploy'],
  ['same', OWN, 'ssh://git@ssh.git.example.com/shop/deploy'],
  ['same', OWN, 'ssh://git@git-ssh.example.com/shop/deploy'],
  ['same', 'https://github.com/example/deploy', 'ssh://git@ssh.github.com:443/example/deploy.git'],
  ['same', 'https://gitlab.com/example/deploy', 'ssh://git@altssh.gitlab.com:443/example/deploy.git'],
  ['same', 'https://git.example.com/scm/shop/deploy.git', 'ssh://git@git.example.com:7999/SHOP/deploy.git'],
  ['same', 'https://git.example.com/bitbucket/scm/shop/deploy.git', 'ssh://git@git.example.com:7999/shop/deploy.git'],
  ['same', 'https://git.example.com/gitlab/shop/deploy.git', 'git@git.example.com:shop/deploy.git'],
  ['same', AZURE, 'git@ssh.dev.azure.com:v3/shop/retail/deploy'],
  ['same', AZURE, 'ssh://shop@vs-ssh.visualstudio.com/v3/shop/retail/deploy'],
  ['same', AZURE, 'https://shop.visualstudio.com/DefaultCollection/retail/_git/deploy'],
  ['same', 'https://dev.azure.com/shop/_git/deploy', 'git@ssh.dev.azure.com:v3/shop/deploy/deploy'],
  ['likely', OWN, 'git@shell.example.com:shop/deploy.git'],
  ['likely', OWN, 'git@work:shop/deploy.git'],
  ['different', OWN, 'https://mirror.example.com/shop/deploy.git'],
  ['different', OWN, 'https://git.example.com:8443/shop/deploy.git'],
  ['different', OWN, 'git@git.example.org:shop/deploy.git'],
  ['different', OWN, 'ssh://git@git.example.com:2222/fork/deploy.git'],
  ['different', 'https://git.example.com/group/shop/deploy.git', 'git@git.example.com:shop/deploy.git'],
  ['different', AZURE, 'git@ssh.dev.azure.com:v3/shop/other/deploy'],
  ['different', OWN, '/shop/deploy.git'],
])('%s: %s and %s', (expected, left, right) => {
  expect([compareGitUrls(left, right), compareGitUrls(right, left)]).toEqual([expected, expected]);
});

test.each([
  ['https://charts.example.com:443', '/charts/web'],
  ['https://charts.example.com:443/', '/charts/web'],
  ['https://charts.example.com:4430', undefined],
])('the local copy of a chart from %s is %s', (url, expected) => {
  const copies = [{ url: 'https://charts.example.com', folder: '/charts' }];
  expect(findLocalCopy({ type: 'chart', url, name: 'web', version: '1.0.0' }, copies)).toBe(expected);
});
