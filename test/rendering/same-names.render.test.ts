// One build may hold several objects that have the same name in their own files.
import { expect, test } from 'vitest';
import { app, checkAndFix } from '../support/gitops';

const tooLarge = app('web', { memory: '1Gi' });

test.each(['nameSuffix: -NAME', 'namePrefix: NAME-', 'namespace: NAME'])(
  'each object is traced to its own folder, where %s tells them apart',
  (line) => {
    const folder = (name) => ({
      [`prod/${name}/kustomization.yaml`]: `${line.replace('NAME', name)}\nresources: [web.yaml]\n`,
      [`prod/${name}/web.yaml`]: tooLarge,
    });
    const files = { 'prod/kustomization.yaml': 'resources: [east, west]\n', ...folder('east'), ...folder('west') };
    expect(checkAndFix(files)).toMatchObject({ changed: ['prod/east/web.yaml', 'prod/west/web.yaml'], after: [] });
  },
);

test('a patch counts only for the copy of a base that its kustomization includes', () => {
  const copy = (name) => ({
    [`prod/${name}/kustomization.yaml`]: `nameSuffix: -${name}\nresources: [../../base]\npatches: [{ path: size.yaml }]\n`,
    [`prod/${name}/size.yaml`]: tooLarge,
  });
  const files = {
    'base/kustomization.yaml': 'resources: [web.yaml]\n',
    'base/web.yaml': app(),
    'prod/kustomization.yaml': 'resources: [east, west]\n',
    ...copy('east'),
    ...copy('west'),
  };
  expect(checkAndFix(files)).toMatchObject({ changed: ['prod/east/size.yaml', 'prod/west/size.yaml'], after: [] });
});
