import {
  DiagnosticSeverity,
  DiagnosticTag,
  type Diagnostic as LspDiagnostic,
  type Location as LspLocation,
  type WorkspaceEdit,
} from 'vscode-languageserver';
import type { Analysis } from '../analysis/analysis';
import type { Diagnostic, Location, Splices } from '../analysis/results';
import { unusedSuppression } from '../rules/engine-rules';
import type { State } from './state';

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

export function toLspLocation({ uris }: State, { file, range }: Location): LspLocation {
  return { uri: uris.toUri(file), range };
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
    diagnostic.relatedInformation = related.map((information) => ({
      location: toLspLocation(state, information),
      message: information.message,
    }));
  }
  if (tagSupport && rule === unusedSuppression) diagnostic.tags = [DiagnosticTag.Unnecessary];
  return diagnostic;
}

/** Converts text edits. Document versions are sent if possible, so that the client rejects an outdated edit. */
export function toWorkspaceEdit(state: State, analysis: Analysis, splices: Splices): WorkspaceEdit {
  const { uris, open, capabilities } = state;
  const documentChanges = [...splices].map(([path, fileSplices]) => {
    const source = analysis.fileAt(path);
    // An editor that opens a file drops its byte order mark.
    const bomLength = !analysis.isOpen(path) && source?.text.startsWith('\uFEFF') ? 1 : 0;
    const edits = fileSplices.flatMap((splice) => {
      const range = source?.lines.toRange(splice);
      const [start, end] = [range?.start, range?.end].map((position) =>
        position?.line === 0 ? { line: 0, character: Math.max(0, position.character - bomLength) } : position,
      );
      return start && end ? [{ range: { start, end }, newText: splice.text }] : [];
    });
    return { textDocument: { uri: uris.toUri(path), version: open.get(path) ?? null }, edits };
  });
  if (capabilities.workspace?.workspaceEdit?.documentChanges) return { documentChanges };
  return { changes: Object.fromEntries(documentChanges.map(({ textDocument, edits }) => [textDocument.uri, edits])) };
}
