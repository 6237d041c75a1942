// What the name of a folder says about its contents. These words choose names and headings, and never skip a check.

/** Words for the stages of a release. Two names with different stages are not the same cluster. */
const STAGES = [
  /^(?:prod|production|prd|live)$/,
  /^(?:staging|stage|stg|preprod|nonprod)$/,
  /^(?:dev|development)$/,
  /^(?:test|qa|uat)$/,
];
/** These stages are hardly ever part of an application's name, unlike `dev`, `live` or `test`. */
const UNMISTAKABLE_STAGE = /^(?:prod|production|prd|preprod|nonprod|staging|stg|development)$/;
/** Other words that tell clusters apart, such as regions. */
const PLACE =
  /^(?:eu|us|uk|ap|emea|apac|asia|europe|(?:north|south)?(?:east|west)|north|south|central|blue|green|mgmt|management|hub|lab|sandbox|edge|local|testing|preview|integration)$/;
/** Words that name a tool or a kind of content, and so are never the name of a cluster. */
const GENERAL =
  /^(?:clusters?|flux(?:cd|2)?|argo|argocd|cd|apps?|applications?|(?:app|application)?sets?|bases?|defaults?|kubernetes|k8s|kube|system|bootstrap|gitops|manifests?|overlays?|envs?|environments?|helm|kustomize|kustomizations?|in|of)$/;
/** Words that are general too, except in a folder of clusters: clusters/infra is a cluster. */
const MOSTLY_GENERAL =
  /^(?:configs?|deploy|deployments?|infra|infrastructure|charts?|(?:helm)?releases?|root|sync|templates?|resources|src|core|common|shared|platform|projects|components|services|namespaces|tenants|init|install|setup|meta|repo|yaml)$/;
/** Each subfolder of such a folder is a cluster or a stage. */
const FOLDER_OF_CLUSTERS = /^(?:clusters|envs?|environments?|overlays?|stages)$/i;
/** Each subfolder of such a folder is an application or a team. */
const FOLDER_OF_APPLICATIONS = /^(?:apps|applications|charts|components|namespaces|releases|services|teams|tenants)$/i;

function listWords(name: string, separator = /[^a-z\d]+/): string[] {
  const normalized = name.toLowerCase().replace(/\b(pre|non)-/g, '$1');
  return normalized.split(separator).filter(Boolean);
}

/** Returns a number for each stage, such as production, that a name mentions. */
export function listStages(name: string): number[] {
  const words = listWords(name, /[^a-z]+/);
  return STAGES.flatMap((stage, index) => (words.some((word) => stage.test(word)) ? index : []));
}

/** Whether a name such as `flux-system` or `argocd-apps` could stand for any cluster. */
export function isGeneralName(name: string, parent = ''): boolean {
  const isInClusters = holdsClusters(parent);
  return listWords(name).every((word) => GENERAL.test(word) || (!isInClusters && MOSTLY_GENERAL.test(word)));
}

/** Whether a name is that of a stage or a place, as `prod-eu-1` and `shop-staging` are and `dev-portal` is not. */
export function isClusterName(name: string): boolean {
  const words = listWords(name, /[^a-z]+/).filter((word) => !isGeneralName(word));
  const isStageOrPlace = (word: string): boolean => PLACE.test(word) || listStages(word).length > 0;
  return words.some((word) => UNMISTAKABLE_STAGE.test(word)) || (words.length > 0 && words.every(isStageOrPlace));
}

export function holdsClusters(name: string): boolean {
  return FOLDER_OF_CLUSTERS.test(name);
}

export function holdsApplications(name: string): boolean {
  return FOLDER_OF_APPLICATIONS.test(name);
}

/** Whether a relative path leads through a folder of Kustomize bases. */
export function isInBaseFolder(path: string): boolean {
  return /(?:^|\/)_?bases?(?:\/|$)/i.test(path);
}
