// A root is a file or a render with deployers that nothing else deploys.
import type { Renderable } from '../render/renderer';
import type { Declaration } from './tool';

export interface DeployRoot {
  /** The file, or the folder of the render. */
  readonly path: string;
  /** The folder that represents the root's cluster. */
  readonly folder: string;
  readonly declarations: readonly Declaration[];
  readonly renderable?: Renderable;
  /** The name that the config or a values file gives the environment, or else a placeholder with `folder`. */
  readonly environment: string;
  /** `folder` is the one that the root syncs, so the roots that are written there are followed first. */
  readonly isMoved?: boolean;
  /** The config's `targets` list the root. */
  readonly isConfigured: boolean;
  /** Set if the root is followed only to check what it leads to. */
  readonly notDeployed: 'example' | 'unreached' | undefined;
}
