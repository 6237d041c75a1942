import { describeRemote, type Remote } from './remotes';

/** Why something that may ask for resources is not counted. */
export interface Gap {
  readonly cause:
    | 'unfetched'
    | 'missing'
    | 'timeout'
    | 'failed'
    | 'unsupported'
    | 'unknown-kind'
    | 'unclaimed'
    | 'limit'
    | 'syntax'
    | 'untrusted'
    | 'off'
    | 'pending';
  /** A clause that follows a colon in a message. */
  readonly reason: string;
  /** The remote chart, repository or file that must be fetched before counting is possible. */
  readonly remote?: Remote | undefined;
  /** Present if the clusters to deploy to are not known. It has the labels that a cluster needs to be chosen. */
  readonly clusterLabels?: Readonly<Record<string, string>>;
}

export const NOT_RENDERED: Gap = { cause: 'pending', reason: 'it has not been rendered yet' };

export function unfetchedGap(remote: Remote): Gap {
  const noun = { chart: 'chart', git: 'repository', file: 'file' }[remote.type];
  const reason = `it needs the remote ${noun} ${describeRemote(remote)}, which has not been fetched`;
  return { cause: 'unfetched', reason, remote };
}

export function unsupportedGap(reason: string): Gap {
  return { cause: 'unsupported', reason };
}

export function failedGap(reason: string): Gap {
  return { cause: 'failed', reason };
}

/** Whether a target is not counted because its program is not installed, or did not finish. */
export function lacksProgram({ cause }: Gap): boolean {
  return cause === 'missing' || cause === 'timeout';
}

export function isGap(value: object): value is Gap {
  return 'cause' in value;
}
