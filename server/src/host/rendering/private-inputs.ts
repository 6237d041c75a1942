// Helm and Kustomize quote their input in error messages, and that input may be a file that was never committed.
import { relativeTo } from '../../base/paths';
import { MASK, redactSecrets } from '../../base/redact';
import type { RenderJob } from '../../render/job';
import { tryOrUndefined, type Disk } from '../files/disk';
import { isIndexable } from '../files/workspace-files';
import { findCheckoutRoot } from '../git/repositories';
import { GitIgnore } from '../indexing/git-ignore';

/** Go prints a slice of bytes as a list of numbers. */
const BYTE_LIST = /\[\d{1,3}(?: \d{1,3}){2,}\]/g;
/** Templates and dependencies are code, even where git ignores them, and errors in them are worth reading. */
const CHART_CODE = /(?:^|\/)(?:templates|charts)\/|\.(?:tpl|md|lock|tgz)$/;
/** A shorter value, such as a number or `yes`, occurs in any message. */
const SHORTEST_VALUE = 4;
const MAX_FILE_BYTES = 2 ** 20;
/** Kustomize lists all the literals of a generator, a Secret's too, and then the one that it rejects. */
const LITERALS = /literal sources \[.*\]: (invalid literal source )?(?:.*(?=, expected key=value))?/s;

type JobInputs = Pick<RenderJob, 'folder' | 'inputs'>;

/** Masks whatever a program's error message quotes from a git-ignored file, or from a data file such as `.env`. */
export function redactPrivateInputs(message: string, job: JobInputs, disk: Disk): string {
  const gitIgnore = new GitIgnore(findCheckoutRoot(job.folder) ?? job.folder);
  const secrets = listDataInputs(job)
    .filter((path) => !(isIndexable(path) || path.endsWith('.gotmpl')) || gitIgnore.ignores(path))
    .flatMap((path) => listValues(job.inputs.get(path)?.text ?? readSmallFile(disk, path)));
  const withoutLiterals = message.replace(LITERALS, (_, rejection?: string) =>
    rejection ? `${rejection}${MASK}` : `literal sources ${MASK}: `,
  );
  return redactSecrets(withoutLiterals.replace(BYTE_LIST, MASK), secrets);
}

/** Whether a job may take values from a file that git ignores. */
export function hasIgnoredInput(job: JobInputs, disk: Disk): boolean {
  const gitIgnore = new GitIgnore(findCheckoutRoot(job.folder) ?? job.folder);
  return listDataInputs(job).some((path) => gitIgnore.ignores(path) && disk.stat(path)?.isFile());
}

function listDataInputs({ folder, inputs }: JobInputs): string[] {
  const isChart = inputs.has(`${folder}/Chart.yaml`);
  return [...inputs.keys()].filter(
    (path) => !(isChart && path.startsWith(folder) && CHART_CODE.test(relativeTo(folder, path))),
  );
}

function readSmallFile(disk: Disk, path: string): string {
  const stats = disk.stat(path);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? (tryOrUndefined(() => disk.readText(path)) ?? '') : '';
}

/** Returns each line without its YAML key, and each word in it, because a message may quote either. */
function listValues(text: string): string[] {
  return text
    .split(/\r?\n/)
    .map((line) => line.replace(/^[\s-]*(?:["']?[\w./-]+["']?:(?: |$))?/, '').trim())
    .flatMap((value) => [value, ...value.split(/[\s"'=,:{}[\]\uFFFD]+/)])
    .filter(({ length }) => length >= SHORTEST_VALUE);
}
