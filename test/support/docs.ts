import { readdirSync, readFileSync } from 'node:fs';

export const PAGES = [
  'README.md',
  ...readdirSync('docs', { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];

/** Every fenced block in the manual, with the heading that it stands under. */
export const EXAMPLES = PAGES.flatMap((page) =>
  [...readFileSync(page, 'utf8').matchAll(/^```(\w*)\n([^]*?)^```$/gm)].map(
    ({ 1: language, 2: code, index, input }) => ({
      page,
      heading: [...input.slice(0, index).matchAll(/^##+ (.*)/gm)].at(-1)?.[1],
      language,
      code,
    }),
  ),
);

/** The sections of the manual that each describe an example folder, with the sections that hold its files. */
export const WORKED_FOLDERS = {
  Helm: ['Helm'],
  Kustomize: ['Kustomize'],
  'An Application': ['Helm', 'An Application'],
  'A Kustomization and a HelmRelease': ['Kustomize', 'A Kustomization and a HelmRelease'],
  'A Template': ['A Template'],
  'Two environments': ['Helm', 'Two environments'],
};

export const isInWorkedFolder = ({ page, heading }) =>
  ['docs/set-up.md', 'docs/reference/deployment-tools.md'].includes(page) && heading in WORKED_FOLDERS;

export const isWorkedDiff = ({ code }) => code.startsWith('$ kube-headroom diff\n');
