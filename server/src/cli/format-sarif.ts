import { createHash } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, Location } from '../analysis/results';
import { isAbsolute } from '../base/paths';
import { listAssumptionNotes } from '../features/condense';
import { createCursor } from '../features/cursor';
import { formatNotCountedTitle } from '../features/not-counted';
import { contains, getScalarText, type Entry, type Key, type TreeNode } from '../syntax/tree';
import { describeRule } from './explain';
import { findRepositoryRoot, stringifyJson, toPrintedPosition, toRepositoryPath } from './format-machine';
import { STDIN_NAME, type Session } from './session';

const LEVELS = { error: 'error', warning: 'warning', information: 'note', hint: 'note', off: 'none' };
const ROOT_ID = '%SRCROOT%';

export function formatSarif(diagnostics: readonly Diagnostic[], session: Session, version: string): string {
  const root = findRepositoryRoot(session);
  const toPath = (file: string): string => toRepositoryPath(root, file, session);
  const physicalLocation = (location: Location): object => {
    const { line, column, endLine, endColumn } = toPrintedPosition(location, session);
    return {
      artifactLocation: toArtifactLocation(toPath(location.file)),
      region: { startLine: line, startColumn: column, endLine, endColumn },
    };
  };
  const rules = session.analysis.rules.map((rule) => ({
    id: rule.id,
    shortDescription: toSarifMessage(rule.summary),
    fullDescription: toSarifMessage(rule.reason),
    help: { text: describeRule(rule) },
    defaultConfiguration: { enabled: rule.severity !== 'off', level: LEVELS[rule.severity] },
  }));
  const fingerprints = computeFingerprints(diagnostics, session.analysis, toPath);
  const results = diagnostics.map((diagnostic, index) => ({
    ruleId: diagnostic.rule.id,
    ruleIndex: session.analysis.rules.indexOf(diagnostic.rule),
    level: LEVELS[diagnostic.severity],
    message: toSarifMessage(diagnostic.message),
    locations: [{ physicalLocation: physicalLocation(diagnostic) }],
    // GitHub code scanning reads only this fingerprint key.
    partialFingerprints: { primaryLocationLineHash: fingerprints[index] },
    relatedLocations: diagnostic.related.map((information, id) => ({
      id,
      physicalLocation: physicalLocation(information),
      message: toSarifMessage(information.message),
    })),
  }));
  const notes = [
    ...session.listNotCounted().map((gap) => ({
      ...gap.location,
      message: `${formatNotCountedTitle(gap)} is not counted${gap.environment ? ` in ${gap.environment}` : ''}: ${gap.reason}.`,
    })),
    ...listAssumptionNotes(session.analysis, diagnostics),
  ];
  const toolExecutionNotifications = notes.map((note) => ({
    level: 'note',
    message: toSarifMessage(note.message),
    locations: [{ physicalLocation: physicalLocation(note) }],
  }));
  return stringifyJson({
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

function toArtifactLocation(path: string): object {
  if (isAbsolute(path)) return { uri: pathToFileURL(path).href };
  const uri = path.split('/').map(encodeURIComponent).join('/');
  return path === STDIN_NAME ? { uri, description: toSarifMessage('Standard input') } : { uri, uriBaseId: ROOT_ID };
}

/** Escapes brackets and braces, because SARIF reads `[text](target)` as a link and `{0}` as a placeholder. */
function toSarifMessage(text: string): { text: string } {
  return { text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}

const NAMING_FIELDS = [['kind'], ['metadata', 'namespace'], ['metadata', 'name'], ['name']];

/**
 * Code scanning follows a finding from one commit to the next by its fingerprint. This hashes the rule, file, object
 * and field, and leaves out lines, values and messages, which change too often.
 */
function computeFingerprints(
  diagnostics: readonly Diagnostic[],
  analysis: Analysis,
  toPath: (file: string) => string,
): string[] {
  const countsByIdentity = new Map<string, number>();
  return diagnostics.map(({ rule, file, range }) => {
    const cursor = createCursor(analysis, file, range.start);
    const objectAndField = cursor && [
      listIdentifyingNames(cursor.manifest.root),
      findFieldPath(cursor.manifest.root, cursor.offset),
    ];
    const identity = JSON.stringify([rule.id, toPath(file), objectAndField]);
    // Findings with the same identity are numbered in order.
    const count = (countsByIdentity.get(identity) ?? 0) + 1;
    countsByIdentity.set(identity, count);
    return `${createHash('sha256').update(identity).digest('hex').slice(0, 16)}:${count}`;
  });
}

/**
 * Returns the path of the field at an offset. A list item is identified by its name if it has one, so that inserting
 * another item does not change the path.
 */
function findFieldPath(node: TreeNode | undefined, offset: number): Key[] {
  if (!node || node.kind === 'scalar') return [];
  const entry = [...node.entries.values()].findLast((candidate) => containsOffset(candidate, offset));
  if (!entry) return [];
  const names = node.kind === 'list' ? listIdentifyingNames(entry.value) : [];
  return [...(names.length > 0 ? names : [entry.key]), ...(entry.alias ? [] : findFieldPath(entry.value, offset))];
}

function containsOffset(entry: Entry, offset: number): boolean {
  return !entry.merged && (contains(entry, offset) || contains(entry.alias ?? entry.value, offset));
}

function listIdentifyingNames(node: TreeNode | undefined): string[] {
  return NAMING_FIELDS.flatMap((path) => getScalarText(node, path) ?? []);
}
