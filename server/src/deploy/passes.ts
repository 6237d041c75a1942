// What a deployer deploys may depend on what others deploy: on their settings, such as Argo CD's cluster Secrets, and
// on whether another root already deploys to a cluster. The deployers are then followed again with that knowledge.
import { isDeepEqual } from '../base/collections';
import { relativeTo } from '../base/paths';
import type { Task } from '../base/task';
import type { Renderable } from '../render/renderer';
import { chooseRoots, type AssumedRoots } from './alternatives';
import type { DeployRoot } from './deploy-root';
import type { Expansion, PlanInputs } from './expansion';
import { expandRoots, UNNAMED } from './roots';
import { SettingsIndex, type FoundSetting } from './settings';
import type { Declaration } from './tool';

/** A setting may make a deployer deploy another setting, and so on. */
const MAX_PASSES = 4;

export interface FinalPass {
  readonly expansion: Expansion;
  readonly roots: readonly DeployRoot[];
  readonly assumedRoots: readonly AssumedRoots[];
}

/** A setting in a file or in the output of a standalone render, either of which a deployer may turn out to deploy. */
interface LooseSetting extends FoundSetting {
  readonly path: string;
}

export function* expandInPasses(
  standalone: readonly Renderable[],
  candidates: readonly DeployRoot[],
  planInputs: PlanInputs,
): Task<FinalPass> {
  const isUnnamed = ({ environment, folder }: DeployRoot): boolean => {
    const { root, grouping } = planInputs.findProject(`${folder}/`);
    return environment.startsWith(UNNAMED) && !grouping.environments.has(relativeTo(root, folder));
  };
  const unnamedEnvironments = new Set(candidates.filter(isUnnamed).map(({ environment }) => environment));
  const inputs = { ...planInputs, unnamedEnvironments };
  const loose = candidates.length > 0 ? yield* findLooseSettings(standalone, inputs) : [];
  let settings = new SettingsIndex(loose, new Map(), inputs);
  let pass = yield* expandRoots(candidates, { ...inputs, settings });
  for (let count = 1; count < MAX_PASSES; count++) {
    const found = combineSettings(loose, pass.expansion);
    // The first pass does not know the roots, on which it depends who sees which setting.
    if (count === 1 ? found.length + loose.length === 0 : isDeepEqual(identify(found), identify(settings.found))) break;
    settings = new SettingsIndex(found, pass.expansion.record.kindsByRoot, inputs);
    pass = yield* expandRoots(candidates, { ...inputs, settings });
  }
  const assumedRoots = chooseRoots(pass.expansion.record.clusterUses, inputs);
  if (assumedRoots.length > 0) pass = yield* expandRoots(pass.roots, { ...inputs, settings, assumedRoots });
  return { ...pass, assumedRoots };
}

/** Returns the settings in the user's files. Those in a patch or a base count once rendered, except build options. */
export function listWrittenSettings(inputs: PlanInputs): LooseSetting[] {
  return [...inputs.declarations].flatMap(([path, declarations]) => {
    const isUsed = ({ role, buildOptions, manifest }: Declaration): boolean =>
      role === 'setting' && inputs.isUserFile(path) && (!!buildOptions || !manifest || !inputs.catalog.isSource(path));
    return declarations.filter(isUsed).map((declaration) => ({ declaration, path, home: path }));
  });
}

function* findLooseSettings(standalone: readonly Renderable[], inputs: PlanInputs): Task<LooseSetting[]> {
  const settings = listWrittenSettings(inputs);
  for (const renderable of standalone)
    for (const declaration of (yield* inputs.readOutput(renderable)) ?? [])
      if (declaration.role === 'setting')
        settings.push({ declaration, path: renderable.folder, home: renderable.file });
  return settings;
}

/** A loose setting with the name of a deployed one is another variant of it, such as an overlay that is not in use. */
function combineSettings(loose: readonly LooseSetting[], { record, claims }: Expansion): FoundSetting[] {
  const deployed = record.settings;
  const toKey = ({ declaration: { kind, name } }: FoundSetting): string => `${kind}\0${name}`;
  const keys = new Set(deployed.map(toKey));
  // The values and the options of a deployed chart or build count as written, because it may not be fetched.
  const isReplaced = (setting: LooseSetting): boolean =>
    setting.declaration.manifest !== undefined && (keys.has(toKey(setting)) || claims.has(setting.path));
  return [...deployed, ...loose.filter((setting) => !isReplaced(setting))];
}

function identify(settings: readonly FoundSetting[]): unknown[] {
  return settings.map(({ declaration: { address, name }, rootFolder }) => [address, name, rootFolder]);
}
