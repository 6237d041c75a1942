// Plans the OpenShift Templates: as the config says, with the parameter files beside them, or with their defaults.
import { groupBy, groupByEach } from '../base/collections';
import { getBaseName, getFolder, relativeTo } from '../base/paths';
import { openshift } from '../render/openshift/renderer';
import { TEXT_REFERENCE, type Processing } from '../render/openshift/template';
import type { TemplateSummary } from '../render/openshift/template-files';
import { createRenderId, type Renderable } from '../render/renderer';
import { getScalarText } from '../syntax/tree';
import type { NamedTarget } from '../targets/project';
import { matchParameterFiles, type ParameterFile } from './parameter-files';
import { getStem } from './parameter-names';
import type { WorkspaceFiles } from './sources';

export interface TemplatePlan {
  /** The workspace has Templates, so any new parameter file may change the plan. */
  readonly isActive: boolean;
  readonly renderables: readonly Renderable[];
  /** The files that the host must read, because they are or may be Templates and parameter files. */
  readonly reads: readonly string[];
  /** The files that are read as a Template's parameters, whatever their names. */
  readonly parameterFiles: readonly string[];
}

export const NO_TEMPLATES: TemplatePlan = { isActive: false, renderables: [], reads: [], parameterFiles: [] };

/** One assumed run of `oc process`. */
interface Use {
  readonly template: string;
  readonly environment: string;
  /** The files that belong to this environment alone. They override `shared`. */
  readonly own: readonly ParameterFile[];
  readonly shared: readonly ParameterFile[];
}

/** A Template that one of `otherRenders` reads, or that a deployer applies, is only stored in the cluster. */
export function planTemplates(
  workspace: WorkspaceFiles,
  otherRenders: readonly Renderable[],
  applied: ReadonlyMap<string, unknown>,
): TemplatePlan {
  const found = workspace.catalog.get(openshift);
  const targets = found.inputs.projects.flatMap(({ grouping }) => grouping.targets);
  const configured = groupBy(targets, ({ template }) => template);
  configured.delete(undefined);
  if (found.summaries.size + configured.size === 0) return NO_TEMPLATES;

  const inputs = new Set(otherRenders.flatMap(({ sources, data }) => [...sources.files, ...data.files]));
  const isTaken = (path: string): boolean => inputs.has(path) || applied.has(path) || workspace.catalog.isSource(path);
  const summaries = new Map(
    [...found.summaries].filter(
      ([file]) => workspace.isUserFile(file) && workspace.isInWorkspace(file) && !workspace.catalog.isSource(file),
    ),
  );
  const { candidates, byTemplate } = matchParameterFiles(summaries, workspace, isTaken);
  const hasSizes = (template: string): boolean => (summaries.get(template)?.objects.length ?? 0) > 0;
  const allUses = [...summaries].flatMap(([template, summary]): Use[] => {
    const files = byTemplate.get(template) ?? [];
    const uses = listUses(template, summary, files);
    if (uses.length > 0 || !hasSizes(template) || isTaken(template) || configured.has(template)) return uses;
    // Like plain files, the Templates of one folder that have no files for an environment are one environment.
    const folder = relativeTo(workspace.findProject(template).root, getFolder(template));
    return [
      { template, environment: folder === '.' ? getBaseName(getFolder(template)) : folder, own: files, shared: [] },
    ];
  });
  // A Template of only ConfigMaps or builds joins an environment, but does not make one.
  const environments = new Set(allUses.flatMap(({ template, environment }) => (hasSizes(template) ? environment : [])));
  const uses = allUses.filter(
    (use) => environments.has(use.environment) && !isConfigured(use, configured.get(use.template)),
  );

  const ambiguous = findAmbiguousUses(uses, summaries);
  const guesses = uses.map((use) => {
    const parameterFiles = [...use.shared, ...use.own].map(({ path }) => path);
    const qualifier = ambiguous.has(use) ? getStem(use.template).replace(/[^\w.-]/g, '-') : undefined;
    return assumeDeployed(found.process(use.template, { parameterFiles, qualifier }), use);
  });
  const named = [...configured].flatMap(([template = '', entries]) =>
    entries.map((target) => ({
      ...found.process(template, { parameterFiles: target.parameterFiles }),
      id: createRenderId(template, `template ${target.name}`),
      ownFiles: target.parameterFiles.slice(-1),
      configured: target,
    })),
  );
  // The defaults are checked too, unless they are deployed as they are.
  const deployed = groupBy([...guesses, ...named], ({ file }) => file);
  const defaults = [...deployed]
    .filter(([file, renders]) => hasSizes(file) && renders.every(({ settings }) => settings.parameterFiles.length > 0))
    .map(([file]): Renderable => ({
      ...found.process(file, { parameterFiles: [] }),
      mayFail: true,
      notDeployed: 'defaults',
    }));
  const parameterFiles = [...new Set([...guesses, ...named].flatMap(({ settings }) => settings.parameterFiles))];
  return {
    isActive: true,
    renderables: [...defaults, ...guesses, ...named.filter(({ file }) => workspace.exists(file))],
    reads: [...new Set([...candidates, ...named.flatMap(({ sources }) => sources.files)])],
    parameterFiles,
  };
}

/** Layers a Template's files, and returns one use for each environment, or several if their objects have other names. */
function listUses(template: string, summary: TemplateSummary, matched: readonly ParameterFile[]): Use[] {
  // web.blue.param is no environment if there is a web.blue.prod.param, but is shared by the files for `blue`.
  const instances = new Set(matched.map(({ instance }) => instance));
  const files = matched
    .map((file) => {
      const name = [file.instance, file.environment].filter(Boolean).join('.');
      return !file.isUsual && name !== file.instance && instances.has(name)
        ? { ...file, environment: undefined, instance: name }
        : file;
    })
    .sort((left, right) => measureSpecificity(left) - measureSpecificity(right));
  const byEnvironment = groupBy(files, ({ environment }) => environment);
  return [...byEnvironment].flatMap(([environment, inEnvironment]) => {
    if (environment === undefined) return [];
    const isForAll = ({ isNamed, instance }: ParameterFile): boolean => !isNamed && instance === '';
    const own = inEnvironment.every(isForAll) ? inEnvironment : inEnvironment.filter((file) => !isForAll(file));
    const uses = [...groupBy(own, ({ instance }) => instance)].map(([instance, inInstance]) => ({
      template,
      environment,
      instance,
      own: [...new Set([...inEnvironment.filter(isForAll), ...inInstance])],
      shared: byEnvironment.get(undefined)?.filter((file) => ['', instance].includes(file.instance)) ?? [],
    }));
    // Uses that give objects of the same name cannot share a cluster, as with eu.prod.env and us.prod.env.
    const names = uses.flatMap((use) => [...new Set(resolveObjectNames(use, summary))]);
    const areAlternatives = new Set(names).size < names.length;
    return uses.map((use) => (areAlternatives && use.instance ? { ...use, environment: nameAlternative(use) } : use));
  });
}

function measureSpecificity({ isNamed, instance }: ParameterFile): number {
  return Number(isNamed) + (instance === '' ? 0 : 2);
}

function nameAlternative({ own, instance, environment }: Use & { instance: string }): string {
  const stem = getStem(own.at(-1)?.path ?? '');
  const spellings = ['-', '_', '.'].flatMap((mark) => [instance + mark + environment, environment + mark + instance]);
  return spellings.find((name) => stem.includes(name)) ?? `${environment}/${instance}`;
}

function resolveObjectNames({ shared, own }: Use, { objects, defaults }: TemplateSummary): string[] {
  const findValue = (name: string): string | undefined =>
    [...shared, ...own].map(({ root }) => getScalarText(root, [name])).findLast((text) => text !== undefined);
  return objects.map((object) =>
    object.replace(TEXT_REFERENCE, (reference, name: string) => findValue(name) ?? defaults[name] ?? reference),
  );
}

/** Finds the uses with an object, such as `${NAME}`, that only an unknown parameter tells from another in the environment. */
function findAmbiguousUses(uses: readonly Use[], summaries: ReadonlyMap<string, TemplateSummary>): Set<Use> {
  const byName = groupByEach(uses, (use) => {
    const summary = summaries.get(use.template);
    const names = summary ? resolveObjectNames(use, summary) : [];
    return new Set(names.filter((name) => name.includes('${')).map((name) => `${use.environment}\0${name}`));
  });
  return new Set([...byName.values()].filter(({ length }) => length > 1).flat());
}

function isConfigured({ own, environment }: Use, targets: readonly NamedTarget[] = []): boolean {
  const file = own.at(-1);
  return targets.some(
    (target) =>
      target.parameterFiles.includes(file?.path ?? '') || (target.environment === environment && file?.instance === ''),
  );
}

function assumeDeployed(
  renderable: Renderable<Processing>,
  { template, environment, own }: Use,
): Renderable<Processing> {
  const ownFiles = own.map(({ path }) => path);
  const guessedFrom = ownFiles.at(-1);
  const deployment = { environment, home: template, namespace: undefined, ownFiles };
  if (guessedFrom === undefined) return { ...renderable, deployment };
  const assumption = `Assumes that ${getBaseName(template)} is deployed with ${getBaseName(guessedFrom)}. To confirm this, list both files under targets in .kube-headroom.yaml.`;
  return { ...renderable, ownFiles, deployment: { ...deployment, guessedFrom, assumption } };
}
