import { accessSync, constants, readFileSync } from 'node:fs';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import writeFileAtomic from 'write-file-atomic';
import { finish } from '../base/task';
import { plural } from '../kubernetes/units';
import { applySplices } from '../syntax/edit/changes';
import type { Session } from './session';
import { complain } from './terminal';

/** A fix changes what is rendered, which may bring out another finding. */
const MAX_PASSES = 5;

interface Rewrite {
  readonly path: string;
  readonly before: string;
  readonly after: string;
}

export async function writeFixes(session: Session, unsafe: boolean): Promise<void> {
  const written = new Set<string>();
  const refused = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const paths: string[] = [];
    for (const rewrite of rewritesOf(session, unsafe).filter(({ path }) => !refused.has(path))) {
      const obstacle = await write(rewrite);
      if (obstacle) session.fail(`${session.nameOf(rewrite.path)} was not fixed: ${obstacle}.`);
      (obstacle ? refused : written).add(rewrite.path);
      if (!obstacle) paths.push(rewrite.path);
    }
    if (paths.length === 0) break;
    await session.reload(paths);
  }
  if (written.size > 0) complain(`fixed ${plural(written.size, 'file')}.`);
}

export function printDiff(session: Session, unsafe: boolean): void {
  for (const { path, before, after } of rewritesOf(session, unsafe)) {
    const name = session.nameOf(path);
    const patch = createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
      context: 3,
      headerOptions: FILE_HEADERS_ONLY,
    });
    // A piped diff must apply byte for byte, but a terminal must not be sent escape codes.
    process.stdout.write(process.stdout.isTTY ? patch.replace(/[^\P{Cc}\t\n]/gu, '') : patch);
  }
}

function rewritesOf({ analysis, files }: Session, unsafe: boolean): Rewrite[] {
  // Hints are matters of taste, which no batch run should settle.
  const { splices } = finish(
    analysis.fixAll(files, ({ severity }, { safe }) => safe || (unsafe && severity !== 'hint')),
  );
  return [...splices].map(([path, list]) => {
    const before = analysis.rawTextOf(path) ?? '';
    return { path, before, after: applySplices(before, list) };
  });
}

/** Returns why the file was left alone. */
async function write({ path, before, after }: Rewrite): Promise<string | undefined> {
  try {
    const bytes = readFileSync(path);
    // Through a link, the same file may have been fixed a moment ago.
    if (bytes.equals(Buffer.from(after))) return undefined;
    if (!bytes.equals(Buffer.from(before))) return 'it is not valid UTF-8, or it changed during the run';
    accessSync(path, constants.W_OK);
    await writeFileAtomic(path, after);
    return undefined;
  } catch (error) {
    return `it could not be written (${(error as NodeJS.ErrnoException).code ?? String(error)})`;
  }
}
