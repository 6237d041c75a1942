// The sets of parameters that an ApplicationSet's generators give.
import picomatch from 'picomatch';
import { ancestorsOf, folderOf, isInside, nameOf, relativeTo } from '../../base/paths';
import { plainDataIn } from '../../syntax/parse/plain-values';
import { below, type Address } from '../address';
import { Data } from '../data';
import type { Variable, Variables } from '../deployment';
import { isGap, unsupported, type Gap } from '../gap';
import { filled, normalized } from './set-template';
import type { Sources } from './sources';

export const MOST_GENERATED = 2000;
export const TOO_MANY: Gap = {
  cause: 'limit',
  reason: `it generates more than ${MOST_GENERATED} Applications, which is the limit`,
};

export interface SetContext {
  readonly address: Address;
  readonly home: string;
  readonly isGo: boolean;
  readonly sources: Sources;
}

export function generated(generator: Data, set: SetContext): Variables[] | Gap {
  const [type = 'empty', own = generator] = generator.entries().find(([key]) => key !== 'selector') ?? [];
  const generate = new Map([
    ['list', fromList],
    ['git', fromGit],
    ['matrix', fromMatrix],
  ]).get(type);
  const all = generate?.(own, set) ?? unsupported(`its ${type} generator is not followed`);
  if (isGap(all)) return all;
  return all.length > MOST_GENERATED ? TOO_MANY : all.filter((one) => isSelected(generator.get('selector'), one));
}

function fromList(list: Data, { address }: SetContext): Variables[] | Gap {
  const text = list.get('elementsYaml').string() ?? '';
  if (text.includes('{{')) return unsupported('its elementsYaml is made by a template');
  return [
    ...list
      .get('elements')
      .items()
      .map((element) => flattened(element, address)),
    ...new Data(plainDataIn(text)).items().map((element) => flattened(element, undefined)),
  ];
}

function fromMatrix(matrix: Data, set: SetContext): Variables[] | Gap {
  const [first = matrix, second = matrix] = matrix.get('generators').items();
  const rows =
    matrix.get('generators').items().length === 2
      ? generated(first, set)
      : unsupported('its matrix needs two generators');
  if (isGap(rows)) return rows;
  const all: Variables[] = [];
  for (const row of rows) {
    const columns = generated(new Data(filled(second.value, row, set.isGo), second.path), set);
    if (isGap(columns)) return columns;
    for (const column of columns) all.push({ ...column, ...row });
    if (all.length > MOST_GENERATED) return TOO_MANY;
  }
  return all;
}

function fromGit(git: Data, { home, isGo, sources }: SetContext): Variables[] | Gap {
  const isOfFiles = git.get('directories').items().length === 0;
  const rules = git.get(isOfFiles ? 'files' : 'directories').items();
  const patternsOf = (isExcluded: boolean): string[] =>
    rules
      .filter((rule) => rule.get('exclude').isTrue === isExcluded)
      .flatMap(
        (rule) =>
          rule
            .get('path')
            .string()
            ?.replace(/^\.\/|\/$/g, '') ?? [],
      );
  const bases = patternsOf(false).map((pattern) => folderOf(pattern.replace(/[*?[{].*/, '')));
  const checkout = sources.git(git.get('repoURL').string() ?? '', git.get('revision').string() ?? '', home, bases[0]);
  if (isGap(checkout)) return checkout;
  const { root } = checkout;
  const files = bases
    .map((base) => sources.folderIn(checkout, base))
    .flatMap((folder) => (typeof folder === 'string' ? sources.ground.filesBelow(folder) : []));
  // For files, a star crosses folders.
  const [isIncluded, isExcluded] = [false, true].map((side) =>
    picomatch(patternsOf(side).filter(Boolean), { dot: isOfFiles, bash: isOfFiles }),
  );
  const found = [...new Set(isOfFiles ? files : files.flatMap((file) => [...ancestorsOf(folderOf(file))]))]
    .filter((path) => isInside(path, root) && path !== root)
    .filter((path) => isIncluded?.(relativeTo(root, path)) && !isExcluded?.(relativeTo(root, path)))
    .sort();
  const prefix = git.get('pathParamPrefix').string()?.concat('.') ?? '';
  return found.flatMap((path) => {
    const own = pathParameters(relativeTo(root, path), isOfFiles, prefix);
    const content = new Data(isOfFiles ? plainDataIn(sources.read(path) ?? '') : {});
    const elements = Array.isArray(content.value) ? content.items() : [content];
    return elements.map((element) => {
      const parameters = { ...flattened(element, { file: path, index: 0, path: [] }), ...own };
      const values = new Data({ values: filled(git.get('values').value ?? {}, parameters, isGo) });
      return { ...parameters, ...flattened(values, undefined) };
    });
  });
}

/** Under their names in both syntaxes. */
function pathParameters(path: string, isFile: boolean, prefix: string): Variables {
  const folder = isFile ? folderOf(path) || '.' : path;
  const named: [string, string][] = [
    ['path', folder],
    ['path.path', folder],
    ['path.basename', nameOf(folder)],
    ['path.basenameNormalized', normalized(nameOf(folder))],
    ['path.filename', nameOf(path)],
    ['path.filenameNormalized', normalized(nameOf(path))],
    ...folder.split('/').flatMap((step, index): [string, string][] => [
      [`path[${index}]`, step],
      [`path.segments.${index}`, step],
    ]),
  ];
  return Object.fromEntries(named.map(([name, value]) => [prefix + name, { value, address: undefined }]));
}

/** Nested keys are joined with dots. */
function flattened(element: Data, address: Address | undefined): Variables {
  const within = (data: Data, name: string): [string, Variable][] => {
    const members = [...data.entries(), ...data.items().map((item, index) => [index, item] as const)];
    if (typeof data.value === 'object')
      return members.flatMap(([key, member]) => within(member, name ? `${name}.${key}` : `${key}`));
    return [[name, { value: data.string() ?? '', address: address && below(address, data.path) }]];
  };
  return Object.fromEntries(within(element, ''));
}

function isSelected(selector: Data, parameters: Variables): boolean {
  const valueOf = (name = ''): string | undefined => parameters[name]?.value;
  return (
    selector
      .get('matchLabels')
      .entries()
      .every(([name, wanted]) => valueOf(name) === wanted.string()) &&
    selector
      .get('matchExpressions')
      .items()
      .every((term) => {
        const [value, operator] = [valueOf(term.get('key').string()), term.get('operator').string() ?? ''];
        const holds =
          value !== undefined && (operator.includes('Exist') || term.get('values').strings().includes(value));
        return holds !== operator.includes('Not');
      })
  );
}
