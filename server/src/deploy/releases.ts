// Helm releases: those that a deployer asks for, and those that are guessed from the names of values files.
import { getBaseName, getFolder } from '../base/paths';
import type { ReleaseOptions } from '../render/helm/release';
import { helm } from '../render/helm/renderer';
import { createRenderId, type Renderable } from '../render/renderer';
import type { WorkspaceFiles } from './sources';
import type { RenderSource } from './tool';

export const MAX_RELEASE_NAME = 53;

const VARIABLE = /\$\{(\w+)(?::?[=-]([^{}]*)|[^{}]*)\}/g;
const ENVIRONMENT_VALUES_FILE = /^values[-.](.+)\.ya?ml$/;
const NOT_AN_ENVIRONMENT = /(?:^|[-.])(?:schema|examples?|samples?|template|tpl|secrets?|enc|sops|orig|bak)$/;
/** A file such as values-common.yaml applies to every environment, before the environment's own values. */
const ALL_ENVIRONMENTS = /^(?:common|shared|global|defaults?)$/;

export function toReleaseSource(chart: string, options: ReleaseOptions, workspace: WorkspaceFiles): RenderSource {
  const files = options.values.filter((values) => 'file' in values);
  const lacksValues = files.some(({ file, isOptional }) => !isOptional && !workspace.exists(file));
  return { renderable: workspace.catalog.get(helm).release(chart, options), lacksValues };
}

/** Helm rejects a release name with a variable in it, so this replaces each with its default or with its own name. */
export function replaceUnknownVariables(name: string): string {
  const replaced = name.replace(
    VARIABLE,
    (_, variable: string, fallback = '') => (fallback as string) || toSlug(variable),
  );
  // A default may be a variable in turn.
  return replaced === name ? name : replaceUnknownVariables(replaced);
}

/** Returns one release of a chart for each file beside its Chart.yaml that is named like values-prod.yaml. */
export function guessReleases({ folder, file }: Renderable, workspace: WorkspaceFiles): Renderable[] {
  const valuesFiles = workspace
    .listManifestFiles(folder)
    .filter((path) => getFolder(path) === folder && workspace.isUserFile(path))
    .flatMap((path) => {
      const environment = ENVIRONMENT_VALUES_FILE.exec(getBaseName(path))?.[1];
      return environment === undefined || NOT_AN_ENVIRONMENT.test(environment) ? [] : [{ path, environment }];
    });
  const shared = valuesFiles.filter(({ environment }) => ALL_ENVIRONMENTS.test(environment)).map(({ path }) => path);
  // The charts of one environment need different release names, or their objects would have the same names.
  const name = toSlug(getBaseName(folder), MAX_RELEASE_NAME) || undefined;
  const createRelease = (files: string[]): Renderable =>
    workspace.catalog
      .get(helm)
      .release(folder, { name, values: files.map((path) => ({ file: path })), parameters: [] });
  return valuesFiles
    .filter(({ path }) => !shared.includes(path))
    .map(({ path, environment }) => ({
      ...createRelease([...shared, path]),
      id: createRenderId(folder, 'guess', getBaseName(path)),
      ownFiles: [path],
      deployment: {
        environment,
        home: file,
        namespace: undefined,
        ownFiles: [path],
        guessedFrom: path,
        assumption: `This assumes that ${getBaseName(path)} is deployed. List it under \`targets\` in .kube-headroom.yaml to confirm.`,
      },
    }));
}

function toSlug(text: string, maxLength?: number): string {
  const dashed = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return dashed.slice(0, maxLength).replace(/^-|-$/g, '');
}
