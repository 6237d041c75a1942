// Loads a Helmfile in one environment as helmfile does: part by part, with its bases and the Helmfiles that it includes.
import { getFolder } from '../../base/paths';
import { failedGap, isGap, type Gap } from '../../render/gap';
import { splitDocuments } from '../../syntax/scan/split';
import { Fields, findMisspeltKey, getText, isTrue, parseDocuments, type Place } from './documents';
import { findGap, type Evaluator } from './evaluator';
import { loadStateValues, loadValues, requiresFiles } from './load-values';
import { readDocuments } from './read-documents';
import { extractBlocks } from './recognition';
import { addValues, createStateValues, listLayers, type LoadedValues, type StateValues } from './state-values';
import { toGap } from './unknowns';

export const DEFAULT_ENVIRONMENT = 'default';

export interface State {
  readonly file: string;
  /** Differs for each time that a file is included. */
  readonly key: string;
  readonly fields: Fields;
  readonly values: StateValues;
  /** A release is deployed only if its labels match one of these. */
  readonly selectors: readonly string[];
}

/** Why a Helmfile, or something that it includes, could not be loaded. */
export interface StateGap {
  readonly file: string;
  readonly gap: Gap;
  /** The Helmfiles that include the file, and the files of their state values. */
  readonly upstream: readonly string[];
}

export interface LoadedStates {
  readonly states: State[];
  readonly gaps: StateGap[];
  /** The definitions of environments in all the files, including those that failed later on. */
  readonly environments: Place[];
}

interface Load extends LoadedStates {
  readonly evaluator: Evaluator;
  readonly environment: string;
  /** Only the environments are wanted, so a part that cannot define any is not evaluated. */
  readonly isSurvey: boolean;
}

interface Inclusion extends Pick<State, 'key' | 'selectors'> {
  readonly ancestors: readonly string[];
  readonly upstream: StateGap['upstream'];
  readonly overrides?: LoadedValues | undefined;
}

interface FileScope extends Inclusion {
  /** The Helmfile's folder, from which the paths in its bases start too. */
  readonly folder: string;
  readonly isBase: boolean;
}

type Loaded = Pick<State, 'fields' | 'values'>;

const MAX_FILES = 5000;
const PART_SEPARATOR = /(?<=\n)---\r?\n/g;
const MAY_DEFINE_ENVIRONMENTS =
  /^\uFEFF?(?:["']?(?:environments|bases|helmfiles)["']?\s*:|\{\{.*\b(?:readFile|tpl|include)\b)/m;
const HELMFILE_EXTENSION = /\.ya?ml(?:\.gotmpl)?$/;

export function loadStates(
  evaluator: Evaluator,
  roots: readonly string[],
  environment: string,
  isSurvey = false,
): LoadedStates {
  const load: Load = { evaluator, environment, isSurvey, states: [], gaps: [], environments: [] };
  for (const file of roots)
    loadHelmfile(load, file, { key: evaluator.files.describe(file), selectors: [], ancestors: [], upstream: [] });
  return load;
}

function loadHelmfile(load: Load, file: string, inclusion: Inclusion): void {
  const { key, selectors, ancestors, overrides } = inclusion;
  const upstream = [...inclusion.upstream, ...(overrides?.layers ?? []).map(({ document }) => document.file)];
  if (ancestors.includes(file) || load.states.length > MAX_FILES) {
    load.gaps.push({ file, upstream, gap: failedGap('it includes itself, or includes too many other Helmfiles') });
    return;
  }
  const initial = createStateValues(load.environment);
  const scope = { ...inclusion, folder: getFolder(file), isBase: false };
  const loaded = loadFile(load, file, scope, overrides ? addValues(initial, overrides) : initial);
  if (!loaded) return;
  if (isGap(loaded)) {
    load.gaps.push({ file, upstream, gap: loaded });
    return;
  }
  const state = { ...loaded, file, key, selectors };
  const layerFiles = listLayers(loaded.values).map(({ document }) => document.file);
  for (const [index, entry] of loaded.fields.items('helmfiles').entries()) {
    const gap = loadIncluded(load, state, entry, {
      key: `${key} ${index}`,
      selectors,
      ancestors: [...ancestors, file],
      upstream: [...upstream, file, ...layerFiles],
    });
    if (gap) load.gaps.push({ file, upstream, gap });
  }
  const unknown = load.evaluator.unknowns.find(loaded.fields.keys.join());
  const gap = unknown ? toGap(unknown) : findMisspeltKey(loaded.fields, ['releases', 'environments', 'helmfiles']);
  if (gap) load.gaps.push({ file, upstream, gap });
  load.states.push(state);
}

/** Loads the files of one entry of `helmfiles`. */
function loadIncluded(load: Load, parent: State, entry: Place, inclusion: Inclusion): Gap | undefined {
  const { evaluator } = load;
  const { files } = evaluator;
  const [folder, fields] = [getFolder(parent.file), Fields.of(entry)];
  const pattern = files.resolve(folder, getText(entry) ?? fields.text('path') ?? fields.keys.join());
  if (typeof pattern !== 'string') return toGap(pattern);
  const inFolder = files.listFiles(pattern).filter((path) => HELMFILE_EXTENSION.test(path));
  const paths = inFolder.length > 0 ? inFolder : files.expand(pattern);
  if (paths.length === 0 && requiresFiles(parent.fields.text('missingFileHandler')))
    return toGap(files.describeMissing(pattern));
  const scope = { evaluator, key: inclusion.key, folder, state: createStateValues(load.environment) };
  const overrides = fields.items('values').length > 0 ? loadValues(scope, fields.items('values')) : undefined;
  if (overrides && isGap(overrides)) return overrides;
  const inherits = isTrue(fields.text('selectorsInherited')) || fields.places('selectors').length === 0;
  const selectors = inherits ? inclusion.selectors : fields.texts('selectors');
  for (const path of paths)
    loadHelmfile(load, path, { ...inclusion, key: `${inclusion.key} ${files.describe(path)}`, selectors, overrides });
  return undefined;
}

/** Returns undefined if the file does not define the environment, in which case helmfile skips it. */
function loadFile(load: Load, file: string, scope: FileScope, initial: StateValues): Loaded | Gap | undefined {
  const { evaluator, environment, isSurvey } = load;
  const text = evaluator.files.readValues(file);
  if (text === undefined) return toGap(evaluator.files.describeMissing(file));
  const isTemplate = file.endsWith('.gotmpl') || evaluator.remember(file, isOldTemplate, { text });
  const mustDefine = !scope.isBase && environment !== DEFAULT_ENVIRONMENT;
  let [fields, values, firstIndex] = [new Fields(), initial, 0];
  for (const { source, start } of splitParts(text)) {
    const part = { file, source, start, firstIndex, isTemplate, key: `${scope.key} ${firstIndex}` };
    firstIndex += [...splitDocuments(source)].length;
    if (isSurvey && !scope.isBase && !MAY_DEFINE_ENVIRONMENTS.test(source)) continue;
    const early = isTemplate ? findEarlyBlocks(file, source) : undefined;
    const preview =
      early === undefined
        ? undefined
        : loadPart(load, { ...part, source: early, key: `${part.key} early`, firstIndex: -1 }, scope, values);
    const loaded = preview && isGap(preview) ? preview : loadPart(load, part, scope, values, preview?.values);
    if (isGap(loaded)) return loaded;
    [fields, values] = [fields.override(loaded.fields), loaded.values];
    const defined = fields.get('environments').keys;
    if (mustDefine && defined.length > 0 && !defined.includes(environment)) return undefined;
  }
  return mustDefine && !scope.overrides && fields.get('environments').keys.length === 0
    ? undefined
    : { fields, values };
}

interface Part {
  readonly file: string;
  readonly key: string;
  readonly source: string;
  readonly start: number;
  readonly firstIndex: number;
  readonly isTemplate: boolean;
}

function loadPart(load: Load, part: Part, scope: FileScope, before: StateValues, visible = before): Loaded | Gap {
  const { evaluator } = load;
  const { folder, overrides } = scope;
  const documents = readDocuments(evaluator, { ...part, folder, state: visible });
  if (isGap(documents)) return documents;
  const own = Fields.of(...documents);
  load.environments.push(...own.places('environments'));
  const bases = own.texts('bases').map((written, index): Loaded | Gap => {
    const path = evaluator.files.resolve(folder, written);
    if (typeof path !== 'string') return toGap(path);
    if (scope.isBase) return failedGap('one of its bases has bases of its own, which helmfile rejects');
    const base = loadFile(load, path, { ...scope, key: `${part.key} base ${index}`, isBase: true }, before);
    return base ?? { fields: new Fields(), values: before };
  });
  const gap = findGap(bases);
  if (gap) return gap;
  const layers = [...bases.flatMap((base) => (isGap(base) ? [] : base.fields)), own];
  const fields = layers.reduce((merged, layer) => merged.append(layer));
  const values = loadStateValues({ evaluator, key: part.key, folder, state: before }, fields);
  return isGap(values) ? values : { fields, values: overrides ? addValues(values, overrides) : values };
}

function splitParts(text: string): { source: string; start: number }[] {
  const separators = [...text.matchAll(PART_SEPARATOR)];
  const starts = [0, ...separators.map(({ index, 0: { length } }) => index + length)];
  return starts.map((start, index) => ({ start, source: text.slice(start, separators[index]?.index) }));
}

/**
 * Before version 1, helmfile evaluated every Helmfile as a template, whatever its name. A file is taken to be written
 * for those versions unless it is valid YAML whose actions are meant for its releases or their charts.
 */
function isOldTemplate({ text }: { text: string }): boolean {
  const actions = text.replace(/^\s*#.*/gm, '').match(/\{\{.*/g) ?? [];
  if (actions.length === 0) return false;
  if (!parseDocuments({ text }) || actions.some((action) => /^\{\{-?\s*[`"][^`"]*\{\{/.test(action))) return true;
  const uses = (pattern: RegExp): boolean => actions.some((action) => pattern.test(action));
  return uses(/\.Environment\.|\.StateValues\b|\b(?:requiredEnv|env|exec|readFile) "/) && !uses(/\.Release\./);
}

/** Those versions also let a part use the values that it defines itself. This returns the blocks that define them. */
function findEarlyBlocks(file: string, source: string): string | undefined {
  const has = (...keys: string[]): boolean => extractBlocks(source, keys) !== '';
  const isOld = !file.endsWith('.gotmpl') || has('environments');
  const usesValues = has('releases', 'helmfiles') && /\.(?:State)?Values\b/.test(source);
  return (isOld && usesValues && extractBlocks(source, ['environments', 'bases', 'values'])) || undefined;
}
