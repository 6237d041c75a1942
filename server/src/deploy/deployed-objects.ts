// Keeps the sources (repositories) and stores (ConfigMaps and Secrets) of each environment, which deployers refer to.
import { getOrCreate } from '../base/collections';
import { getFolder, selectNearest } from '../base/paths';
import type { Deployment } from '../render/deployment';
import { toCurrentRevision } from '../targets/pins';
import { holdsPin } from './pinned-deployments';
import type { Declaration, DeclarationReference } from './tool';

export class DeployedObjects {
  /** The objects by environment and kind, and then by name. */
  private readonly byKind = new Map<string, Map<string, Declaration[]>>();

  add(object: Declaration, deployment: Deployment): void {
    const byName = getOrCreate(
      this.byKind,
      toKey(deployment.environment, object.kind),
      () => new Map<string, Declaration[]>(),
    );
    const sameName = getOrCreate(byName, object.name, () => []);
    // A source that deploys itself from a tag keeps the pin that it has now, and not the older one in that tag.
    if (!sameName.some((source) => holdsPin(source.address, deployment) && matchesReference(source, object)))
      sameName.push(object);
  }

  /** Returns the object that was deployed last. An environment's next revision also has the objects of today. */
  find(environment: string, reference: DeclarationReference): Declaration | undefined {
    return [...new Set([toCurrentRevision(environment), environment])]
      .flatMap((name) => this.byKind.get(toKey(name, reference.kind))?.get(reference.name) ?? [])
      .findLast((object) => matchesReference(object, reference));
  }

  list(environment: string, kind: string): Declaration[] {
    return [...(this.byKind.get(toKey(environment, kind))?.values() ?? [])].flat();
  }
}

/** Finds the object that is written nearest to a folder, whether or not it is deployed. */
export function findNearest(
  reference: DeclarationReference,
  written: Declaration[],
  folder: string,
): Declaration | undefined {
  const matchingObjects = written.filter((object) => matchesReference(object, reference));
  return selectNearest(folder, matchingObjects, (object) => getFolder(object.address.file))[0];
}

function toKey(environment: string, kind: string): string {
  return `${environment}\0${kind}`;
}

/** A namespace that is missing on either side matches any namespace. */
function matchesReference(object: Declaration, { kind, name, namespace }: DeclarationReference): boolean {
  const isInNamespace = object.namespace === undefined || namespace === undefined || object.namespace === namespace;
  return object.kind === kind && object.name === name && isInNamespace;
}
