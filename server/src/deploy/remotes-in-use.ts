import type { Release } from '../render/helm/release';
import type { Build } from '../render/kustomize/build';
import type { Remote } from '../render/remotes';
import type { Plan } from './plan';

/** Every remote that the plan's deployers, charts and kustomizations take from the cache, fetched or not. */
export function listRemotesInUse({ remotes, renderables }: Plan): Remote[] {
  const imports = renderables.flatMap(({ settings }) => {
    const { parts = [], closure = [] } = settings as Partial<Release & Build>;
    return [...parts, ...closure.flatMap((kustomization) => kustomization.imports)];
  });
  return [...remotes, ...imports.flatMap(({ remote }) => remote ?? [])];
}
