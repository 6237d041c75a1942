import type { Reading } from '../../manifest/manifest';
import { readSourceFile, SourceFile } from '../../manifest/source-file';

interface Job {
  readonly text: string;
  readonly reading: Reading;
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
  *parse(path: string, text: string, reading: Reading, placed: SourceFile | undefined): Generator<void, SourceFile> {
    if (placed?.reading === reading && placed.text === text) return placed;
    let job = this.jobs.get(path);
    if (job?.reading !== reading || job.text !== text) {
      const previous = [job?.result, placed].find((one) => one?.reading === reading);
      this.jobs.set(path, (job = { text, reading, steps: readSourceFile(path, text, reading, previous) }));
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
      job.result = new SourceFile(path, job.text, job.reading, []);
    }
    return true;
  }
}
