// Reads what the path of a parameter file says: which Template it is named after, and for which environment it is.
import { getBaseName, getFolder, isInside } from '../base/paths';

const EXTENSION = /\.(?:param(?:eter)?s?|env|properties|txt|conf|cfg|ini|vars|ya?ml|json)$/i;
/** The words that say what sort of file or folder it is. */
const GENERIC =
  /^(?:param(?:eter)?s?|env(?:ironment)?s?|config|conf|vars|values|settings|overlays|openshift|ocp?|templates?|tpl|deploy(?:ment)?|dc)$/i;
const SHARED = /^(?:common|shared|global|defaults?|base|all)$/i;
const NOT_DEPLOYED = /[-._](?:examples?|samples?|dist|local|secrets?|enc|sops|orig|bak)(?=$|\.)|^\.env\.template$/i;
const USUAL_ENVIRONMENT =
  /^(?:dev(?:elop(?:ment)?)?|test(?:ing)?|tst|qa|uat|sit|int|sta?g(?:e|ing)?|(?:pre|non)?prod(?:uction)?|prd|sandbox|perf|train(?:ing)?|demo|dr)\d*$/i;

export interface ParameterFileName {
  /** Undefined for a file that is layered under those of each environment. */
  readonly environment: string | undefined;
  /** The rest of the name, which tells several uses of one Template apart: `blue` in web.blue.prod.param. */
  readonly instance: string;
  /** The environment has one of the usual names, such as `prod`. */
  readonly isUsual: boolean;
}

/** Whether a file is an example, a copy, or a developer's own, and so says nothing about what is deployed. */
export function isSampleOrPrivate(path: string): boolean {
  const name = getBaseName(path);
  return NOT_DEPLOYED.test(name) || NOT_DEPLOYED.test(`.${name}`);
}

/** Lists the names by which a parameter file may refer to a Template: web.dc.yaml gives `web.dc` and `web`. */
export function listTemplateAliases(file: string, objectNames: readonly string[]): string[] {
  const stem = getStem(file);
  const specific = stem.split(/[-._]/).filter((word) => !GENERIC.test(word));
  const aliases = [stem, stem.split('.')[0] ?? '', specific.join('-'), ...objectNames];
  return [...new Set(aliases)].filter((alias) => alias !== '' && !USUAL_ENVIRONMENT.test(alias));
}

/** Returns the longest of `aliases` that is in the name of a file, or is the name of its own folder. */
export function findAlias(path: string, template: string, aliases: readonly string[]): string | undefined {
  const folder = isInside(template, getFolder(path)) ? '' : getBaseName(getFolder(path));
  const named = aliases.filter((alias) => isInStem(path, alias) || (alias === folder && !GENERIC.test(alias)));
  return named.sort((left, right) => right.length - left.length)[0];
}

/** `alias` is the Template's name in the path, if it has one. `root` is the folder of the project. */
export function parseFileName(
  path: string,
  template: string,
  alias: string | undefined,
  root: string,
): ParameterFileName {
  const stem = getStem(path);
  const start = alias === undefined ? -1 : findWords(stem, alias);
  const rest = start < 0 ? stem : `${stem.slice(0, start)}.${stem.slice(start + (alias?.length ?? 0))}`;
  const segments = rest.split('.').flatMap((segment) => trimGenericWords(segment) || []);
  // Without the Template's name, the start of frontend-prod.env is taken for the name of the application.
  const last = alias === undefined ? segments.pop() : undefined;
  if (last !== undefined) segments.push(...splitBeforeEnvironment(last));

  const folders = [getFolder(path), getFolder(getFolder(path))].filter((folder) => folder.length > root.length);
  const usualFolder = folders.map(getBaseName).find(isUsual);
  if (usualFolder !== undefined && !segments.some(isUsual))
    return { environment: usualFolder, instance: segments.filter(isSpecific).join('.'), isUsual: true };
  if (segments.length === 0) {
    const ownFolders = folders.filter((folder) => !isInside(template, folder)).map(getBaseName);
    const environment = ownFolders.find((name) => !GENERIC.test(name) && name !== alias);
    return {
      environment: environment && isSpecific(environment) ? environment : undefined,
      instance: '',
      isUsual: false,
    };
  }
  const [environment = ''] = segments.splice(segments.findLastIndex(isUsual), 1);
  const instance = segments.join('.');
  return { environment: isSpecific(environment) ? environment : undefined, instance, isUsual: isUsual(environment) };
}

export function isInStem(path: string, alias: string): boolean {
  return findWords(getStem(path), alias) >= 0;
}

export function getStem(path: string): string {
  return getBaseName(path).replace(EXTENSION, '');
}

function isUsual(name: string): boolean {
  return USUAL_ENVIRONMENT.test(name.split(/[-_]/)[0] ?? '');
}

function isSpecific(name: string): boolean {
  return !SHARED.test(name);
}

/** Returns the offset of whole words in a name, whatever their case and their separators, or -1. */
function findWords(name: string, words: string): number {
  const normalize = (text: string): string => `-${text.toLowerCase().replace(/[._]/g, '-')}-`;
  return normalize(name).indexOf(normalize(words));
}

function trimGenericWords(segment: string): string {
  const words = segment.match(/[-_]*[^-_]+/g) ?? [];
  const isKept = (word: string): boolean => !GENERIC.test(word.replace(/^[-_]+/, ''));
  const kept = words.slice(words.findIndex(isKept), words.findLastIndex(isKept) + 1);
  return kept.join('').replace(/^[-_]+/, '');
}

function splitBeforeEnvironment(segment: string): string[] {
  const separator = [...segment.matchAll(/[-_]/g)].find(({ index }) => isUsual(segment.slice(index + 1)));
  return separator && !isUsual(segment)
    ? [segment.slice(0, separator.index), segment.slice(separator.index + 1)]
    : [segment];
}
