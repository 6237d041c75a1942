import type { Field } from '../../manifest/field';
import type { Manifest } from '../../manifest/manifest';
import type { AddressLookup } from '../address';
import type { Renderable, RunView } from '../renderer';
import type { Build } from './build';
import { holdersAmong } from './operations';

export interface BuildSources {
  readonly manifests: readonly Manifest[];
  /** The kustomizations, and then `added`. */
  readonly holders: readonly Field[];
  /** The map in which a deployer adds to the root. */
  readonly added: ReturnType<AddressLookup>;
}

export function sourcesOfBuild({ sources, settings }: Renderable<Build>, { fileAt, originAt }: RunView): BuildSources {
  const manifests = sources.files.flatMap((path) => fileAt(path)?.manifests.map(({ manifest }) => manifest) ?? []);
  const added = settings.added && originAt(settings.added.address);
  return { manifests, added, holders: holdersAmong(manifests, added ? [added] : []) };
}
