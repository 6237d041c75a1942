// What GitHub says of the event that a workflow runs for.
import { readFileSync } from 'node:fs';
import { isCommit } from '../../host/git/merge-base';

interface Event {
  readonly pull_request?: { readonly number: number; readonly base?: { readonly ref?: string; readonly sha?: string } };
  readonly merge_group?: { readonly base_sha?: string };
  /** For a push. It is all zeros for a new branch, and may be gone after a forced push. */
  readonly before?: string;
  readonly forced?: boolean;
}

export function readEvent(): Event {
  const path = process.env.GITHUB_EVENT_PATH;
  return path ? (JSON.parse(readFileSync(path, 'utf8')) as Event) : {};
}

/** Undefined stands for the default branch. */
export async function revisionFor(
  { pull_request: request, merge_group: group, before, forced }: Event,
  folder: string,
): Promise<string | undefined> {
  // A pull request is checked out as a merge with its target's tip, of which the event may name an older commit.
  const targets = [request?.base?.ref && `origin/${request.base.ref}`, request?.base?.sha, group?.base_sha].filter(
    (one) => one !== undefined,
  );
  for (const revision of targets.length > 0 ? targets : [before])
    if (revision && (await isCommit(folder, revision))) return revision;
  // The comparison then says why that is not here.
  return targets[0] ?? (forced || /^0*$/.test(before ?? '') ? undefined : before);
}
