import { execFileSync } from 'node:child_process';
import { readFileSync, statSync } from 'node:fs';
import { readVSIXPackage } from '@vscode/vsce/out/zip';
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
    ...execFileSync('git', ['ls-files', 'examples'], { encoding: 'utf8' }).trim().split('\n'),
  ];
  const bundled = ['cli.js', 'report.js', 'report.css', 'third-party-notices.txt'].map((name) => `dist/${name}`);
  expect(files.sort()).toEqual(
    ['package.json', 'README.md', 'LICENSE', 'docs/rules.md', ...declared, ...bundled].sort(),
  );
});

test('the .vsix names the project as its publisher', async () => {
  const { manifest, xmlManifest } = await readVSIXPackage('kube-headroom.vsix');
  expect(manifest.publisher).toBe('kube-headroom');
  expect(xmlManifest.PackageManifest.Metadata[0].Identity[0].$).toMatchObject({
    Id: 'kube-headroom',
    Publisher: 'kube-headroom',
  });
});
