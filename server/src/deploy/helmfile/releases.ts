// Completes the releases of a loaded Helmfile: inherits their templates, and evaluates the templates in their fields.
import { isDeepEqual } from '../../base/collections';
import { getFolder } from '../../base/paths';
import { failedGap, isGap, type Gap } from '../../render/gap';
import { fillPlainFields, type TemplateDialect } from '../../render/templates/dialect';
import { Fields, findMisspeltKey, getData, getText, isFalse, isTrue, type Place } from './documents';
import { findGap, type Evaluator } from './evaluator';
import type { State } from './state';
import { findUnknownStateValue, getMergedValues } from './state-values';
import { toGap } from './unknowns';

/** What templates see as `.Release`. */
export interface ReleaseData {
  readonly Name: string;
  readonly Namespace: string;
  readonly Chart: string;
  readonly ChartVersion: string;
  readonly KubeContext: string;
  readonly Labels: Readonly<Record<string, string>>;
}

export interface Release {
  readonly evaluator: Evaluator;
  readonly state: State;
  readonly key: string;
  /** The entry of `releases`. */
  readonly place: Place;
  readonly fields: Fields;
  readonly data: ReleaseData;
  /** False if the release is switched off, or why it is not known what the release is. */
  readonly status: boolean | Gap;
}

/** Helmfile repeats the templates of a release this often, because its fields may refer to each other. */
const MAX_PASSES = 6;
const DECIDING_KEYS = ['values', 'set', 'namespace', 'installed', 'condition', 'version'];
const DIALECT: TemplateDialect = { delimiters: ['{{', '}}'], aliases: {}, functions: {}, missingKey: 'error' };

export function listReleases(evaluator: Evaluator, state: State): Release[] {
  const [templates, counts] = [state.fields.get('templates'), new Map<string, number>()];
  return state.fields.items('releases').map((place): Release => {
    const own = Fields.of(place);
    const inherited = inherit(own, templates, listDefaultTemplates(state, own), []);
    const fields = isGap(inherited) ? own : inherited;
    const data = readReleaseData(state, fields);
    counts.set(data.Name, (counts.get(data.Name) ?? 0) + 1);
    const key = `${state.key} ${data.Name.slice(0, 60)} ${counts.get(data.Name) ?? 0}`;
    const release = { evaluator, state, key, place, fields, data, status: true };
    const completed = isGap(inherited) ? inherited : completeData(release);
    if (isGap(completed)) return { ...release, status: isFalse(fields.text('installed')) ? false : completed };
    return { ...release, data: completed, status: findStatus({ ...release, data: completed }) };
  });
}

/** Evaluates a template in one of a release's fields. `name` differs for each field. */
export function evaluateField(
  { evaluator, state, key, place, data }: Release,
  name: string,
  source: string,
): string | Gap {
  if (!source.includes('{{')) return source;
  const filled = fillPlainFields(source, { Release: data, Environment: { Name: state.values.environment } }, DIALECT);
  if (filled !== undefined) return filled;
  const request = { key: `${key} ${name}`, file: place.document.file, folder: getFolder(state.file), source };
  const result = evaluator.evaluate({ ...request, state: state.values, release: data });
  return isGap(result) ? result : result.text;
}

function listDefaultTemplates({ fields }: State, own: Fields): string[] {
  const names = [fields.text('defaultInherit') ?? [], fields.texts('defaultInherit')].flat();
  return names.filter((name) => !listInherits(own).some((entry) => entry.text('template') === name));
}

/** Older versions of helmfile took a single map. */
function listInherits(fields: Fields): Fields[] {
  const entries = fields.items('inherit').length > 0 ? fields.items('inherit') : fields.places('inherit');
  return entries.map((entry) => Fields.of(entry));
}

function inherit(
  own: Fields,
  templates: Fields,
  defaults: readonly string[],
  ancestors: readonly string[],
): Fields | Gap {
  const entries = [
    ...defaults.map((name) => ({ name, except: [] })),
    ...listInherits(own).map((entry) => ({ name: entry.text('template') ?? '', except: entry.texts('except') })),
  ];
  let merged = new Fields();
  for (const { name, except } of entries.filter((entry) => entry.name !== '')) {
    const place = templates.places(name).at(-1);
    if (!place || ancestors.includes(name))
      return failedGap(`it inherits the template ${name}, which is not defined or inherits itself`);
    const template = inherit(Fields.of(place), templates, [], [...ancestors, name]);
    if (isGap(template)) return template;
    merged = merged.append(template.without(except));
  }
  return merged.append(own).without(['inherit']);
}

function readReleaseData({ fields: state }: State, fields: Fields): ReleaseData {
  const labels = fields.get('labels').append(state.get('commonLabels'));
  return {
    Name: fields.text('name') ?? '',
    Namespace: state.text('namespace') ?? fields.text('namespace') ?? '',
    Chart: state.text('chart') ?? fields.text('chart') ?? '',
    ChartVersion: fields.text('version') ?? '',
    KubeContext:
      state.text('kubeContext') ?? fields.text('kubeContext') ?? state.get('helmDefaults').text('kubeContext') ?? '',
    Labels: Object.fromEntries(labels.keys.map((key) => [key, labels.text(key) ?? ''])),
  };
}

function completeData(release: Release): ReleaseData | Gap {
  const written = release.data;
  let data = written;
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const gaps: Gap[] = [];
    const fill = (name: string, source: string): string => {
      const result = evaluateField({ ...release, data }, `${name} ${pass}`, source);
      if (typeof result !== 'string') gaps.push(result);
      return typeof result === 'string' ? result.trim() : source;
    };
    const next = {
      ...written,
      Name: fill('name', written.Name),
      Namespace: fill('namespace', written.Namespace),
      Chart: fill('chart', written.Chart),
      ChartVersion: fill('version', written.ChartVersion),
      Labels: Object.fromEntries(
        Object.entries(written.Labels).map(([key, value]) => [key, fill(`label ${key}`, value)]),
      ),
    };
    const gap = findGap(gaps);
    if (gap) return gap;
    const { Name: name, Namespace: namespace, Chart, Labels } = next;
    if (isDeepEqual(next, data))
      return { ...next, Labels: { ...Labels, name, namespace, chart: Chart.replace(/.*\//, '') } };
    data = next;
  }
  return failedGap('its fields contain a circular reference');
}

function findStatus(release: Release): Release['status'] {
  const { evaluator, state, place, fields, data } = release;
  const { unknowns } = evaluator;
  const typo = findMisspeltKey(fields, DECIDING_KEYS);
  if (typo) return typo;
  const template = fields.text('installedTemplate');
  const installed = template === undefined ? readInstalled(fields) : evaluateField(release, 'installed', template);
  if (typeof installed === 'object') return installed;
  const condition = fields.text('condition');
  const unknownCondition =
    unknowns.find(condition) ??
    (condition ? findUnknownStateValue(state.values, condition.split('.'), unknowns) : undefined);
  const isDisabled = condition !== undefined && !getMergedValues(state.values).get(...condition.split('.')).isTrue;
  if (isFalse(installed) || (isDisabled && !unknownCondition)) return false;
  const selectedLabels = Object.entries(data.Labels).filter(([key]) =>
    state.selectors.some((text) => text.includes(key)),
  );
  const texts = [
    getData(place).string(),
    ...fields.keys,
    installed,
    data.Name,
    data.Namespace,
    data.Chart,
    data.ChartVersion,
  ];
  const unknown = unknownCondition ?? unknowns.find([...texts, ...state.selectors, ...selectedLabels.flat()].join());
  if (unknown) return toGap(unknown);
  if (installed !== undefined && !isTrue(installed)) return failedGap('its installed field is neither true nor false');
  return state.selectors.length === 0 || state.selectors.some((selector) => matchesSelector(selector, data.Labels));
}

/** When helmfile merges a release with its templates, `false` counts as empty and does not replace `true`. */
function readInstalled(fields: Fields): string | undefined {
  const texts = fields.places('installed').map((place) => getText(place));
  return texts.findLast((text) => !isFalse(text)) ?? texts[0];
}

function matchesSelector(selector: string, labels: ReleaseData['Labels']): boolean {
  return selector.split(',').every((term) => {
    const [, key = '', negation, value] = /^(.*?)(!?)=(.*)$/.exec(term.trim()) ?? [];
    return (labels[key] === value) === !negation;
  });
}
