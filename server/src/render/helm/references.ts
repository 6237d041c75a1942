import { getOrCreate, startsWith } from '../../base/collections';
import type { FieldPath } from '../../kubernetes/objects/origin';
import type { Span } from '../../syntax/tree';
import type { FileView } from '../renderer';
import type { Release } from './release';
import type { Values, ValuesLayer } from './values';

/** A `.Values.a.b` in a template, or a `.b` inside `with .Values.a`. */
export interface ValuesReference extends Span {
  readonly path: FieldPath;
}

const ACTION = /\{\{-?\s*(\w*)((?:(?!\{\{)[^]){0,4000}?)\}\}/g;
const FIELDS = /(?:\.Values|(?<=[\s(-]|^))((?:\.\w+)+)/g;
const OPENS_BLOCK = ['if', 'with', 'range', 'define', 'block'];

export function listReferences(text: string): ValuesReference[] {
  const references: ValuesReference[] = [];
  /** The value of `.` in each open block, or undefined where `.` is not a part of the values. */
  const dots: (FieldPath | undefined)[] = [];
  for (const { 0: action, 1: keyword = '', 2: rest = '', index } of text.matchAll(ACTION)) {
    const dot = dots.at(-1);
    const found = [...action.slice(2).matchAll(FIELDS)].flatMap((match) => {
      const keys = (match[1] ?? '').slice(1).split('.');
      const base = match[0].startsWith('.Values.') ? [] : dot;
      const start = index + 2 + match.index;
      return base ? [{ start, end: start + match[0].length, path: [...base, ...keys] }] : [];
    });
    references.push(...found);
    if (keyword === 'end') dots.pop();
    else if (keyword === 'with') dots.push(/^\s*\$?[\w.]+\s*-?$/.test(rest) ? found[0]?.path : undefined);
    else if (OPENS_BLOCK.includes(keyword)) dots.push(keyword === 'if' ? dot : undefined);
  }
  return references;
}

/** Whether a template makes the quantity itself from the value at a path, as in `{{ .Values.memory }}Mi`. */
export function appendsUnitSuffix(template: string, path: FieldPath): boolean {
  return listReferences(template).some(({ start, end, path: referenced }) => {
    if (referenced.join('\0') !== path.slice(-referenced.length).join('\0')) return false;
    const action = template.slice(template.lastIndexOf('{{', start), template.indexOf('}}', end) + 3);
    return /\}\}[a-zA-Z]$|\b(?:printf|mulf?)\b/.test(action);
  });
}

/** How the values of one chart or subchart are used. Paths start at the top of that chart's values. */
interface TemplateScan {
  /** The paths that the chart's templates, or the helpers of any chart in the release, refer to. */
  readonly paths: readonly FieldPath[];
  /** The paths that the chart's own templates refer to. */
  readonly ownPaths: readonly FieldPath[];
  /** The paths whose whole value is passed on to a variable, a helper or the output. */
  readonly passedPaths: readonly FieldPath[];
  /** The text of all those templates, with `(.a).b` rewritten as `(.a.b`. */
  readonly text: string;
  /** A template uses `.Values` as a whole or evaluates a file as a template, so it may read any value. */
  readonly isOpaque: boolean;
}

/** Answers questions about the templates of one release. */
export class ReleaseTemplates {
  private readonly scansByFolder = new Map<string, TemplateScan>();

  constructor(
    private readonly parts: Release['parts'],
    private readonly files: FileView,
  ) {}

  /** Whether a template could read the value that `layer` sets. Markers cannot show a use inside a Secret. */
  mayRead(path: FieldPath, layer: ValuesLayer, values: Values, rendersSecrets: boolean): boolean {
    const hasDefault = values
      .listWritten(path)
      .some((value) => value.layer.kind === 'defaults' && value.layer !== layer);
    const isGlobal = path[0] === 'global';
    return this.parts.some(({ keys, folder, isPresent }) => {
      if (!isGlobal && !startsWith(path, keys)) return false;
      if (!isPresent || folder === undefined) return true;
      const pathInChart = isGlobal ? path : path.slice(keys.length);
      const { paths, passedPaths, text, isOpaque } = this.scan(folder);
      // A packaged library chart may be given all the values.
      const mayPassAll = isOpaque || this.parts.some((part) => !part.isPresent);
      const chain = `.${pathInChart.join('.')}`;
      return (
        paths.some((read) => startsWith(read, pathInChart)) ||
        passedPaths.some((read) => startsWith(pathInChart, read)) ||
        (mayPassAll && hasDefault) ||
        (isOpaque && (rendersSecrets || includesChain(text, chain))) ||
        // A value may be a template itself.
        values.layers.some((candidate) => includesChain(candidate.text, `.Values${chain}`))
      );
    });
  }

  /** Whether any template has the last key of a path as a field name or in quotes. */
  mentionsKey(path: FieldPath): boolean {
    const mention = new RegExp(`[."]${String(path.at(-1)).replace(/\W/g, '\\$&')}\\b`);
    return this.parts.some(
      ({ folder, keys }) => folder !== undefined && startsWith(path, keys) && mention.test(this.scan(folder).text),
    );
  }

  /** Lists the values that the templates refer to, including the templates of disabled subcharts. */
  listReferencedPaths(): FieldPath[] {
    return this.parts.flatMap(({ folder, keys }) =>
      (folder === undefined ? [] : this.scan(folder).ownPaths).map((path) => [...keys, ...path]),
    );
  }

  private scan(folder: string): TemplateScan {
    const { listFiles, getText, memo } = this.files;
    const readAll = (paths: readonly string[]): string[] => paths.map((path) => getText(path) ?? '');
    return getOrCreate(this.scansByFolder, folder, () => {
      // A helper of any chart in the release may be given this chart's values.
      const helpers = this.parts
        .flatMap((part) =>
          part.folder === undefined || part.folder === folder ? [] : listFiles(`${part.folder}/templates`),
        )
        .filter((path) => /\/templates\/(?:.*\/)?_[^/]*$/.test(path));
      const texts = { templates: readAll(listFiles(`${folder}/templates`)), helpers: readAll(helpers) };
      // All releases of one chart share `parts`, so their templates are scanned once.
      return memo.get(memo.slot(this.parts, folder), scanTemplates, texts);
    });
  }
}

function scanTemplates({ templates, helpers }: Record<'templates' | 'helpers', readonly string[]>): TemplateScan {
  const texts = [...new Set([...templates, ...helpers])];
  const references = texts.flatMap((text) =>
    listReferences(text).map(({ path, start }) => ({
      path,
      isOwn: templates.includes(text),
      action: text.slice(text.lastIndexOf('{{', start), start),
    })),
  );
  const indexed = texts.flatMap((text) =>
    [...text.matchAll(/\b(?:index|get) \$?\.Values((?: "[^"]+")+)/g)].map(([, keys = '']) =>
      keys.slice(2, -1).split('" "'),
    ),
  );
  // A bare `with` or an `if` only enters or tests a value. Any other action may pass the whole value on.
  const passed = references.filter(
    ({ action }) => !/^\{\{-?\s*(?:else )?if\b/.test(action) && !/^\{\{-?\s*with\s+\$?$/.test(action),
  );
  const text = texts.join('\n');
  return {
    text: text.replaceAll(').', '.'),
    isOpaque: /\.Values\b(?!\.)|\btpl\b.*\.Files\b|\.Files\b.*\btpl\b/.test(text),
    ownPaths: references.filter(({ isOwn }) => isOwn).map(({ path }) => path),
    paths: [...references.map(({ path }) => path), ...indexed],
    passedPaths: [...passed.map(({ path }) => path), ...indexed],
  };
}

/** Whether a text contains a chain of fields that ends at a word boundary, so that `.replicas` lacks `.replica`. */
function includesChain(text: string, chain: string): boolean {
  return text
    .split(chain)
    .slice(1)
    .some((rest) => !/^\w/.test(rest));
}
