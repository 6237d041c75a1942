// A measured value suits one environment, so it must stay out of a file that an uncounted environment may also use.
import { isDeepEqual } from '../../base/collections';
import type { SourceDocument } from '../../kubernetes/objects/origin';
import type { Deployment } from '../../render/deployment';
import type { AnalysisContext } from '../context';
import { isNamedBy, isNamedByOtherTool, isNamedByUnparsedFile, isUpstreamOf } from '../rendering/named-files';
import { uncountedIn, type Uncounted } from '../rendering/not-counted';
import { isPlanPending } from '../rendering/whole-plan';
import { manifestOf } from '../workspace/workspace';
import { copiesOf } from './twins';

/** `document` is the one to edit. `measured` holds the workload or its HelmRelease, and may be rendered. */
export function hasUncountedUser(
  context: AnalysisContext,
  document: SourceDocument,
  measured: SourceDocument,
): boolean {
  if (isPlanPending(context)) return true;
  const own = listDeployments(context, measured);
  const hasDeployer = own.some(({ by }) => by !== undefined);
  return copiesOf(context, document).some((copy) => {
    const index = manifestOf(context.workspace, copy)?.index;
    const { isNamedByUnparsed, users } = context.once(findPossibleUsers, copy.file);
    return (
      isNamedByUnparsed ||
      // With no deployer of its own, the measured environment is one that the other tool deploys.
      (hasDeployer && context.once(isNamedByOtherTool, copy.file)) ||
      users.some(({ uncounted: { deployment }, isNamed, isNamedPerCluster, isUpstream }) => {
        const inEnvironment = own.filter(({ environment }) => environment === deployment?.environment);
        // An Application may have one source that is counted and another that is not.
        if (inEnvironment.some(({ by }) => by && isDeepEqual(by, deployment?.by))) return false;
        const address = deployment?.by?.address;
        const isItsDeployer = address?.file === copy.file && address.render === undefined && address.index === index;
        // With no deployer of its own, the measured environment is the cluster that a path like overlays/{{name}} is for.
        return isNamed || isItsDeployer || (isNamedPerCluster && hasDeployer) || (isUpstream && !inEnvironment[0]);
      })
    );
  });
}

/** Empty where nothing says how a document is deployed. */
function listDeployments(
  { workspace: { layout } }: AnalysisContext,
  { file, render }: SourceDocument,
): readonly Deployment[] {
  const deployment = render && layout.renderables.get(render)?.deployment;
  return deployment ? [deployment] : layout.placementsOf(file);
}

interface PossibleUser {
  readonly uncounted: Uncounted;
  readonly isNamed: boolean;
  readonly isNamedPerCluster: boolean;
  readonly isUpstream: boolean;
}

function findPossibleUsers(
  context: AnalysisContext,
  path: string,
): { readonly isNamedByUnparsed: boolean; readonly users: readonly PossibleUser[] } {
  const users = uncountedIn(context)
    .filter(({ isPartial }) => !isPartial)
    .map((uncounted) => ({
      uncounted,
      isNamed: isNamedBy(context, uncounted, path, ({ isPerCluster }) => !isPerCluster),
      isNamedPerCluster: isNamedBy(context, uncounted, path, ({ isPerCluster }) => isPerCluster),
      isUpstream: uncounted.deployment !== undefined && isUpstreamOf(context, uncounted.deployment, path),
    }));
  const unparsed = context.once(listUnparsedFiles, undefined);
  return { users, isNamedByUnparsed: unparsed.some((file) => isNamedByUnparsedFile(context, file, path)) };
}

function listUnparsedFiles({ workspace: { files, projects } }: AnalysisContext): string[] {
  return files
    .keys()
    .filter((path) => !projects.isIgnored(path) && files.get(path)?.source.manifests.some((one) => one.manifest.fault));
}
