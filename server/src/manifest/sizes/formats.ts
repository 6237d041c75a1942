// The file formats that are searched for sizes (requests, limits, replica counts and quotas), and those that identify
// themselves as something other than Kubernetes.
import type { Dialect } from '../../syntax/scan/loose-entries';
import { scanTopLevel } from '../../syntax/scan/top-level';
import { isCrd } from '../classify';
import { isKeyValueFile } from '../openshift';

const CODE_FILE = /\.(?:jsonnet|libsonnet|cue)$/i;
const TEMPLATE_FILE = /\.(?:gotmpl|j2|jinja2?|tpl|tmpl|ya?ml\.(?:erb|template|envsubst|in))$/i;

const FOREIGN_PATHS = [
  /\/(?:docker-|podman-)?compose(?:[.-][^/]*)?\.ya?ml(?:\.\w+)?$/,
  /\/\.github\/workflows\/|\/\.circleci\/|\/\.buildkite\/|\/\.woodpecker\//,
  /\/(?:\.gitlab-ci|\.drone|\.travis|\.woodpecker|\.cirrus|azure-pipelines[^/]*|bitbucket-pipelines)\.ya?ml$/,
  /\.schema\.json$/,
  // The values that chart-testing installs a chart with.
  /\/ci\/[^/]*values\.ya?ml$/,
];

/** A document that has all the top-level keys of one row is in a format other than Kubernetes. */
const FOREIGN_KEYS = [
  ['openapi'],
  ['swagger', 'paths'],
  ['asyncapi'],
  ['$schema', 'properties'],
  ['AWSTemplateFormatVersion'],
  // GitHub workflows and actions.
  ['on', 'jobs'],
  ['name', 'runs'],
  // The suites of helm-unittest.
  ['suite', 'tests'],
  ['templates', 'tests'],
];

/** Matches the API versions of Kyverno and Gatekeeper, whose `resources` hold patterns to match, such as `1Gi-2Gi`. */
export const POLICY_ENGINE_VERSION = /(?:^|\.)(?:kyverno\.io|gatekeeper\.sh)\//;

/** In these formats only the listed sections set sizes. Other blocks are patterns to match, or apply to a build. */
const PARTLY_FOREIGN = [
  { apiVersion: POLICY_ENGINE_VERSION, sections: ['generate', 'mutate', 'assign'] },
  { apiVersion: /^skaffold\//, sections: ['setValues', 'setValueTemplates', 'overrides'] },
];

/** Whether a file is searched for sizes even though it is never read as YAML or JSON. */
export function isTemplateOrCode(path: string): boolean {
  return CODE_FILE.test(path) || TEMPLATE_FILE.test(path);
}

export function detectDialect(path: string): Dialect | 'parameters' {
  if (isKeyValueFile(path)) return 'parameters';
  return CODE_FILE.test(path) ? 'code' : 'template';
}

export function isForeignPath(path: string): boolean {
  return FOREIGN_PATHS.some((pattern) => pattern.test(path));
}

/** Returns a test of which keys can hold a size in a document, or undefined if the document is in another format. */
export function findSizeFilter(document: string): ((keys: readonly string[]) => boolean) | undefined {
  const { values } = scanTopLevel(document, ['apiVersion', 'kind', ...FOREIGN_KEYS.flat()]);
  if (isCrd(values.get('kind')?.word) || FOREIGN_KEYS.some((keys) => keys.every((key) => values.has(key))))
    return undefined;
  const { sections } =
    PARTLY_FOREIGN.find(({ apiVersion }) => apiVersion.test(values.get('apiVersion')?.word ?? '')) ?? {};
  if (sections) return (keys) => keys.some((key) => sections.includes(key));
  // A Compose file may have any name, and keeps its sizes under `services.NAME.deploy`.
  return ([topKey, , section]) => topKey !== 'status' && !(topKey === 'services' && section === 'deploy');
}
