import type { Diagnostic, Location } from '../analysis/results';
import { RULES } from '../rules/registry';
import { explanationOf } from './explain';
import { asJson, positionOf } from './format-machine';
import type { Session } from './session';

const LEVELS = { error: 'error', warning: 'warning', information: 'note', hint: 'note', off: 'none' };

export function formatSarif(diagnostics: readonly Diagnostic[], session: Session, version: string): string {
  const physicalLocation = (location: Location): object => {
    const { file, line, column, endLine, endColumn } = positionOf(location, session);
    return {
      artifactLocation: { uri: file.split('/').map(encodeURIComponent).join('/'), uriBaseId: '%SRCROOT%' },
      region: { startLine: line, startColumn: column, endLine, endColumn },
    };
  };
  const rules = RULES.map((rule) => ({
    id: rule.id,
    shortDescription: messageOf(rule.summary),
    fullDescription: messageOf(rule.reason),
    help: { text: explanationOf(rule) },
    defaultConfiguration: { enabled: rule.severity !== 'off', level: LEVELS[rule.severity] },
  }));
  const results = diagnostics.map((diagnostic) => ({
    ruleId: diagnostic.rule.id,
    ruleIndex: RULES.indexOf(diagnostic.rule),
    level: LEVELS[diagnostic.severity],
    message: messageOf(diagnostic.message),
    locations: [{ physicalLocation: physicalLocation(diagnostic) }],
    relatedLocations: diagnostic.related.map((information, id) => ({
      id,
      physicalLocation: physicalLocation(information),
      message: messageOf(information.message),
    })),
  }));
  return asJson({
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool: { driver: { name: 'kube-headroom', version, rules } }, columnKind: 'utf16CodeUnits', results }],
  });
}

/** Even in plain text, SARIF reads `[text](target)` as a link and `{0}` as a placeholder. */
function messageOf(text: string): { text: string } {
  return { text: text.replace(/[[\]]/g, '\\$&').replace(/[{}]/g, '$&$&') };
}
