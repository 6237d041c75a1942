// Recognises requests, limits, replica counts and quotas by their shape, without knowing which tool reads the file.
import { quantityOf } from '../../kubernetes/quantity';
import { documentsIn } from '../../syntax/scan/split';
import type { Span } from '../../syntax/tree';
import { dialectOf, findSizeFilter } from './formats';
import { listSettings, type Setting } from './settings';

export interface WrittenSize extends Setting {
  /** False for a setting such as `replicas: 3`, which other programs have too. */
  readonly isKubernetesShaped: boolean;
}

/** The sizes of one document. Their spans count from the start of the file. */
export interface SizedDocument extends Span {
  readonly sizes: readonly WrittenSize[];
}

interface Shape {
  /** Matches the end of the keys, in lower case and with a space between two words. */
  readonly name: RegExp;
  readonly value: RegExp;
  readonly isKubernetesShaped: boolean;
}

const NUMBER = String.raw`^(?:\d[\d.]*|\.\d+) ?[a-zA-Z]{0,3}$`;
const EXPRESSION = String.raw`\{[{%]|\$[{(\w.]|<%|^[\w#]+[.([]|^\*|^if `;
const KUBERNETES_UNIT = /(?<![\w.])\d[\d.]*(?:m|[KMGT]i)(?!\w)/;
const AMOUNT = new RegExp(`${NUMBER}|${EXPRESSION}`);
const AMOUNT_OR_NULL = new RegExp(`${AMOUNT.source}|^(?:null|~)$`);

const shape = (isKubernetesShaped: boolean, name: string, value: RegExp): Shape => ({
  name: new RegExp(`(?:^|[ _])(?:${name})$`),
  value,
  isKubernetesShaped,
});
const COMPUTE = '(?:cpu|memory|mem)(?:[ _](?:requests?|limits?|guarantee|size|min|max))?';

/** The first row that matches decides. */
const SHAPES = [
  shape(true, '(?:requests?|limits?|hard|quotas?)[ _](?:cpu|memory)|hard pods', AMOUNT),
  shape(true, COMPUTE, new RegExp(`^${KUBERNETES_UNIT.source}$`)),
  shape(true, 'resources (?:with )?(?:requests|limits)', KUBERNETES_UNIT),
  shape(true, 'replica count|m(?:in|ax) replicas', AMOUNT),
  shape(false, `${COMPUTE}|gpus?|hugepages .+|hard .+|resources(?: requests| limits)?`, AMOUNT_OR_NULL),
  shape(false, 'replicas?(?:[ _]count)?|instances|parallelism', AMOUNT_OR_NULL),
  shape(false, 'storage|size', /^\d[\d.]*[KMGT]i?$/),
  shape(false, 'resources preset|(?:autoscaling|hpa|keda) enabled', /./),
];

const SIZE_WORD = /cpu|mem|replica|hard|gpu|resources|storage|size|instances|parallelism|autoscaling|hpa|keda/i;
const KUBERNETES_SIZE_WORD =
  /cpu|memory|mem(?![a-z])|mem(?:limit|request)|replica|\bhard["']?:|resources\.?(?:with)?(?:requests|limits)/i;

/** A quick test that is true for every text with a Kubernetes-shaped size or a replica count. */
export function mayHoldSizes(text: string): boolean {
  return KUBERNETES_SIZE_WORD.test(text);
}

/** `isWanted` spares the documents that need no search. */
export function findSizes(path: string, text: string, isWanted: (span: Span) => boolean = () => true): SizedDocument[] {
  const dialect = dialectOf(path);
  const mayMatter = (part: string): boolean => SIZE_WORD.test(part);
  const documents = dialect === 'code' ? [{ start: 0, end: text.length }] : [...documentsIn(text)];
  return documents.filter(isWanted).flatMap(({ start, end }) => {
    const document = text.slice(start, end);
    const maySetSize = mayMatter(document) ? findSizeFilter(document) : undefined;
    if (!maySetSize) return [];
    const sizes = listSettings(document, dialect, mayMatter).flatMap((setting) => {
      const { isKubernetesShaped } = (maySetSize(setting.keys) ? findShape(setting) : undefined) ?? {};
      return isKubernetesShaped === undefined
        ? []
        : { ...setting, start: start + setting.start, end: start + setting.end, isKubernetesShaped };
    });
    return sizes.length > 0 ? { start, end, sizes } : [];
  });
}

/** Equal for two spellings of one quantity. */
export function normalizeValue({ value }: WrittenSize): string {
  return quantityOf(value)?.nanos.toString() ?? value.replace(/\s+/g, '');
}

function findShape({ keys, value }: Setting): Shape | undefined {
  const words = keys.slice(-3).join(' ');
  if (!SIZE_WORD.test(words)) return undefined;
  const name = words
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/\W+/g, ' ')
    .toLowerCase();
  return SHAPES.find((row) => row.name.test(name) && row.value.test(value));
}
