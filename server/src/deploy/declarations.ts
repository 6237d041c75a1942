// Finds a file's declarations: its deployers, such as Argo CD Applications, and the objects that they refer to.
import { Memo } from '../base/memo';
import type { KubernetesObject, ObjectHeader } from '../kubernetes/objects/objects';
import { expectsObjects, type DeployerTypes, type Manifest } from '../manifest/manifest';
import { isTemplateOrCode } from '../manifest/sizes/formats';
import { SourceFile } from '../manifest/source-file';
import { Data, isCollection } from '../render/data';
import type { DeclaredObject } from './declared-object';
import type { Declaration, DeclaredKind, DeploymentTool } from './tool';
import { DEPLOYMENT_TOOLS } from './tools';

type ObjectIdentity = Pick<KubernetesObject, 'type' | 'group' | 'kind' | 'origin'> & Partial<ObjectHeader>;

export const DEPLOYER_TYPES: DeployerTypes = {
  types: DEPLOYMENT_TOOLS.flatMap(({ kinds }) =>
    kinds.flatMap(({ role, group, kind, holdsValues }) =>
      (role === 'deployer' || holdsValues) && kind ? { group, kind } : [],
    ),
  ),
  valueHolders: DEPLOYMENT_TOOLS.flatMap(({ valueHolders }) => valueHolders ?? []),
};

/** `memo` keeps each document's parsed data for as long as the document is unchanged. */
export function listDeclarations(file: SourceFile, memo = new Memo()): Declaration[] {
  const declarations: Declaration[] = [];
  const add = (tool: DeploymentTool, object: DeclaredObject): void => {
    const holder = object.manifest ?? file;
    declarations.push({ ...object, tool, text: holder.text, parse: () => memo.once(parseText, holder) });
  };
  for (const { manifest, index } of file.manifests) {
    const unparsable = expectsObjects(file.options.role) ? listUnparsableDeployers(manifest, memo) : [];
    for (const object of [...manifest.objects, ...unparsable]) {
      const found = findKind(object);
      if (!found) continue;
      const { kind, name = '', namespace, origin, isNonSyncHook } = object;
      const address = { ...file.name, index, path: origin.path };
      add(found.tool, { ...found.row, kind, name, namespace: namespace?.value, address, manifest, isNonSyncHook });
    }
  }
  for (const tool of DEPLOYMENT_TOOLS) for (const object of tool.findDeclarations?.(file) ?? []) add(tool, object);
  return declarations;
}

/** Wraps the text of a file that is not read as YAML, so that a deployment tool can look for declarations in it. */
export function toUnparsedFile(path: string, text: string): SourceFile {
  return new SourceFile({ file: path }, text, { role: 'fragment', customKinds: [] }, []);
}

export function isDeployer({ role }: Declaration): boolean {
  return role === 'deployer';
}

/** Whether kubectl would accept the object's YAML. A tool that reads a whole file checks its syntax itself. */
export function isParsable({ manifest, parse }: Pick<Declaration, 'manifest' | 'parse'>): boolean {
  if (!manifest) return true;
  const { value } = parse();
  return !manifest.syntaxError && value !== undefined && !(manifest.text.includes('{{') && hasMapAsKey(value));
}

/** Searches a text, which may be a template, for the API group and the kind of any deployer. */
export function mayHoldDeployer(text: string): boolean {
  return listDeployerKinds(text).length > 0;
}

/** Searches a text, which may be a template, for a deployer or for a setting of any tool. */
export function mayChangePlan(text: string): boolean {
  return mayHoldDeployer(text) || DEPLOYMENT_TOOLS.some((tool) => tool.mayHoldSettings?.(text));
}

/** Whether a file deploys things that the plan cannot include: it is a template of deployers. */
export function deploysByOtherTool(path: string, text: string): boolean {
  return isTemplateOrCode(path) && mayHoldDeployer(text);
}

/** Whether the text of a file that is not read as YAML says what is deployed, and so must be given to the engine. */
export function describesDeployment(path: string, text: string): boolean {
  return deploysByOtherTool(path, text) || listDeclarations(toUnparsedFile(path, text)).length > 0;
}

function findKind({ type, group, kind }: ObjectIdentity): { tool: DeploymentTool; row: DeclaredKind } | undefined {
  // The kinds that the decoder models, such as workloads and quotas, are never declarations.
  if (type !== 'other') return undefined;
  for (const tool of DEPLOYMENT_TOOLS) {
    // A row without a kind matches its whole group.
    const row = tool.kinds.find((candidate) => candidate.group === group && (candidate.kind ?? kind) === kind);
    if (row) return { tool, row };
  }
  return undefined;
}

/** Returns the kinds of deployer that a text appears to hold, in the order of their first occurrence. */
function listDeployerKinds(text: string): { group: string; kind: string; offset: number }[] {
  return DEPLOYER_TYPES.types
    .filter(({ group }) => text.includes(`${group}/`))
    .flatMap(({ group, kind }) => {
      const offset = text.search(new RegExp(String.raw`\bkind["']?:\s*["']?${kind}\b`));
      const apiVersion = new RegExp(String.raw`^[^#\n]{0,200}apiVersion["']?:.{0,200}?${group}/`, 'm');
      return offset >= 0 && apiVersion.test(text) ? { group, kind, offset } : [];
    })
    .sort((left, right) => left.offset - right.offset);
}

/** The decoder keeps what it can read of a broken document as `parts`. Without those, the text tells the kind. */
function listUnparsableDeployers(manifest: Manifest, memo: Memo): ObjectIdentity[] {
  const { syntaxError, directives, parts, text } = manifest;
  const [first] = syntaxError || directives.length > 0 ? listDeployerKinds(text) : [];
  if (!first || isParsable({ manifest, parse: () => memo.once(parseText, manifest) })) return [];
  const deployers = parts.filter((part) => findKind(part)?.row.role === 'deployer');
  return deployers.length > 0 ? deployers : [{ ...first, type: 'other', origin: { document: manifest, path: [] } }];
}

function parseText({ text }: Manifest | SourceFile): Data {
  return Data.parse(text);
}

/** An unquoted `{{name}}` is a map with a map as its key, which kubectl rejects. That key parses to the text `{…}`. */
function hasMapAsKey(value: unknown): boolean {
  const entries = isCollection(value) ? Object.entries(value) : [];
  return entries.some(([key, member]) => (member === null && /^\{(?!\{)/.test(key)) || hasMapAsKey(member));
}
