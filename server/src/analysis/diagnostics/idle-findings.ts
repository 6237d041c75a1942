// The findings on settings that do nothing. They are about a render's sources, and not about its output.
import { uniqueBy } from '../../base/collections';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Idle } from '../../render/idle';
import { yamlSyntax } from '../../rules/document/yaml-syntax';
import type { AnalysisContext } from '../context';
import { namesOfFile } from '../links';
import { rendersLeadingTo } from '../rendering/planned-renders';
import { usageOf } from '../rendering/tracing';
import { manifestOf } from '../workspace/workspace';
import type { RuleFinding } from './checker';
import { sourceLocationOf } from './locations';

/** A file may serve several renders, and a setting in it is idle only if it is so in them all. */
export function idleFindingsIn(context: AnalysisContext, { path }: SourceFile): RuleFinding[] {
  const { workspace, services } = context;
  const leading = workspace.renders.size > 0 ? rendersLeadingTo(context, path) : [];
  const renders = leading.flatMap(({ id }) => workspace.renders.get(id) ?? []);
  const idle = renders.flatMap((render) =>
    usageOf(context, render).unused.flatMap((one) => {
      const location = sourceLocationOf(context, { origin: one.origin });
      const doubt = render.renderable.deployment?.doubt;
      return location?.exact && location.source.path === path ? [{ one, location, doubt }] : [];
    }),
  );
  if (idle.length === 0) return [];
  return uniqueBy(idle, ({ one, location }) => `${one.kind} ${location.span.start}`)
    .filter(({ one, location }) => !mayBeUsed(context, one, location.origin))
    .flatMap(({ one, location: { origin, manifest }, doubt }) =>
      services.rules.flatMap((rule) => {
        const found = rule.checkUnused?.({ ...one, origin }, manifest);
        // Until the next run is done, a fix could collide with the edit that was just made.
        const finding = found && renders.some(({ isStale }) => isStale) ? { ...found, fixes: undefined } : found;
        const isInDoubt = doubt !== undefined && rule.severity === 'error' && !finding?.uncertain;
        if (!finding) return [];
        const qualified = isInDoubt ? { ...finding, assumption: doubt, uncertain: true } : finding;
        return [{ rule, manifest, isAboutUnusedValue: true, finding: qualified }];
      }),
    );
}

/** Whether any render that reads the file uses the setting at `inFile`, or has no output to show that it does not. */
function mayBeUsed(context: AnalysisContext, unused: Idle, inFile: Origin): boolean {
  // These kinds are mistakes in one render, whatever the other renders do.
  if (unused.kind === 'no-object' ? unused.fails : unused.kind !== 'unread' && unused.kind !== 'stray') return false;
  const { workspace } = context;
  // Other renders may read the same file through a symbolic link.
  const names = namesOfFile(context, inFile.document.file);
  const index = manifestOf(workspace, inFile.document)?.index ?? -1;
  const copies = names.flatMap((name) => workspace.files.get(name)?.source.manifests[index]?.manifest ?? []);
  const isSameSetting = (origin: Origin): boolean => {
    const source = sourceLocationOf(context, { origin })?.origin ?? origin;
    return copies.some((document) => isSameOrigin(source, { document, path: inFile.path }));
  };
  return names
    .flatMap((name) => rendersLeadingTo(context, name))
    .some(({ id, mayFail }) => {
      const render = workspace.renders.get(id);
      return (!mayFail && !render?.isActive) || (render && usageOf(context, render).inUse.some(isSameSetting));
    });
}

/** Helm refuses values that do not parse, and says so only of the whole chart. */
export function faultInValues({ workspace: { layout } }: AnalysisContext, manifest: Manifest): RuleFinding[] {
  const { file, faultAsValues } = manifest;
  if (!faultAsValues) return [];
  const users = layout
    .withSource(file)
    .filter((renderable) => renderable.renderer.findValuesSources?.(renderable).files.includes(file));
  if (users.length === 0) return [];
  const uncertain = users.every(({ deployment }) => deployment?.doubt !== undefined);
  const { span, message } = faultAsValues;
  const finding = { origin: { document: manifest, path: [] }, span, message, uncertain };
  return [{ rule: yamlSyntax, finding, manifest }];
}
