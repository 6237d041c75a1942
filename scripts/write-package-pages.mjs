// Derives two pages of the packaged extension from the README: its store page, and the start page of its manual.
import { readFileSync, writeFileSync } from 'node:fs';

const RELATIVE_IMAGE = /^!\[[^\]]*\]\((?!https:)[^)]*\)\n+/gm;
const RELATIVE_LINK = /\[([^\]]*)\]\((?!https:|#)([^)]*)\)/g;
const POINTER = 'To read these pages with their pictures, run **Kube Headroom: Open the Manual** in VS Code.';

const readme = readFileSync('README.md', 'utf8');
// A store resolves only absolute links, and the project has no public address to make them absolute with.
const storePage = readme.replace(RELATIVE_IMAGE, '').replace(RELATIVE_LINK, '$1');
writeFileSync('dist/store.md', storePage.replace(/^## Manual\n/m, `$&\n${POINTER}\n`));
writeFileSync('dist/manual.md', readme.replace(RELATIVE_LINK, '[$1](../$2)'));
