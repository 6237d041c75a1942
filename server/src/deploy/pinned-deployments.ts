// A pinned deployer is followed twice: at its pin, which is what runs, and in the working tree, which the next tag will
// ship. The second is the environment's next revision. It is checked, and adds to no total.
import { uniqueBy } from '../base/collections';
import { isInside } from '../base/paths';
import type { Address } from '../render/address';
import type { Deployment, WrittenPin } from '../render/deployment';
import { formatPins, toNextRevision, type Pin } from '../targets/pins';
import type { WorkspaceFiles } from './sources';
import type { DeploySource } from './tool';

export function isNextRevision({ notDeployed }: Pick<Deployment, 'notDeployed'>): boolean {
  return notDeployed === 'pinned';
}

/** Returns the files and folders that a source deploys. */
export function listSourcePaths(source: DeploySource): readonly string[] {
  if ('renderable' in source) return [source.renderable.folder, ...source.renderable.sources.files];
  if ('claimedPaths' in source) return source.claimedPaths;
  return 'files' in source ? source.files : [source.claimedFolder ?? []].flat();
}

/**
 * Adds the pins that a source is deployed from. A source that reads neither a commit nor the working tree, such as a
 * remote chart, takes the pins of the deployers that lead to it (`outer`), because its values are written there.
 */
export function applyPins(
  deployment: Deployment,
  source: DeploySource,
  outer: Deployment,
  workspace: WorkspaceFiles,
): Deployment {
  if (isNextRevision(outer)) {
    const { pins, writtenPins, notDeployed } = outer;
    return { ...deployment, environment: toNextRevision(deployment.environment), pins, writtenPins, notDeployed };
  }
  const { writtenPins = [] } = deployment;
  if (writtenPins.length === 0 && !outer.writtenPins?.length) return deployment;
  const paths = listSourcePaths(source);
  const read = writtenPins.filter(({ folder }) => folder !== undefined && paths.some((path) => isInside(path, folder)));
  const indirect = writtenPins.length > 0 ? writtenPins : (outer.pins ?? []);
  const pins = read.length > 0 || paths.some((path) => workspace.isInWorkspace(path)) ? read : indirect;
  const nearestFirst = new Set([...read, ...writtenPins, ...(outer.writtenPins ?? [])]);
  return { ...deployment, pins: listDistinct(pins), writtenPins: [...nearestFirst] };
}

/** Returns how a deployer that has these pins deploys the working tree instead. */
export function planNextRevision(environment: string, written: readonly WrittenPin[]): Partial<Deployment> {
  const pins = listDistinct(written);
  return {
    environment: toNextRevision(environment),
    notDeployed: 'pinned',
    pins,
    assumption: `Assumes that the pinned revision is updated from ${formatPins(pins)} to the current version of these files.`,
  };
}

/** Whether the document at an address holds one of the pins that lead to a deployment. */
export function holdsPin({ file, render, index }: Address, { writtenPins = [] }: Deployment): boolean {
  return writtenPins.some(({ address: pin }) => pin.file === file && pin.render === render && pin.index === index);
}

function listDistinct(pins: readonly Pin[]): Pin[] {
  return uniqueBy(pins, ({ name }) => name).map(({ name, commit, folder }) => ({ name, commit, folder }));
}
