// Finds Argo CD's own configuration in a repository: the clusters that it knows, and its options for Kustomize.
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { SourceFile } from '../../manifest/source-file';
import { Data } from '../../render/data';
import type { DeclaredObject } from '../declared-object';

export const TYPE_LABEL = 'argocd.argoproj.io/secret-type';

/** The kinds that are or that produce a Secret, with the path of that Secret's `metadata` and `data`. */
export const SECRET_PATHS: Readonly<Record<string, FieldPath>> = {
  Secret: [],
  SealedSecret: ['spec', 'template'],
  ExternalSecret: ['spec', 'target', 'template'],
};
/** The kind of the declaration for `configs.clusterCredentials` in the values of Argo CD's chart. */
export const CHART_VALUES = 'Values';

const CLUSTER_LABEL = /argocd\.argoproj\.io\/secret-type["']?:\s*["']?cluster\b/;
const CLUSTER_VALUES = /^ +clusterCredentials:[ \t]*(?:#.*)?\r?$/m;
const OPTIONS_KEY = /kustomize\\?\.buildOptions|kustomizeBuildOptions/;
/** The key is the same in argocd-cm, in a patch or a generator for it, and in the values of Argo CD's chart. */
const NO_LOAD_RESTRICTIONS = new RegExp(
  String.raw`(?:${OPTIONS_KEY.source})[^]{0,200}?--load[-_]restrictor[=\s]+["']?(?:LoadRestrictionsNone|none)\b`,
);

export function mayHoldSettings(text: string): boolean {
  return CLUSTER_LABEL.test(text) || liftsLoadRestrictions(text);
}

export function findSettings(file: SourceFile): DeclaredObject[] {
  const { text } = file;
  const wholeFile = { role: 'setting', namespace: undefined, address: { ...file.name, index: 0, path: [] } } as const;
  // No other option is taken over. Helm charts are always enabled, and plugins would run the repository's commands.
  const buildOptions = { allowsOutsideFiles: true };
  return [
    ...(CLUSTER_LABEL.test(text) ? findClusterSecrets(file) : []),
    ...(text.includes('clusterCredentials') && CLUSTER_VALUES.test(text)
      ? [{ ...wholeFile, kind: CHART_VALUES, name: 'clusterCredentials' }]
      : []),
    ...(liftsLoadRestrictions(text) ? [{ ...wholeFile, kind: 'ConfigMap', name: 'argocd-cm', buildOptions }] : []),
  ];
}

function liftsLoadRestrictions(text: string): boolean {
  return OPTIONS_KEY.test(text) && NO_LOAD_RESTRICTIONS.test(text.replace(/(?<=^|\s)#.*/g, ''));
}

function findClusterSecrets(file: SourceFile): DeclaredObject[] {
  return file.manifests.flatMap(({ manifest, index }) => {
    // A template of a Secret counts once it is rendered.
    if (!CLUSTER_LABEL.test(manifest.text) || manifest.directives.length > 0) return [];
    const data = Data.parse(manifest.text);
    return manifest.objects.flatMap(({ kind, name = '', namespace, origin: { path } }): DeclaredObject[] => {
      const secretPath = Object.hasOwn(SECRET_PATHS, kind) ? SECRET_PATHS[kind] : undefined;
      if (!secretPath || data.string(...path, ...secretPath, 'metadata', 'labels', TYPE_LABEL) !== 'cluster') return [];
      const address = { ...file.name, index, path };
      return [{ role: 'setting', kind, name, namespace: namespace?.value, address, manifest }];
    });
  });
}
