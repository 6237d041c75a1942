// Creates and names the Helm releases that deployers ask for.
import type { ReleaseOptions } from '../render/helm/release';
import { helm } from '../render/helm/renderer';
import type { WorkspaceFiles } from './sources';
import type { RenderSource } from './tool';

export const MAX_RELEASE_NAME = 53;

const VARIABLE = /\$\{(\w+)(?::?[=-]([^{}]*)|[^{}]*)\}/g;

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

export function toSlug(text: string, maxLength?: number): string {
  const dashed = text.toLowerCase().replace(/[^a-z0-9]+/g, '-');
  return dashed.slice(0, maxLength).replace(/^-|-$/g, '');
}
