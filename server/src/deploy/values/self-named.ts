// Tells a cluster that happens to be called `base` or `default` from the values that all clusters share.
import { groupBy } from '../../base/collections';
import { scanTopLevel } from '../../syntax/scan/top-level';
import type { TextDeriver } from '../sources';
import { scanValuesKeys } from './keys';
import { labelEnvironment, readSuffix } from './labels';
import type { MatchedFile } from './match';

interface SelfName {
  /** The first top-level key whose value is the name in the file's own name, as `name: prod` in values-prod.yaml. */
  readonly key: string;
  readonly allKeys: readonly string[];
}

/**
 * A file such as values-base.yaml is an environment of its own if it states its name as a sibling does, and that
 * sibling sets all of its top-level keys and so does not build on it.
 */
export function separateSelfNamed(files: readonly MatchedFile[], derive: TextDeriver): MatchedFile[] {
  const byChart = groupBy(files, ({ chart }) => chart);
  return files.map((file) => {
    const own = file.role === 'shared' ? readSelfName(file.path, derive) : undefined;
    const isPeer = ({ path, role }: MatchedFile): boolean => {
      const other = own && role === 'main' ? readSelfName(path, derive) : undefined;
      return other !== undefined && other.key === own?.key && own.allKeys.every((key) => other.allKeys.includes(key));
    };
    return own && byChart.get(file.chart)?.some(isPeer)
      ? { ...file, ...labelEnvironment(readSuffix(file.path) ?? '') }
      : file;
  });
}

export function readSelfName(path: string, derive: TextDeriver): SelfName | undefined {
  const words = derive(listTopLevelWords, path) ?? [];
  const [key] = words.find(([, word]) => word === readSuffix(path)) ?? [];
  return key === undefined ? undefined : { key, allKeys: words.map(([name]) => name) };
}

function listTopLevelWords({ text }: { text: string }): [key: string, word: string][] {
  const { values } = scanTopLevel(text.trimStart(), scanValuesKeys({ text })?.keys ?? []);
  return [...values].map(([key, { word }]) => [key, word]);
}
