import type { DecodeOptions } from '../../manifest/manifest';
import { readSourceFile, SourceFile } from '../../manifest/source-file';

interface Job {
  readonly text: string;
  readonly options: DecodeOptions;
  readonly steps: Generator<void, SourceFile>;
  result?: SourceFile;
}

/** Files that are being parsed ahead of being placed. Callers who want the same text share one parse. */
export class Staging {
  /** How many documents have been parsed. */
  parsed = 0;
  private readonly jobs = new Map<string, Job>();

  constructor(private readonly onFailure: (where: string, error: unknown) => void) {}

  /** Documents that `placed` or an earlier job holds are not parsed again. */
  *parse(
    path: string,
    text: string,
    options: DecodeOptions,
    placed: SourceFile | undefined,
  ): Generator<void, SourceFile> {
    if (placed?.options === options && placed.text === text) return placed;
    let job = this.jobs.get(path);
    if (job?.options !== options || job.text !== text) {
      const previous = [job?.result, placed].find((one) => one?.options === options);
      this.jobs.set(path, (job = { text, options, steps: readSourceFile({ file: path }, text, options, [previous]) }));
    }
    while (!this.advance(path, job)) yield;
    return job.result as SourceFile;
  }

  release(path: string): void {
    this.jobs.delete(path);
  }

  private advance(path: string, job: Job): boolean {
    if (job.result) return true;
    try {
      const step = job.steps.next();
      if (!step.done) return false;
      job.result = step.value;
      this.parsed += step.value.decoded;
    } catch (error) {
      this.onFailure(`Reading ${path}`, error);
      job.result = new SourceFile({ file: path }, job.text, job.options, []);
    }
    return true;
  }
}
