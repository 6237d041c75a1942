import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { posix } from 'node:path';
import { readVSIXPackage, readZip } from '@vscode/vsce/out/zip';
import { expect, test } from 'vitest';

test('the .vsix holds only what runs, and is under 1.5 MB', () => {
  expect(statSync('kube-headroom.vsix').size).toBeLessThan(1_500_000);
  const files = execFileSync('npx', ['vsce', 'ls', '--no-dependencies'], { encoding: 'utf8' }).trim().split('\n');
  const { main, icon, contributes } = JSON.parse(readFileSync('package.json', 'utf8'));
  const declared = [
    main,
    icon,
    ...contributes.grammars.map(({ path }) => path),
    contributes.yamlValidation[0].url.slice(2),
    ...contributes.walkthroughs[0].steps.flatMap(({ media: { image } }) => [image.dark, image.light]),
    ...execFileSync('git', ['ls-files', 'examples', 'docs/*.md', 'docs/images/*-dark.png'], { encoding: 'utf8' })
      .trim()
      .split('\n')
      .filter((path) => !/architecture|testing/.test(path)),
  ];
  const bundled = [
    'cli.js',
    'report.js',
    'report.css',
    'manual.md',
    'store.md',
    'store-changelog.md',
    'third-party-notices.txt',
  ];
  const expected = ['package.json', 'README.md', 'LICENSE', ...declared];
  expect(files.sort()).toEqual([...new Set([...expected, ...bundled.map((name) => `dist/${name}`)])].sort());
});

test('the store page has no relative link, and every link of the packaged manual leads to a packaged file', async () => {
  const entries = await readZip('kube-headroom.vsix', (name) => name.startsWith('extension/'));
  const listLinks = (name) =>
    [...String(entries.get(name)).matchAll(/\]\((?!https:|#)([^)#]+)/g)].map(([, path]) =>
      posix.join(posix.dirname(name), path).toLowerCase(),
    );
  expect(String(entries.get('extension/readme.md'))).toContain('Open the Manual');
  expect(listLinks('extension/readme.md')).toEqual([]);
  const links = [...entries.keys()].filter((name) => name.endsWith('.md')).flatMap(listLinks);
  expect(links.length).toBeGreaterThan(50);
  expect(links.filter((path) => !entries.has(path))).toEqual([]);
});

test('the .vsix names the project as its publisher', async () => {
  const { manifest, xmlManifest } = await readVSIXPackage('kube-headroom.vsix');
  expect(manifest.publisher).toBe('kube-headroom');
  expect(xmlManifest.PackageManifest.Metadata[0].Identity[0].$).toMatchObject({
    Id: 'kube-headroom',
    Publisher: 'kube-headroom',
  });
});
