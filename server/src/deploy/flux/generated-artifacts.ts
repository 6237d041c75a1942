// Finds where an ArtifactGenerator copies the files of an ExternalArtifact from.
import picomatch from 'picomatch';
import { getBaseName, isInside, relativeTo, resolveFrom } from '../../base/paths';
import type { SourceFile } from '../../manifest/source-file';
import { Data } from '../../render/data';
import { isGap, unsupportedGap, type Gap } from '../../render/gap';
import { DEFAULTS_FILE } from '../../render/helm/release';
import { readData, type DeclaredObject, type ParsedDeclaration } from '../declared-object';
import type { DeployerObject } from '../tool';
import type { Artifact } from './source-ignore';

/** Finds the files of one of the generator's sources. `path` is a path that it is expected to have. */
type SourceLookup = (reference: Data, path: string) => Artifact | Gap;

interface Copy {
  readonly kind: 'folder' | 'file' | 'pattern';
  readonly source: Data | undefined;
  /** The paths in the source and in the artifact. Each starts with a slash, or is empty for the root. */
  readonly from: string;
  readonly to: string;
  readonly exclude: readonly string[];
  readonly strategy: string | undefined;
}

/** A placeholder for a folder's name that `pathPattern` has matched. */
const CAPTURE = /\{(\w+)\}/g;

/** Each artifact of an ArtifactGenerator becomes an ExternalArtifact in the cluster, which deployers refer to. */
export function listGeneratedArtifacts(file: SourceFile): DeclaredObject[] {
  return file.manifests.flatMap(({ manifest, index }) =>
    manifest.objects.flatMap(({ group, kind, namespace, origin: { path } }) => {
      if (group !== 'source.extensions.fluxcd.io' || kind !== 'ArtifactGenerator') return [];
      const artifacts = Data.parse(manifest.text).items(...path, 'spec', 'artifacts');
      return artifacts.map((artifact): DeclaredObject => ({
        role: 'source',
        kind: 'ExternalArtifact',
        name: artifact.string('name') ?? '',
        namespace: namespace?.value,
        address: { ...file.name, index, path },
        manifest,
      }));
    }),
  );
}

/** Finds the artifact whose name is a template, such as `{app}-{env}`, that gives `name`. */
export function findTemplatedArtifact({ sources }: DeployerObject, name: string): ParsedDeclaration | undefined {
  return [...sources.workspace.declarations.values()]
    .flat()
    .find((object) => object.kind === 'ExternalArtifact' && object.name.includes('{') && match(object.name, name));
}

/**
 * Follows `path` of an artifact to the folder that it is a copy of. Without a path, that is the first folder that is
 * copied, as for a chart. Files may be merged into the folder's values.yaml, but any other addition is not followed.
 */
export function findArtifactOrigin(
  source: ParsedDeclaration,
  name: string,
  path: string | undefined,
  findFiles: SourceLookup,
): Artifact | Gap {
  const copies = listCopies(source, name);
  const target = path === undefined ? (copies[0]?.to ?? '') : resolveFrom('', path);
  const [base, ...others] = copies.filter(({ to }) => isInside(target, to) || isInside(to, target));
  const mergesValues = ({ kind, to, strategy }: Copy): boolean =>
    kind === 'file' && strategy === 'Merge' && to === `${target}/${DEFAULTS_FILE}`;
  const gap = unsupportedGap(
    `its files come from artifact ${name}, which an ArtifactGenerator assembles in a way that is not supported`,
  );
  const findSource = (copy: Copy, from: string): Artifact | Gap =>
    !copy.source || copy.source.string('kind') === 'ExternalArtifact' ? gap : findFiles(copy.source, from);
  if (base?.kind !== 'folder' || !isInside(target, base.to) || !others.every(mergesValues)) return gap;
  const originPath = base.from + target.slice(base.to.length);
  const artifact = findSource(base, originPath);
  if (isGap(artifact)) return artifact;
  const mergedValues: string[] = [];
  for (const copy of others) {
    const holder = findSource(copy, copy.from);
    if (isGap(holder)) return holder;
    mergedValues.push(holder.root + copy.from);
  }
  const isLeftOut = compileExclusions(base, artifact.root);
  const isExcluded = (file: string): boolean => artifact.isExcluded?.(file) === true || isLeftOut(file);
  return { ...artifact, path: originPath, isExcluded, mergedValues };
}

/** Reads the copies as `cp` would: `dir/**` is the content of a folder, and `dir/` is the folder itself. */
function listCopies(source: ParsedDeclaration, name: string): Copy[] {
  const generator = readData(source).get('spec');
  const artifact = generator.items('artifacts').find((item) => item.string('name') === source.name);
  const captures = match(source.name, name) ?? {};
  return (artifact?.items('copy') ?? []).map((item) => {
    const [written = '', destination = ''] = item
      .stringsAt('from', 'to')
      .map((text) => text?.replace(CAPTURE, (whole, key: string) => captures[key] ?? whole));
    const [, alias, pattern = '', content] = /^@([^/]+)(.*?)(\/\*\*)?$/.exec(written) ?? [];
    const [from, into] = [resolveFrom('', `.${pattern}`), resolveFrom('', destination.replace('@artifact', '.'))];
    const kind = /[*?[{]/.test(pattern) ? 'pattern' : !content && /\.\w+$/.test(pattern) ? 'file' : 'folder';
    const keepsName = kind === 'file' ? destination.endsWith('/') : kind === 'folder' && !content && from !== '';
    return {
      kind,
      source: generator.items('sources').find((candidate) => candidate.string('alias') === alias),
      from,
      to: keepsName ? `${into}/${getBaseName(from)}` : into,
      exclude: item.strings('exclude'),
      strategy: item.string('strategy'),
    };
  });
}

/** A pattern starts at the source's root or at the copied folder. Without a slash, it matches a name at any depth. */
function compileExclusions({ from, exclude }: Copy, root: string): (file: string) => boolean {
  const patterns = exclude.map((pattern) => (pattern.includes('/') ? pattern : `**/${pattern}`));
  const matches = picomatch(patterns, { dot: true });
  return (file) => isInside(file, root + from) && [root, root + from].some((base) => matches(relativeTo(base, file)));
}

/** Returns the value of each placeholder if a template gives a name. Earlier placeholders take any spare dashes. */
function match(template: string, name: string): Record<string, string | undefined> | undefined {
  const keys = [...template.matchAll(CAPTURE)].map(([, key = '']) => key);
  const pattern = template.replace(/\{\w+\}|\W/g, (token) => (token.length > 1 ? '(.+)' : `\\${token}`));
  const values = new RegExp(`^${pattern}$`).exec(name)?.slice(1);
  return values && Object.fromEntries(keys.map((key, index) => [key, values[index]]));
}
