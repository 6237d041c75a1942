// Derives the packaged extension's store pages, and the start page of its manual, from the README and the changelog.
import { readFileSync, writeFileSync } from 'node:fs';

const RELATIVE_IMAGE = /^!\[[^\]]*\]\((?!https:)[^)]*\)\n+/gm;
const RELATIVE_LINK = /\[([^\]]*)\]\((?!https:|#)([^)]*)\)/g;
const CONTRIBUTOR_LINK = /\[([^\]]*)\]\(docs\/(?:architecture|testing)\.md\)/g;
const POINTER = 'To read these pages with their pictures, run **Kube Headroom: Open the Manual** in VS Code.';

const readme = readFileSync('README.md', 'utf8');
// A store resolves only absolute links, and the project has no public address to make them absolute with.
const removeRelativeLinks = (text) => text.replace(RELATIVE_IMAGE, '').replace(RELATIVE_LINK, '$1');
writeFileSync('dist/store.md', removeRelativeLinks(readme).replace(/^## Manual\n/m, `$&\n${POINTER}\n`));
writeFileSync('dist/store-changelog.md', removeRelativeLinks(readFileSync('CHANGELOG.md', 'utf8')));
const manual = readme.replace(CONTRIBUTOR_LINK, '$1').replace(RELATIVE_LINK, '[$1](../$2)');
// vsce packages the changelog under a lower-case name.
writeFileSync('dist/manual.md', manual.replace('CHANGELOG.md', 'changelog.md'));
