// Collects the values of a release in Helmfile's order: `valuesTemplate`, `values`, `secrets`, `set` and `setString`.
import { getFolder } from '../../base/paths';
import { Data, isCollection } from '../../render/data';
import { isGap, unsupportedGap, type Gap } from '../../render/gap';
import type { Parameter, ValuesSource } from '../../render/release-values';
import { toYaml } from '../../syntax/plain-data';
import { childPlace, Fields, getData, getText, type Place } from './documents';
import { allowIfOptional, loadSecrets, requiresFiles } from './load-values';
import { toInlineValues, toParameter } from './origins';
import { readDocuments } from './read-documents';
import { evaluateField, type Release } from './releases';
import { SECRET_REFERENCE, SIZE_KEY, toAssumption, toGap, type UnknownValue } from './unknowns';

export class ReleaseValues {
  readonly values: ValuesSource[] = [];
  readonly parameters: Parameter[] = [];
  /** Where the inline values, the templated values files and the parameters are written. */
  readonly places: Place[] = [];
  /** Every file that the release names. */
  readonly files: string[] = [];
  readonly gaps: Gap[] = [];
  /** The text of each template that has no output. */
  readonly failedTemplates: string[] = [];
  assumption: string | undefined;

  constructor(private readonly release: Release) {}

  addAll(): this {
    const { fields, state } = this.release;
    if (state.values.unread?.isOutside) this.assumption = toAssumption(state.values.unread);
    for (const key of ['valuesTemplate', 'values'])
      for (const [index, entry] of this.listItems(key).entries())
        this.addValues(entry, `${key} ${index}`, key !== 'values');
    for (const [index, entry] of this.listItems('secrets').entries()) this.addSecrets(entry, `secrets ${index}`);
    for (const key of ['setTemplate', 'set', 'setString'])
      for (const [index, entry] of this.listItems(key).entries()) this.addParameter(entry, key, `${key} ${index}`);
    if (fields.items('env').length > 0) this.gaps.push(unsupportedGap('it sets values with the deprecated env field'));
    return this;
  }

  /** Returns the values files that the release names, without evaluating them. */
  listFiles(): string[] {
    for (const key of ['valuesTemplate', 'values'])
      for (const [index, entry] of this.listItems(key).entries())
        if (getText(entry) !== undefined) this.findFile(entry, `${key} ${index}`);
    return this.files;
  }

  /** Returns the text of an entry of a list of patches: a map, or the path of a file that may be a template. */
  readPatch(entry: Place, name: string): string | undefined {
    const file = getText(entry) === undefined ? undefined : this.findFile(entry, name);
    if (getText(entry) !== undefined && file === undefined) return undefined;
    const text = file === undefined ? toYaml(getData(entry).value) : this.readFile(file, name)[0]?.document.text;
    this.checkText(text ?? '');
    return text;
  }

  private listItems(key: string): Place[] {
    const { fields, evaluator } = this.release;
    const others = fields.places(key).filter((place) => !Array.isArray(getData(place).value));
    const unknown = evaluator.unknowns.find(JSON.stringify(others.map((place) => getData(place).value)));
    if (unknown) this.gaps.push(toGap(unknown));
    return fields.items(key);
  }

  private addValues(entry: Place, name: string, isTemplate: boolean): void {
    if (getText(entry) === undefined) {
      const { value } = getData(entry);
      const { memo } = this.release.evaluator.deployer.sources.workspace;
      const written = isCollection(value) ? memo.once(toYaml, value) : toYaml(value ?? {});
      const text = isTemplate ? this.evaluate(name, written) : written;
      if (text !== undefined) this.addInline(text, entry);
      return;
    }
    const file = this.findFile(entry, name);
    if (file?.endsWith('.gotmpl')) {
      const documents = this.readFile(file, name);
      const root = documents.find((document) => getData(document).present) ?? documents[0];
      if (root) this.addInline(root.document.text, root);
    } else if (file !== undefined) {
      this.values.push({ file });
      // The tool's `affectsPlan` watches for these references, so an edit to any other values file makes no new plan.
      this.checkText(this.release.evaluator.deployer.sources.workspace.readText(file) ?? '');
    }
  }

  private addInline(text: string, place: Place): void {
    this.values.push(toInlineValues(text, place, this.release));
    this.places.push(place);
    this.checkText(text);
  }

  private addSecrets(entry: Place, name: string): void {
    const { evaluator, state } = this.release;
    const written = this.evaluate(name, getText(entry) ?? '');
    if (written === undefined) return;
    const scope = { evaluator, folder: getFolder(state.file) };
    const { values, unread } = loadSecrets(scope, this.addPrefix(written), this.findMissingFileHandler());
    // An encrypted value keeps its key, but not its type or its size, so the chart is not given it.
    const found = [...evaluator.unknowns.listInValues(values)].map((value) => ({ ...value, isWhole: true }));
    this.check(unread ? [{ unknown: unread, keys: [], isWhole: true }] : found);
  }

  private addParameter(entry: Place, key: string, label: string): void {
    const { evaluator, state } = this.release;
    const fields = Fields.of(entry);
    const fill = (text = '', part = ''): string =>
      (key === 'setTemplate' ? this.evaluate(`${label} ${part}`, text) : text) ?? '';
    const [name, value, file] = [
      fill(fields.text('name'), 'name'),
      fill(fields.text('value')),
      fill(fields.text('file'), 'file'),
    ];
    const items = fields.texts('values').map((item, index) => fill(item, String(index)));
    const shape = getText(entry) ?? {
      [name]: [value, ...items],
      ...Object.fromEntries(fields.keys.map((field) => [field, ''])),
    };
    this.check(
      [...evaluator.unknowns.listInValues(shape)].map((found) => ({ ...found, keys: found.keys.slice(0, 1) })),
    );
    const flag = key === 'setString' ? 'set-string' : 'set';
    const place = childPlace(entry, 'value');
    const add = (parameter: Omit<Parameter, 'address' | 'name'>): void => {
      this.parameters.push(toParameter({ ...parameter, name: escapeParameter(name) }, place, this.release));
      this.places.push(place);
    };
    // Other users can see a command line.
    const isPrivate = (text: string): boolean => !SIZE_KEY.test(name) && evaluator.mayBeCredential(name, text);
    if (value !== '') add({ flag, value: isPrivate(value) ? 'secret' : escapeParameter(value) });
    else if (file !== '') {
      const path = evaluator.files.resolve(getFolder(state.file), file);
      if (typeof path === 'string') add({ flag: 'set-file', value: path });
      else this.gaps.push(toGap(path));
    } else if (items.length > 0) add({ flag, value: `{${items.map(escapeParameter).join()}}` });
  }

  /** Returns the file that an entry names, unless it is missing. */
  private findFile(entry: Place, name: string): string | undefined {
    const {
      evaluator: { files },
      state,
    } = this.release;
    const written = this.evaluate(name, getText(entry) ?? '');
    if (written === undefined) return undefined;
    const pattern = files.resolve(getFolder(state.file), this.addPrefix(written));
    if (typeof pattern !== 'string') {
      this.check([{ unknown: allowIfOptional(pattern, this.findMissingFileHandler()), keys: [], isWhole: true }]);
      return undefined;
    }
    const [file, second] = files.expand(pattern);
    this.files.push(file ?? pattern);
    if (second !== undefined)
      this.gaps.push(unsupportedGap(`${written} matches several files, which helmfile rejects`));
    if (file === undefined && requiresFiles(this.findMissingFileHandler()))
      this.gaps.push(toGap(files.describeMissing(pattern)));
    return file;
  }

  private readFile(file: string, name: string): Place[] {
    const { evaluator, state, key, data } = this.release;
    const source = evaluator.files.readValues(file) ?? '';
    const request = {
      key: `${key} ${name} file`,
      file,
      source,
      folder: getFolder(file),
      state: state.values,
      release: data,
    };
    const documents = readDocuments(evaluator, { ...request, isTemplate: file.endsWith('.gotmpl'), isForHelm: true });
    if (!isGap(documents)) return documents;
    this.gaps.push(documents);
    this.failedTemplates.push(source);
    return [];
  }

  private evaluate(name: string, source: string): string | undefined {
    const result = evaluateField(this.release, name, source);
    if (typeof result === 'string') return result;
    this.gaps.push(result);
    this.failedTemplates.push(source);
    return undefined;
  }

  private addPrefix(path: string): string {
    return (this.release.fields.text('valuesPathPrefix') ?? '') + path;
  }

  private findMissingFileHandler(): string | undefined {
    const { fields, state } = this.release;
    return fields.text('missingFileHandler') ?? state.fields.text('missingFileHandler');
  }

  private checkText(text: string): void {
    const { unknowns } = this.release.evaluator;
    const first = unknowns.findInValue(text);
    if (!first) return;
    const { value } = Data.parse(text);
    const isUnparsed = value === undefined && !SECRET_REFERENCE.test(text);
    this.check(isUnparsed ? [{ unknown: first, keys: [], isWhole: true }] : [...unknowns.listInValues(value)]);
  }

  /** A secret or an unset variable hides the release if it is a size. A variable also does if it is a block or a switch. */
  private check(found: readonly UnknownValue[]): void {
    for (const { unknown, keys, isWhole } of found) {
      const { kind } = unknown;
      const maySwitch = isWhole || /enabled$/i.test(keys.at(-1) ?? '');
      if (!kind || SIZE_KEY.test(keys.join('.')) || (kind === 'variable' && maySwitch)) this.gaps.push(toGap(unknown));
      else if (kind === 'variable' || maySwitch) this.assumption ??= toAssumption(unknown);
    }
  }
}

function escapeParameter(text: string): string {
  return text.replace(/[{},]/g, '\\$&');
}
