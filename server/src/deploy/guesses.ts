// A values file that is named for an environment, and that nothing else names, is taken to be for that one.
import { folderOf, nameOf } from '../base/paths';
import { renderIdOf, type Renderable } from '../render/renderer';
import type { WorkspaceFiles } from './ground';

const FOR_ENVIRONMENT = /^values[-.](.+)\.ya?ml$/;
const NO_ENVIRONMENT = /(?:^|[-.])(?:schema|examples?|samples?|template|tpl|secrets?|enc|sops|orig|bak)$/;
/** These lie under each environment's own values. */
const FOR_ALL = /^(?:common|shared|global|defaults?)$/;

/** For a chart with its default values, the same chart with each such file. */
export function guessesFor({ folder, file }: Renderable, ground: WorkspaceFiles): Renderable[] {
  const named = ground
    .listManifestFiles(folder)
    .filter((path) => folderOf(path) === folder && ground.isUserFile(path))
    .flatMap((path) => {
      const environment = FOR_ENVIRONMENT.exec(nameOf(path))?.[1];
      return environment === undefined || NO_ENVIRONMENT.test(environment) ? [] : [{ path, environment }];
    });
  const shared = named.filter(({ environment }) => FOR_ALL.test(environment));
  // Charts of one environment need names of their own, or their objects would be taken for one.
  const name =
    nameOf(folder)
      .toLowerCase()
      .replace(/[^a-z0-9]+/g, '-')
      .slice(0, 53)
      .replace(/^-|-$/g, '') || undefined;
  return named
    .filter((one) => !shared.includes(one))
    .map(({ path, environment }) => ({
      ...ground.catalog.charts.release(folder, {
        name,
        values: [...shared, { path }].map((one) => ({ file: one.path })),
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
