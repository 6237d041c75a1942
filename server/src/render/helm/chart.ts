import { nameOf } from '../../base/paths';
import { rootFieldOf } from '../../manifest/field';
import type { SourceFile } from '../../manifest/source-file';
import type { Remote } from '../remotes';

export const CHART_FILE = 'Chart.yaml';
export const DEFAULTS_FILE = 'values.yaml';
/** Charts of API version v1 list their dependencies apart. */
export const REQUIREMENTS_FILE = 'requirements.yaml';
export const LOCK_FILES = ['Chart.lock', 'requirements.lock'];
const DEPENDENCY_KEYS = ['name', 'alias', 'version', 'repository', 'condition'];

export interface Dependency {
  readonly name: string;
  readonly alias: string | undefined;
  readonly version: string;
  readonly repository: string;
  /** Dotted paths in the values that switch it off. */
  readonly switches: readonly string[];
}

/** What a Chart.yaml says, or a file beside it that lists dependencies. */
export interface ChartFile {
  readonly name: string | undefined;
  /** A library chart only lends its templates to others. */
  readonly isLibrary: boolean;
  readonly dependencies: readonly Dependency[];
}

/** A chart, or one of its subcharts at any depth. */
export interface ChartPart {
  readonly name: string;
  /** Where its values are within those of the release. */
  readonly keys: readonly string[];
  /** Where its files are, or will be once it is fetched. Undefined where only a package can supply them. */
  readonly folder: string | undefined;
  /** Where Helm expects it, from the top chart's folder. */
  readonly within: string;
  /** It lies elsewhere, and is put there on the stage. */
  readonly isMounted: boolean;
  readonly isInView: boolean;
  readonly remote?: Remote | undefined;
  readonly switches: readonly string[];
}

export function readChartFile({ path, manifests: [first] }: SourceFile): ChartFile | undefined {
  const root = first && rootFieldOf(first.manifest);
  const dependencies = (root?.get('dependencies').items() ?? []).map((item) => {
    const [name = '', alias, version = '', repository = '', condition] = DEPENDENCY_KEYS.map((key) =>
      item.get(key).string(),
    );
    const tags = item.get('tags').strings();
    const switches = [...(condition?.split(/\s*,\s*/) ?? []), ...tags.map((tag) => `tags.${tag}`)];
    return { name, alias, version, repository, switches };
  });
  if (nameOf(path) !== CHART_FILE && dependencies.length === 0) return undefined;
  return { name: root?.get('name').string(), isLibrary: root?.get('type').string() === 'library', dependencies };
}
