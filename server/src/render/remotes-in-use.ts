import type { Plan } from './deploy/plan';
import type { Release } from './helm/release';
import type { Build } from './kustomize/build';
import type { Remote } from './remotes';

/** Every remote that the plan's deployers, charts and kustomizations take from the cache, fetched or not. */
export function listRemotesInUse({ remotes, renderables }: Plan): Remote[] {
  const imports = renderables.flatMap(({ settings }) => {
    const { parts = [], closure = [] } = settings as Partial<Release & Build>;
    return [...parts, ...closure.flatMap((kustomization) => kustomization.imports)];
  });
  return [...remotes, ...imports.flatMap(({ remote }) => remote ?? [])];
}
