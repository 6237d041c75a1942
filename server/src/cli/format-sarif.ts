import { createHash } from 'node:crypto';
import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, Location } from '../analysis/results';
import { cursorAt } from '../features/cursor';
import { titleOfNotCounted } from '../features/not-counted';
import { contains, nodeAt, type Entry, type Key, type TreeNode } from '../syntax/tree';
import { explanationOf } from './explain';
import { asJson, pathFrom, positionOf, repositoryRootOf } from './format-machine';
import { STDIN_NAME, type Session } from './session';

const LEVELS = { error: 'error', warning: 'warning', information: 'note', hint: 'note', off: 'none' };
const ROOT_ID = '%SRCROOT%';

export function formatSarif(diagnostics: readonly Diagnostic[], session: Session, version: string): string {
  const root = repositoryRootOf(session);
  const pathOf = (file: string): string => pathFrom(root, file, session);
  const physicalLocation = (location: Location): object => {
    const { line, column, endLine, endColumn } = positionOf(location, session);
    return {
      artifactLocation: artifactLocationOf(pathOf(location.file)),
      region: { startLine: line, startColumn: column, endLine, endColumn },
    };
  };
  const rules = session.analysis.rules.map((rule) => ({
    id: rule.id,
    shortDescription: messageOf(rule.summary),
    fullDescription: messageOf(rule.reason),
    help: { text: explanationOf(rule) },
    defaultConfiguration: { enabled: rule.severity !== 'off', level: LEVELS[rule.severity] },
  }));
  const fingerprints = fingerprintsOf(diagnostics, session.analysis, pathOf);
  const results = diagnostics.map((diagnostic, index) => ({
    ruleId: diagnostic.rule.id,
    ruleIndex: session.analysis.rules.indexOf(diagnostic.rule),
    level: LEVELS[diagnostic.severity],
    message: messageOf(diagnostic.message),
    locations: [{ physicalLocation: physicalLocation(diagnostic) }],
    // GitHub reads no other key.
    partialFingerprints: { primaryLocationLineHash: fingerprints[index] },
    relatedLocations: diagnostic.related.map((information, id) => ({
      id,
      physicalLocation: physicalLocation(information),
      message: messageOf(information.message),
    })),
  }));
  const toolExecutionNotifications = session.notCounted().map((one) => ({
    level: 'note',
    message: messageOf(
      `${titleOfNotCounted(one)} is not counted${one.environment ? ` in ${one.environment}` : ''}: ${one.reason}.`,
    ),
    locations: [{ physicalLocation: physicalLocation(one.location) }],
  }));
  return asJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'kube-headroom', version, rules } },
        originalUriBaseIds: { [ROOT_ID]: { uri: pathToFileURL(`${root}/`).href } },
        columnKind: 'utf16CodeUnits',
        invocations: [{ executionSuccessful: !session.hasFailed, toolExecutionNotifications }],
        results,
      },
    ],
  });
}

function artifactLocationOf(path: string): object {
  if (isAbsolute(path)) return { uri: pathToFileURL(path).href };
  const uri = path.split('/').map(encodeURIComponent).join('/');
  return path === STDIN_NAME ? { uri, description: messageOf('Standard input') } : { uri, uriBaseId: ROOT_ID };
}

/** Even in plain text, SARIF reads `[text](target)` as a link and `{0}` as a placeholder. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

const NAMING_FIELDS = [['kind'], ['metadata', 'namespace'], ['metadata', 'name'], ['name']];

/** Hashes the rule, the file, the object and the field. Lines, values and messages change too easily to be part of it. */
function fingerprintsOf(
  diagnostics: readonly Diagnostic[],
  analysis: Analysis,
  pathOf: (file: string) => string,
): string[] {
  const counts = new Map<string, number>();
  return diagnostics.map(({ rule, file, range }) => {
    const cursor = cursorAt(analysis, file, range.start);
    const place = cursor && [namesOf(cursor.manifest.root), fieldAt(cursor.manifest.root, cursor.offset)];
    const identity = JSON.stringify([rule.id, pathOf(file), place]);
    // Findings that agree in all of that are told apart by their order.
    const count = (counts.get(identity) ?? 0) + 1;
    counts.set(identity, count);
    return `${createHash('sha256').update(identity).digest('hex').slice(0, 16)}:${count}`;
  });
}

/** The keys down to an offset. A list item goes by its name where it has one, so that adding another does not move it. */
function fieldAt(node: TreeNode | undefined, offset: number): Key[] {
  if (!node || node.kind === 'scalar') return [];
  const entry = [...node.entries.values()].findLast((one) => isAt(one, offset));
  if (!entry) return [];
  const names = node.kind === 'list' ? namesOf(entry.value) : [];
  return [...(names.length > 0 ? names : [entry.key]), ...(entry.alias ? [] : fieldAt(entry.value, offset))];
}

function isAt(entry: Entry, offset: number): boolean {
  return !entry.merged && (contains(entry, offset) || contains(entry.alias ?? entry.value, offset));
}

function namesOf(node: TreeNode | undefined): string[] {
  return NAMING_FIELDS.map((path) => nodeAt(node, path)).flatMap((name) => (name?.kind === 'scalar' ? name.text : []));
}
