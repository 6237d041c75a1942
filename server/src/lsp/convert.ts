import {
  DiagnosticSeverity,
  DiagnosticTag,
  type Diagnostic as LspDiagnostic,
  type Location as LspLocation,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import type { Diagnostic } from '../analysis/diagnostics/diagnose';
import type { Location } from '../analysis/diagnostics/locations';
import type { Splices } from '../analysis/fixes/trial';
import { unusedSuppression } from '../rules/engine-rules';
import type { State } from './state';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

export function toLspLocation({ uris }: State, { file, range }: Location): LspLocation {
  return { uri: uris.uriOf(file), range };
}

export function toLspDiagnostic(state: State, { range, rule, severity, message, related }: Diagnostic): LspDiagnostic {
  const { relatedInformation, tagSupport } = state.capabilities.textDocument?.publishDiagnostics ?? {};
  const diagnostic: LspDiagnostic = {
    range,
    message,
    severity: SEVERITIES[severity],
    code: rule.id,
    source: 'kube-headroom',
  };
  if (relatedInformation && related.length > 0) {
    diagnostic.relatedInformation = related.map((remark) => ({
      location: toLspLocation(state, remark),
      message: remark.message,
    }));
  }
  if (tagSupport && rule === unusedSuppression) diagnostic.tags = [DiagnosticTag.Unnecessary];
  return diagnostic;
}

export function toWorkspaceEdit({ engine, uris, open }: State, splices: Splices): WorkspaceEdit {
  const changes = [...splices].flatMap(([path, list]) => {
    const source = engine.workspace.sourceAt(path);
    // An editor that opens a file drops its byte order mark.
    const shift = !open.has(path) && source?.text.startsWith('\uFEFF') ? 1 : 0;
    const edits = list.flatMap((splice) => {
      const range = source?.lines.rangeOf(splice);
      const [start, end] = [range?.start, range?.end].map((at) =>
        at?.line === 0 ? { line: 0, character: Math.max(0, at.character - shift) } : at,
      );
      return start && end ? [{ range: { start, end }, newText: splice.text }] : [];
    });
    return [[uris.uriOf(path), edits] as const];
  });
  return { changes: Object.fromEntries(changes) };
}
