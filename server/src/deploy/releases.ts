// Helm releases: those that a deployer asks for, and those that are guessed from the names of values files.
import { folderOf, nameOf } from '../base/paths';
import type { ReleaseOptions } from '../render/helm/release';
import { helm } from '../render/helm/renderer';
import { renderIdOf, type Renderable } from '../render/renderer';
import type { WorkspaceFiles } from './sources';
import type { RenderSource } from './tool';

export const MAX_RELEASE_NAME = 53;

const VARIABLE = /\$\{(\w+)(?::?[=-]([^{}]*)|[^{}]*)\}/g;
const ENVIRONMENT_VALUES_FILE = /^values[-.](.+)\.ya?ml$/;
const NOT_AN_ENVIRONMENT = /(?:^|[-.])(?:schema|examples?|samples?|template|tpl|secrets?|enc|sops|orig|bak)$/;
/** A file such as values-common.yaml applies to every environment, before the environment's own values. */
const ALL_ENVIRONMENTS = /^(?:common|shared|global|defaults?)$/;

export function toReleaseSource(chart: string, options: ReleaseOptions, workspace: WorkspaceFiles): RenderSource {
  return {
    renderable: workspace.catalog.get(helm).release(chart, options),
    lacksValues: options.values.some(
      (values) => 'file' in values && !values.isOptional && !workspace.exists(values.file),
    ),
  };
}

/**
 * Helm rejects a release name that still has a variable in it, although the name rarely affects sizes.
 * Such a variable is replaced with its default, or else with its own name.
 */
export function replaceUnknownVariables(name: string): string {
  const replaced = name.replace(VARIABLE, (_, variable: string, fallback = '') =>
    fallback === '' ? toDashedName(variable) : (fallback as string),
  );
  // A default may be a variable in turn.
  return replaced === name ? name : replaceUnknownVariables(replaced);
}

/** Returns one release of a chart for each file beside its Chart.yaml that is named like values-prod.yaml. */
export function guessReleases({ folder, file }: Renderable, workspace: WorkspaceFiles): Renderable[] {
  const valuesFiles = workspace
    .listManifestFiles(folder)
    .filter((path) => folderOf(path) === folder && workspace.isUserFile(path))
    .flatMap((path) => {
      const environment = ENVIRONMENT_VALUES_FILE.exec(nameOf(path))?.[1];
      return environment === undefined || NOT_AN_ENVIRONMENT.test(environment) ? [] : [{ path, environment }];
    });
  const shared = valuesFiles.filter(({ environment }) => ALL_ENVIRONMENTS.test(environment)).map(({ path }) => path);
  // The charts of one environment need different release names, or their objects would have the same names.
  const slug = nameOf(folder)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-');
  const name = slug.slice(0, MAX_RELEASE_NAME).replace(/^-|-$/g, '') || undefined;
  return valuesFiles
    .filter(({ path }) => !shared.includes(path))
    .map(({ path, environment }) => ({
      ...workspace.catalog
        .get(helm)
        .release(folder, {
          name,
          values: [...shared, path].map((valuesFile) => ({ file: valuesFile })),
          parameters: [],
        }),
      id: renderIdOf(folder, 'guess', nameOf(path)),
      ownFiles: [path],
      deployment: {
        environment,
        home: file,
        namespace: undefined,
        ownFiles: [path],
        guessedFrom: path,
        doubt: `That ${nameOf(path)} is deployed with its chart is a guess; .kube-headroom.yaml can settle it.`,
      },
    }));
}

function toDashedName(variable: string): string {
  return variable
    .toLowerCase()
    .replaceAll('_', '-')
    .replace(/^-+|-+$/g, '');
}
