// A deployer whose document does not parse deploys something unknown, which must not be left out in silence.
import type { Gap } from '../render/gap';
import { isDeployer, isParsable, type Declared } from './declared';
import type { DeploySpec } from './tool';

export const NOT_YAML: Gap = { cause: 'syntax', reason: 'it is not valid YAML' };

export function createUnparsableOrder({ role, kind, name, address }: Declared): DeploySpec {
  // Argo CD may deploy to any cluster, and Flux deploys to its own.
  return {
    by: { kind, name, address },
    cluster: role === 'argo' ? null : undefined,
    namespace: undefined,
    source: { gap: NOT_YAML },
  };
}

export function isUnparsableDeployer(declared: Declared): boolean {
  return isDeployer(declared) && !isParsable(declared);
}
