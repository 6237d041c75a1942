import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

/** The licences of the bundled packages, which must travel with their code. */
export function writeNotices(bundledFiles, destination) {
  const folders = new Set(bundledFiles.flatMap((file) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(file) ?? []));
  const notices = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, 'utf8'));
    const file = readdirSync(folder).find((entry) => /^licen[cs]e/i.test(entry));
    return `${name} ${version} (${license})\n\n${file ? readFileSync(`${folder}/${file}`, 'utf8').trim() : ''}\n`;
  });
  writeFileSync(destination, notices.join(`\n${'-'.repeat(80)}\n\n`));
}
