// Findings about values and patches that have no effect. They concern the sources of a render, and not its output.
import { uniqueBy } from '../../base/collections';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { UnusedValue } from '../../render/unused-value';
import { yamlSyntax } from '../../rules/document/yaml-syntax';
import { withAssumption } from '../../rules/uncertainty';
import type { AnalysisContext } from '../context';
import { listFileAliases } from '../links';
import { isNamedBy } from '../rendering/named-files';
import { getUncounted, type Uncounted } from '../rendering/not-counted';
import { listAffectedRenders } from '../rendering/planned-renders';
import { getValueReferences } from '../rendering/tracing';
import { findManifest } from '../workspace/workspace';
import { findSourceLocation } from './locations';
import type { RuleFinding } from './rule-finding';

/** Finds the unused values in a file. If several renders read the file, a value must be unused in all of them. */
export function findUnusedValuesInFile(context: AnalysisContext, { path }: SourceFile): RuleFinding[] {
  const { workspace, services } = context;
  const readers = workspace.renders.size > 0 ? listAffectedRenders(context, path) : [];
  const renders = readers.flatMap(({ id }) => workspace.renders.get(id) ?? []);
  const unusedValues = renders.flatMap((render) =>
    getValueReferences(context, render).unused.flatMap((value) => {
      const location = findSourceLocation(context, { origin: value.origin });
      const assumption = render.renderable.deployment?.assumption;
      return location?.exact && location.source.path === path ? [{ value, location, assumption }] : [];
    }),
  );
  if (unusedValues.length === 0) return [];
  // Of several renders, perhaps only one knows the key that was meant.
  unusedValues.sort((left, right) => Number(hasSuggestion(right.value)) - Number(hasSuggestion(left.value)));
  return uniqueBy(unusedValues, ({ value, location }) => `${value.kind} ${location.span.start}`)
    .filter(({ value, location }) => !mayBeUsed(context, value, location.origin))
    .flatMap(({ value, location: { origin, manifest }, assumption }) =>
      services.rules.flatMap((rule) => {
        const found = rule.checkUnused?.({ ...value, origin }, manifest);
        // A stale render's fixes are dropped, because they could conflict with the edit that was just made.
        const finding = found && renders.some(({ isStale }) => isStale) ? { ...found, fixes: undefined } : found;
        const isAssumed = assumption !== undefined && rule.severity === 'error' && !finding?.uncertain;
        if (!finding) return [];
        const qualified = isAssumed ? withAssumption(finding, assumption) : finding;
        return [{ rule, manifest, isAboutUnusedValue: true, finding: qualified }];
      }),
    );
}

function hasSuggestion(value: UnusedValue): boolean {
  return 'meant' in value && value.meant !== undefined;
}

/** Whether any render that reads the file uses the setting at `inFile`, or has no output to show that it does not. */
function mayBeUsed(context: AnalysisContext, unused: UnusedValue, inFile: Origin): boolean {
  // Only a key that is unread or stray, or a patch that misses its object without failing, may serve another render.
  if (unused.kind === 'no-object' ? unused.fails : unused.kind !== 'unread' && unused.kind !== 'stray') return false;
  const { workspace } = context;
  // Other renders may read the same file through a symbolic link.
  const linkedPaths = listFileAliases(context, inFile.document.file);
  // A release that is not counted may give the same file to another chart.
  const takesFile = (uncounted: Uncounted): boolean =>
    !uncounted.renderable &&
    linkedPaths.some((name) => isNamedBy(context, uncounted, name, ({ kind }) => kind === 'file'));
  if (getUncounted(context).some(takesFile)) return true;
  const index = findManifest(workspace, inFile.document)?.index ?? -1;
  const copies = linkedPaths.flatMap((name) => workspace.files.get(name)?.source.manifests[index]?.manifest ?? []);
  const isSameSetting = (origin: Origin): boolean => {
    const source = findSourceLocation(context, { origin })?.origin ?? origin;
    return copies.some((document) => isSameOrigin(source, { document, path: inFile.path }));
  };
  return linkedPaths
    .flatMap((name) => listAffectedRenders(context, name))
    .some(({ id, mayFail }) => {
      const render = workspace.renders.get(id);
      return (
        (!mayFail && !render?.isActive) || (render && getValueReferences(context, render).inUse.some(isSameSetting))
      );
    });
}

/** Locates a syntax error in a values file, which the renderer would report only as a failure of the whole render. */
export function findValuesSyntaxError({ workspace: { layout } }: AnalysisContext, manifest: Manifest): RuleFinding[] {
  const { file, valuesSyntaxError } = manifest;
  if (!valuesSyntaxError) return [];
  const readers = layout
    .listRendersWithSource(file)
    .filter((renderable) => renderable.renderer.findValuesSources?.(renderable).files.includes(file));
  if (readers.length === 0) return [];
  const uncertain = readers.every(({ deployment }) => deployment?.assumption !== undefined);
  const { span, message } = valuesSyntaxError;
  const finding = { origin: { document: manifest, path: [] }, span, message, uncertain };
  return [{ rule: yamlSyntax, finding, manifest }];
}
