import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { FixFilter, ValueCounts } from '../analysis/results';
import { compareText, uniqueBy } from '../base/collections';
import { finish } from '../base/task';
import { getFileId, REAL_DISK } from '../host/files/disk';
import { rewriteFile, type Rewrite } from '../host/files/write-files';
import { plural } from '../kubernetes/formatting';
import { applySplices } from '../syntax/edit/changes';
import type { Session } from './session';
import { expandPaths, listSourcesOutside } from './sources-outside';
import type { CheckOptions } from './subcommands';
import { printError, writePatch } from './terminal';

/** A fix changes the rendered output, which may reveal another finding, so fixing is repeated. */
const MAX_PASSES = 10;

type FixOptions = Pick<CheckOptions, 'unsafe' | 'rule'>;

type FixedFile = Rewrite & ValueCounts;

export async function writeFixes(session: Session, options: FixOptions): Promise<void> {
  const fixed: FixedFile[] = [];
  const unwritable = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const { length } = fixed;
    for (const file of dropLinkedDuplicates(computeFixedFiles(session, options)).filter(
      ({ path }) => !unwritable.has(path),
    )) {
      const obstacle = rewriteFile(file, session.roots);
      if (obstacle) {
        session.fail(`${session.toDisplayName(file.path)} was not fixed: ${obstacle}.`);
        unwritable.add(file.path);
      } else fixed.push(file);
    }
    if (fixed.length === length) break;
    const written = new Set(fixed.slice(length).map(({ path }) => getFileId(path)));
    await session.reload(session.files.filter((path) => written.has(getFileId(path))));
  }
  if (fixed.length > 0) printError(`fixed ${summarizeFixes(fixed)}`);
}

export function printDiff(session: Session, options: FixOptions): void {
  const files = dropLinkedDuplicates(computeFixedFiles(session, options));
  for (const { path, before, after } of files) {
    const name = session.toDisplayName(path);
    const isParameterFile = session.analysis.fileAt(path)?.options.role === 'parameters';
    writePatch(
      (context) =>
        createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
          context,
          headerOptions: FILE_HEADERS_ONLY,
        }),
      isParameterFile,
    );
  }
  if (files.some(({ guessed }) => guessed > 0)) printError(`this would fix ${summarizeFixes(files)}`);
}

/** Returns the fixed text of each file, without writing it. A finding in a base may be fixed in the named overlay. */
function computeFixedFiles(session: Session, { unsafe: allowsUnsafe, rule: rules = [] }: FixOptions): FixedFile[] {
  const unsafe = allowsUnsafe === true;
  const { analysis, files } = session;
  const checked = new Set([...files, ...listSourcesOutside(session)]);
  // Naming an environment's values file right-sizes that environment, even where the findings are in its chart or base.
  const renderSources = analysis.hasUsageFiles
    ? [...new Set(files.flatMap((path) => analysis.listAffectedRenders(path)))].flatMap(({ sources }) =>
        expandPaths(analysis, sources),
      )
    : [];
  const isWanted: FixFilter = (diagnostic, fix) =>
    (checked.has(diagnostic.file) || diagnostic.rule.rightSizes === true) && isChosen(diagnostic, fix);
  const isChosen: FixFilter = ({ rule, severity }, { safe, explicitOnly }) =>
    rules.length > 0
      ? rules.includes(rule.id) && (safe || unsafe)
      : // Hints are matters of taste, which no batch run should settle unasked.
        safe || (unsafe && severity !== 'hint' && !explicitOnly);
  const { splices, values } = finish(analysis.fixAll([...new Set([...checked, ...renderSources])], isWanted, files));
  return [...splices].map(([path, list]) => {
    const before = analysis.getRawText(path) ?? '';
    return {
      path,
      before,
      after: applySplices(before, list),
      written: 0,
      guessed: 0,
      measured: 0,
      ...values.get(path),
    };
  });
}

/** Keeps one path for each file that symbolic links reach by several, and prefers the path that is not a link. */
function dropLinkedDuplicates(files: readonly FixedFile[]): FixedFile[] {
  const isLink = ({ path }: FixedFile): number => Number(REAL_DISK.linkStat(path)?.isSymbolicLink() ?? false);
  const chosen = uniqueBy(
    files.toSorted((left, right) => isLink(left) - isLink(right)),
    ({ path }) => getFileId(path),
  );
  return chosen.sort((left, right) => compareText(left.path, right.path));
}

function summarizeFixes(files: readonly FixedFile[]): string {
  const sum = (key: keyof ValueCounts): number => files.reduce((total, file) => total + file[key], 0);
  const [count, guessed] = [plural(new Set(files.map(({ path }) => path)).size, 'file'), sum('guessed')];
  const done = `${count}${sum('measured') > 0 ? ', based on measured usage where available' : ''}.`;
  if (guessed === 0) return done;
  const guesses = guessed === 1 ? 'is a guess. Check it' : 'are guesses. Check them';
  return `${done} ${guessed} of the ${plural(sum('written'), 'new value')} ${guesses} against actual usage.`;
}
