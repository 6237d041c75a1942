import { nameOf } from '../../base/paths';
import { rootFieldOf } from '../../manifest/field';
import type { SourceFile } from '../../manifest/source-file';
import type { Remote } from '../remotes';

export const CHART_FILE = 'Chart.yaml';
export const DEFAULTS_FILE = 'values.yaml';
/** Charts of API version v1 list their dependencies in this file. */
export const REQUIREMENTS_FILE = 'requirements.yaml';
export const LOCK_FILES = ['Chart.lock', 'requirements.lock'];
const DEPENDENCY_KEYS = ['name', 'alias', 'version', 'repository', 'condition'];

export interface Dependency {
  readonly name: string;
  readonly alias: string | undefined;
  readonly version: string;
  readonly repository: string;
  /** The dotted paths of the values that can disable the dependency: its `condition` and its `tags`. */
  readonly conditions: readonly string[];
}

/** The content of a Chart.yaml, or of a requirements or lock file beside it. */
export interface ChartFile {
  readonly name: string | undefined;
  /** A library chart only provides templates to other charts, and cannot be rendered. */
  readonly isLibrary: boolean;
  readonly dependencies: readonly Dependency[];
}

/** A chart, or one of its subcharts at any depth. */
export interface ChartPart {
  readonly name: string;
  /** The path of this chart's values within the values of the release. */
  readonly keys: readonly string[];
  /** The folder that has the chart's files, or will have them once fetched. Undefined if only a package has them. */
  readonly folder: string | undefined;
  /** The path at which Helm expects the chart, relative to the top chart's folder. */
  readonly expectedPath: string;
  /** The chart is not in its parent's `charts` folder, and must be copied there in the staging folder. */
  readonly isExternal: boolean;
  /** `folder` contains a Chart.yaml. */
  readonly isPresent: boolean;
  readonly remote?: Remote | undefined;
  readonly conditions: readonly string[];
}

export function readChartFile({ path, manifests: [first] }: SourceFile): ChartFile | undefined {
  const root = first && rootFieldOf(first.manifest);
  const dependencies = (root?.get('dependencies').items() ?? []).map((item) => {
    const [name = '', alias, version = '', repository = '', condition] = DEPENDENCY_KEYS.map((key) =>
      item.get(key).string(),
    );
    const tags = item.get('tags').strings();
    const conditions = [...(condition?.split(/\s*,\s*/) ?? []), ...tags.map((tag) => `tags.${tag}`)];
    return { name, alias, version, repository, conditions };
  });
  if (nameOf(path) !== CHART_FILE && dependencies.length === 0) return undefined;
  return { name: root?.get('name').string(), isLibrary: root?.get('type').string() === 'library', dependencies };
}
