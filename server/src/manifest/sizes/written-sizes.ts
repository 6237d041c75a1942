// Recognises sizes (requests, limits, replica counts and quotas) by their shape, whichever tool reads the file.
import { tryParseQuantity } from '../../kubernetes/quantity';
import type { Dialect } from '../../syntax/scan/loose-entries';
import { splitDocuments } from '../../syntax/scan/split';
import type { Span } from '../../syntax/tree';
import { detectDialect, findSizeFilter } from './formats';
import { listSettings, type Parsed, type Setting } from './settings';

export interface WrittenSize extends Setting {
  /** False for a setting such as `replicas: 3`, which other programs use too. */
  readonly isKubernetesShaped: boolean;
  /** The size is the `spec.replicas` of an object, which by convention counts pods. */
  readonly isScale: boolean;
  /** The kind and the name of the size's document, as far as it has them. */
  readonly title: string;
}

export interface SizeSearch {
  /** Selects the documents to search. */
  readonly isWanted?: (span: Span) => boolean;
  /** A number under one of these keys is a size too. */
  readonly variables?: ReadonlySet<string>;
  /** The tree of the text, if that is a single document which has been parsed already. */
  readonly parsed?: Parsed | undefined;
}

/** The sizes of one document. Their offsets count from the start of the file. */
export interface SizedDocument extends Span {
  readonly sizes: readonly WrittenSize[];
}

interface Shape {
  /** Matches the last keys of a setting, written as lower-case words separated by spaces. */
  readonly name: RegExp;
  readonly value: RegExp;
  readonly isKubernetesShaped: boolean;
}

const NUMBER = String.raw`^(?:\d[\d.]*|\.\d+) ?[a-zA-Z]{0,3}$`;
const EXPRESSION = String.raw`\{[{%]|\$[{(\w.]|<%|^[\w#]+[.([]|^\*|^if `;
const KUBERNETES_UNIT = /(?<![\w.])\d[\d.]*(?:m|[KMGT]i)(?!\w)/;
const AMOUNT = new RegExp(`${NUMBER}|${EXPRESSION}`);
const AMOUNT_OR_NULL = new RegExp(`${AMOUNT.source}|^(?:null|~)$`);

const defineShape = (isKubernetesShaped: boolean, name: string, value: RegExp): Shape => ({
  name: new RegExp(`(?:^|[ _])(?:${name})$`),
  value,
  isKubernetesShaped,
});
const COMPUTE = '(?:cpu|memory|mem)(?:[ _](?:requests?|limits?|guarantee|size|min|max))?';

/** The first row that matches decides. */
const SHAPES = [
  defineShape(true, '(?:requests?|limits?|hard|quotas?)[ _](?:cpu|memory)|hard pods', AMOUNT),
  defineShape(true, COMPUTE, new RegExp(`^${KUBERNETES_UNIT.source}$`)),
  defineShape(true, 'resources (?:with )?(?:requests|limits)', KUBERNETES_UNIT),
  defineShape(true, 'replica count|m(?:in|ax) replicas', AMOUNT),
  defineShape(false, `${COMPUTE}|gpus?|hugepages .+|hard .+|resources(?: requests| limits)?`, AMOUNT_OR_NULL),
  defineShape(false, 'replicas?(?:[ _]count)?|instances|parallelism', AMOUNT_OR_NULL),
  defineShape(
    false,
    'resources (?:requests|limits) .+|(?:autoscaling|autoscaler|hpa|keda) m(?:in|ax)(?:imum)?',
    AMOUNT,
  ),
  defineShape(false, 'storage|size', /^\d[\d.]*[KMGT]i$/),
  defineShape(false, 'storage|(?:storage|persistence|volume)[ _]size', /^\d[\d.]*[KMGT]$/),
  defineShape(false, 'resources preset|(?:autoscaling|hpa|keda) enabled', /./),
];

const SIZE_WORD = /cpu|mem|replica|hard|gpu|resources|storage|size|instances|parallelism|autoscal|hpa|keda/i;
const KUBERNETES_SIZE_WORD =
  /cpu|memory|mem(?![a-z])|mem(?:limit|request)|replica|\bhard["']?:|resources\.?(?:with)?(?:requests|limits)/i;

const PLAIN_NUMBER = new RegExp(NUMBER);
const SCALE = /(?:^|[./])spec[./](?:replicas|withReplicas)$/;
/** In these kinds, `replicas` counts copies of data and not pods. */
const DATA_KIND = /(?:Topic|Stream|Consumer|KeyValue|Store|Bucket|Index|Queue|Volume)$/;
const ENVIRONMENT_VARIABLE = /(?:^|\.)\w*(?:env|Env)(?:s|Vars|ironment)?\.[A-Z][A-Z\d_]*$/;

/** A quick test that is true for every text with a Kubernetes-shaped size or a replica count. */
export function mayHoldSizes(text: string): boolean {
  return KUBERNETES_SIZE_WORD.test(text);
}

export function findSizes(path: string, text: string, search: SizeSearch = {}): SizedDocument[] {
  const { isWanted = (): boolean => true, variables = new Set(), parsed } = search;
  const dialect = detectDialect(path);
  const mayMatter = (part: string): boolean =>
    SIZE_WORD.test(part) || [...variables].some((name) => part.includes(name));
  const documents = dialect === 'code' || parsed ? [{ start: 0, end: text.length }] : [...splitDocuments(text)];
  return documents.filter(isWanted).flatMap(({ start, end }) => {
    const document = text.slice(start, end);
    const maySetSize = mayMatter(document) ? findSizeFilter(document) : undefined;
    if (!maySetSize) return [];
    const settings = listSettings(document, dialect, mayMatter, parsed);
    const [kind = '', name = ''] = ['kind', 'metadata.name'].map(
      (wanted) => settings.find(({ keys }) => keys.join('.') === wanted)?.value,
    );
    const sizes = settings.flatMap((setting) => {
      const { keys, value } = setting;
      const isVariable = variables.has(keys.at(-1) ?? '') && PLAIN_NUMBER.test(value);
      const shape = findShape(setting, dialect);
      if (!(shape ?? isVariable) || !maySetSize(keys) || ENVIRONMENT_VARIABLE.test(keys.join('.'))) return [];
      return {
        ...setting,
        start: start + setting.start,
        end: start + setting.end,
        isKubernetesShaped: shape?.isKubernetesShaped ?? false,
        isScale: SCALE.test(keys.join('.')) && !DATA_KIND.test(kind),
        title: `${kind} ${name}`,
      };
    });
    return sizes.length > 0 ? { start, end, sizes } : [];
  });
}

/** Returns a text that is equal for two spellings of one quantity. */
export function normalizeValue({ value }: Pick<WrittenSize, 'value'>): string {
  return tryParseQuantity(value)?.nanos.toString() ?? value.replace(/\s+/g, '');
}

/** Returns the variables that a size refers to, such as `workers` in `{{ web.workers | default(2) }}`. */
export function listVariables({ value }: WrittenSize): string[] {
  if (PLAIN_NUMBER.test(value)) return [];
  return (value.match(/(?<![\w.])\.?#?[a-zA-Z_]\w*(?:\.\w+)*/g) ?? []).map((path) =>
    path.slice(path.lastIndexOf('.') + 1),
  );
}

/** Whether the value comes from a template or from variable substitution. */
export function isPlaceholder({ value }: WrittenSize): boolean {
  return /\{\{|\$[{(\w]/.test(value);
}

function findShape({ keys, value }: Setting, dialect: Dialect | 'parameters'): Shape | undefined {
  const words = keys.slice(-3).join(' ');
  if (!SIZE_WORD.test(words)) return undefined;
  const name = words
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/\W+/g, ' ')
    .toLowerCase();
  // In Jsonnet and CUE, a bare name is an expression.
  const written = dialect === 'code' && /^#?[a-zA-Z_]\w*$/.test(value) ? `\${${value}}` : value;
  return SHAPES.find((row) => row.name.test(name) && row.value.test(written));
}
