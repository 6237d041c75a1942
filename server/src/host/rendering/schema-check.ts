// Lets Helm check a release's values against the schemas of its charts, in the run that renders it.
import { gunzipSync } from 'node:zlib';
import { MAX_FILE_SIZE } from '../../analysis/inputs';
import { isInside, relativeTo } from '../../base/paths';
import { SKIP_SCHEMA_FLAG, STAGED_FOLDER, type RenderJob, type RenderOutcome, type StagedFile } from '../../render/job';
import { tryOrUndefined, type Disk } from '../files/disk';
import { hasExternalReference, removeExternalReferences } from './offline-schema';

/** Valid values take one run. Values that Helm rejects are rendered again without the check, to show their sizes. */
export async function runWithSchemaCheck(
  job: RenderJob,
  disk: Disk,
  run: (version: RenderJob) => Promise<RenderOutcome>,
): Promise<RenderOutcome> {
  if (!job.checksSchema) return run(job);
  const offlineJob = toOfflineJob(job, disk);
  const checked = offlineJob && (await run(offlineJob));
  if (checked && !checked.violations) return checked;
  const outcome = await run(withHelmArguments({ ...job, checksSchema: false }, (args) => [...args, SKIP_SCHEMA_FLAG]));
  return { ...outcome, violations: checked?.violations };
}

/** Returns a job whose schemas refer to no other document, or undefined if a packaged chart's schema may. */
function toOfflineJob(job: RenderJob, disk: Disk): RenderJob | undefined {
  const { folder, inputs, stage } = job;
  const staged = stage.filter(({ path }) => isInside(path, STAGED_FOLDER));
  const chart: readonly StagedFile[] =
    staged.length > 0
      ? staged
      : [...inputs.keys()]
          .filter((path) => isInside(path, folder))
          .map((from) => ({ path: `${STAGED_FOLDER}/${relativeTo(folder, from)}`, from }));
  const replacements: StagedFile[] = [];
  for (const file of chart) {
    if (/\/charts\/[^/]+\.tgz$/.test(file.path) && 'from' in file && mayReferToOthers(file.from, disk))
      return undefined;
    if (!file.path.endsWith('/values.schema.json')) continue;
    const text = 'text' in file ? file.text : (tryOrUndefined(() => disk.readText(file.from)) ?? '');
    if (!hasExternalReference(text)) continue;
    const schema = tryOrUndefined(() => removeExternalReferences(JSON.parse(text.replace(/^\uFEFF/, ''))));
    replacements.push({ path: file.path, text: JSON.stringify(schema ?? {}) });
  }
  if (replacements.length === 0) return job;
  return withHelmArguments({ ...job, stage: [...chart, ...stage, ...replacements] }, (args) =>
    args.map((argument) => (argument === folder ? STAGED_FOLDER : argument)),
  );
}

/** Searches all files of a package. A package inside it, whose name ends a field of a tar header, is not opened. */
function mayReferToOthers(path: string, disk: Disk): boolean {
  const tar = tryOrUndefined(() => gunzipSync(disk.readBytes(path), { maxOutputLength: MAX_FILE_SIZE }));
  return (
    !tar ||
    tar.includes('.tgz\0') ||
    (tar.includes('values.schema.json') && hasExternalReference(tar.toString('latin1')))
  );
}

/** Changes the arguments of the first step. Any later steps are post-renderers. */
function withHelmArguments(job: RenderJob, change: (args: readonly string[]) => string[]): RenderJob {
  const steps = job.steps.map((step, index) =>
    index > 0
      ? step
      : { ...step, commands: step.commands.map((command) => ({ ...command, args: change(command.args) })) },
  );
  return { ...job, steps };
}
