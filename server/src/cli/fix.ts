import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import type { FixFilter, ValueCounts } from '../analysis/results';
import { compareText, uniqueBy } from '../base/collections';
import { finish } from '../base/task';
import { identityOf, REAL_DISK } from '../host/files/disk';
import { rewriteFile, type Rewrite } from '../host/files/write-files';
import { plural } from '../kubernetes/units';
import { applySplices } from '../syntax/edit/changes';
import type { Session } from './session';
import { filesAmong, sourcesOutside } from './sources-outside';
import type { CheckOptions } from './subcommands';
import { complain, writePatch } from './terminal';

/** A fix changes what is rendered, which may bring out another finding. */
const MAX_PASSES = 10;

type Choice = Pick<CheckOptions, 'unsafe' | 'rule'>;

type FixedFile = Rewrite & ValueCounts;

export async function writeFixes(session: Session, choice: Choice): Promise<void> {
  const fixed: FixedFile[] = [];
  const refused = new Set<string>();
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const { length } = fixed;
    for (const file of oncePerFile(fixedFiles(session, choice)).filter(({ path }) => !refused.has(path))) {
      const obstacle = rewriteFile(file, session.roots);
      if (obstacle) {
        session.fail(`${session.nameOf(file.path)} was not fixed: ${obstacle}.`);
        refused.add(file.path);
      } else fixed.push(file);
    }
    if (fixed.length === length) break;
    const written = new Set(fixed.slice(length).map(({ path }) => identityOf(path)));
    await session.reload(session.files.filter((path) => written.has(identityOf(path))));
  }
  if (fixed.length > 0) complain(`fixed ${summaryOf(fixed)}`);
}

export function printDiff(session: Session, choice: Choice): void {
  const files = oncePerFile(fixedFiles(session, choice));
  for (const { path, before, after } of files) {
    const name = session.nameOf(path);
    writePatch((context) =>
      createTwoFilesPatch(`a/${name}`, `b/${name}`, before, after, undefined, undefined, {
        context,
        headerOptions: FILE_HEADERS_ONLY,
      }),
    );
  }
  if (files.some(({ guessed }) => guessed > 0)) complain(`this would fix ${summaryOf(files)}`);
}

/** A finding in a base may have its fix in the overlay that was named. */
function fixedFiles(session: Session, { unsafe: allowsUnsafe, rule: rules = [] }: Choice): FixedFile[] {
  const unsafe = allowsUnsafe === true;
  const { analysis, files } = session;
  const checked = new Set([...files, ...sourcesOutside(session)]);
  // To name an environment's values file is to right-size that, wherever its values are from.
  const behind = analysis.hasUsageFiles
    ? [...new Set(files.flatMap((path) => analysis.rendersOf(path)))].flatMap(({ sources }) =>
        filesAmong(analysis, sources),
      )
    : [];
  const isWanted: FixFilter = (diagnostic, fix) =>
    (checked.has(diagnostic.file) || diagnostic.rule.rightSizes === true) && isChosen(diagnostic, fix);
  const isChosen: FixFilter = ({ rule, severity }, { safe, onRequest }) =>
    rules.length > 0
      ? rules.includes(rule.id) && (safe || unsafe)
      : // Hints are matters of taste, which no batch run should settle unasked.
        safe || (unsafe && severity !== 'hint' && !onRequest);
  const { splices, values } = finish(analysis.fixAll([...new Set([...checked, ...behind])], isWanted, files));
  return [...splices].map(([path, list]) => {
    const before = analysis.rawTextOf(path) ?? '';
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

/** A file with several paths is fixed under one, and under its real one if that is among them. */
function oncePerFile(files: readonly FixedFile[]): FixedFile[] {
  const isLink = ({ path }: FixedFile): number => Number(REAL_DISK.linkStat(path)?.isSymbolicLink() ?? false);
  const chosen = uniqueBy(
    files.toSorted((left, right) => isLink(left) - isLink(right)),
    ({ path }) => identityOf(path),
  );
  return chosen.sort((left, right) => compareText(left.path, right.path));
}

function summaryOf(files: readonly FixedFile[]): string {
  const sum = (key: keyof ValueCounts): number => files.reduce((total, file) => total + file[key], 0);
  const [count, guessed] = [plural(new Set(files.map(({ path }) => path)).size, 'file'), sum('guessed')];
  const done = `${count}${sum('measured') > 0 ? ', from measured use where there is some' : ''}.`;
  if (guessed === 0) return done;
  const guesses = guessed === 1 ? 'is a guess. Check it' : 'are guesses. Check them';
  return `${done} ${guessed} of the ${plural(sum('written'), 'value')} written ${guesses} against real use.`;
}
