// Of all that is not counted, what a change may have touched.
import { groupBy, isDeepEqual } from '../../base/collections';
import { pairUp } from '../../base/pairs';
import { folderOf, nameOf } from '../../base/paths';
import type { Manifest } from '../../manifest/manifest';
import { declaredIn } from '../../render/deploy/declared';
import type { NotCompared } from '../change-model';
import type { AnalysisContext } from '../context';
import { addressLookupIn } from '../rendering/file-view';
import type { GapSubject } from '../rendering/gap-notices';
import { inputPathsOf } from '../rendering/jobs';
import type { NotCounted } from '../results';
import { sourceAround } from '../workspace/workspace';

interface Side<T> {
  readonly context: AnalysisContext;
  readonly gaps: readonly T[];
  readonly subjects: ReadonlyMap<NotCounted, GapSubject>;
}

export function compareGaps<T extends NotCounted>(
  before: Side<T>,
  after: Side<T>,
  changed: ReadonlySet<string>,
): { notCompared: (T & NotCompared)[]; untouched: T[] } {
  const titleOf = ({ kind, name, environment, namespace }: T): string =>
    [kind, name, environment, namespace].join('\0');
  const earlierOf = pairUp(before.gaps, after.gaps, [
    { keyOf: (one) => [titleOf(one), one.reason, one.location.file].join('\0') },
    { keyOf: (one) => titleOf(one) + one.reason },
    { keyOf: titleOf },
    // A guessed namespace changes with the files around it.
    { keyOf: (one) => titleOf({ ...one, namespace: undefined }) + one.location.file },
  ]);
  const isTouched = (later: T): boolean => {
    const earlier = earlierOf.get(later);
    return (
      earlier?.reason !== later.reason ||
      !isDeepEqual(textsOf(before, earlier), textsOf(after, later)) ||
      readsAny(after, later, changed)
    );
  };
  const lasting = new Set(earlierOf.values());
  const byTouch = groupBy(after.gaps, isTouched);
  return {
    notCompared: [
      ...(byTouch.get(true) ?? []).map((one) => ({
        ...one,
        side: earlierOf.has(one) ? ('both' as const) : ('after' as const),
      })),
      ...before.gaps.filter((one) => !lasting.has(one)).map((one) => ({ ...one, side: 'before' as const })),
    ],
    untouched: byTouch.get(false) ?? [],
  };
}

export function unreadableSubmodule(folder: string): NotCompared {
  const start = { line: 0, character: 0 };
  return {
    side: 'before',
    cause: 'unsupported',
    reason: 'its earlier commit is not here',
    kind: 'Submodule',
    name: nameOf(folder),
    environment: undefined,
    namespace: undefined,
    location: { file: folder, range: { start, end: start } },
  };
}

/** Of the object that asks for it, and of the ConfigMaps and Secrets that this names. */
function textsOf({ context: { workspace }, subjects }: Side<NotCounted>, gap: NotCounted): string[] {
  const { uncounted, document } = subjects.get(gap) ?? {};
  const address = uncounted?.deployment?.by?.address;
  const text =
    ((document ?? (address && addressLookupIn(workspace)(address)?.document)) as Manifest | undefined)?.text ?? '';
  const source =
    address && /(?:values|substitute)From/.test(text) ? sourceAround(workspace, address)?.source : undefined;
  const stores = source ? [...declaredIn(source), ...workspace.declared.values().flat()] : [];
  const named = stores.filter(({ role, name }) => role === 'store' && text.includes(name));
  return [text, ...named.map(({ manifest }) => manifest.text).sort()];
}

function readsAny(side: Side<NotCounted>, gap: NotCounted, changed: ReadonlySet<string>): boolean {
  const { uncounted, document } = side.subjects.get(gap) ?? {};
  if (!uncounted) return !document && changed.has(gap.location.file);
  if (uncounted.renderable) return inputPathsOf(side.context, uncounted.renderable).some((path) => changed.has(path));
  // What cannot be followed has its folder and its values files not looked up, so they are known only by their names.
  const [text = ''] = textsOf(side, gap);
  const folders = [...text.matchAll(/\bpath["']?: *["']?(?:\.\/)?(\w[\w./-]*\w)/g)].map(
    ([, folder = '']) => `/${folder}/`,
  );
  const isTemplated = text.includes('{{');
  return [...changed].some(
    (path) =>
      folders.some((folder) => path.includes(folder)) ||
      text.includes(isTemplated ? `/${nameOf(path)}` : `${nameOf(folderOf(path))}/${nameOf(path)}`) ||
      text.includes(`$values/${nameOf(path)}`),
  );
}
