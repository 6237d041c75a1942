import { isAbsolute } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Diagnostic, Location } from '../analysis/results';
import { titleOfNotCounted } from '../features/not-counted';
import { explanationOf } from './explain';
import { fingerprintsOf } from './fingerprints';
import { asJson, positionOf } from './format-machine';
import { pathFrom, repositoryRootOf } from './repository-root';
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
