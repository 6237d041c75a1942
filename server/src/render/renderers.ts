import { nameOf } from '../base/paths';
import { helm } from './helm/renderer';
import { kustomize } from './kustomize/renderer';
import type { Renderer } from './renderer';

/** Where two have a role for one file, the first decides. */
export const RENDERERS: readonly Renderer[] = [kustomize, helm];

export function rendererOfEntry(path: string): Renderer | undefined {
  const name = nameOf(path);
  return RENDERERS.find(({ entryNames }) => entryNames.includes(name));
}
