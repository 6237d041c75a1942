// Helm and Kustomize quote their input in error messages, and that input may be a file that was never committed.
import { readFileSync } from 'node:fs';
import { ancestorsOf, relativeTo } from '../base/paths';
import { MASK, redactSecrets } from '../base/redact';
import type { RenderJob } from '../render/job';
import { isIndexable, statOf, type Disk } from './disk';
import { GitIgnore } from './git-ignore';
import { ifPossible } from './if-possible';

/** Go prints a slice of bytes as a list of numbers. */
const BYTE_LIST = /\[\d{1,3}(?: \d{1,3}){2,}\]/g;
/** Templates and dependencies are code, even where git ignores them, and errors in them are worth reading. */
const CHART_CODE = /(?:^|\/)(?:templates|charts)\/|\.(?:tpl|md|lock|tgz)$/;
/** A shorter value, such as a number or `yes`, occurs in any message. */
const SHORTEST_VALUE = 4;
const MAX_FILE_BYTES = 2 ** 20;

/** Masks whatever a program's error message quotes from a git-ignored file, or from a data file such as `.env`. */
export function redactPrivateInputs(message: string, job: Pick<RenderJob, 'folder' | 'inputs'>, disk: Disk): string {
  const root = [...ancestorsOf(job.folder)].find((folder) => statOf(`${folder}/.git`)) ?? job.folder;
  const gitIgnore = new GitIgnore(root);
  const isChart = job.inputs.has(`${job.folder}/Chart.yaml`);
  const secrets = [...job.inputs].flatMap(([path, { text }]) => {
    const isCode = isChart && path.startsWith(job.folder) && CHART_CODE.test(relativeTo(job.folder, path));
    if (isCode || (isIndexable(path) && !gitIgnore.ignores(path))) return [];
    return listValues(text ?? readSmallFile(disk.placeOf(path)));
  });
  return redactSecrets(message.replace(BYTE_LIST, MASK), secrets);
}

function readSmallFile(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? (ifPossible(() => readFileSync(path, 'utf8')) ?? '') : '';
}

/** Each line without its YAML key, and each short word in it. Long words are found as fragments of the line. */
function listValues(text: string): string[] {
  return text
    .split(/\r?\n/)
    .map((line) => line.replace(/^[\s-]*(?:["']?[\w./-]+["']?:(?: |$))?/, '').trim())
    .flatMap((value) => [value, ...value.split(/[\s"'=,:{}[\]\uFFFD]+/)])
    .filter(({ length }) => length >= SHORTEST_VALUE);
}
