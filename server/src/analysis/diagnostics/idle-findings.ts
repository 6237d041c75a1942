// The findings on settings that do nothing. They are about a render's sources, and not about its output.
import { uniqueBy } from '../../base/collections';
import { isSameOrigin, type Origin } from '../../kubernetes/objects/origin';
import type { Manifest } from '../../manifest/manifest';
import type { SourceFile } from '../../manifest/source-file';
import type { Idle } from '../../render/idle';
import { yamlSyntax } from '../../rules/document/yaml-syntax';
import type { AnalysisContext } from '../context';
import { namesOfFile } from '../links';
import { usageOf } from '../rendering/tracing';
import { rendersLeadingTo } from '../rendering/wanted';
import { manifestOf } from '../workspace/workspace';
import type { RuleFinding } from './checker';
import { sourceLocationOf } from './locations';

/** A file may serve several renders, and a setting in it is idle only if it is so in them all. */
export function idleFindingsIn(context: AnalysisContext, { path }: SourceFile): RuleFinding[] {
  const { workspace, services } = context;
  const leading = workspace.renders.size > 0 ? rendersLeadingTo(context, path) : [];
  const renders = leading.flatMap(({ id }) => workspace.renders.get(id) ?? []);
  const idle = renders.flatMap((render) =>
    usageOf(context, render).idle.flatMap((one) => {
      const location = sourceLocationOf(context, { origin: one.origin });
      const doubt = render.renderable.deployment?.doubt;
      return location?.exact && location.source.path === path ? [{ one, location, doubt }] : [];
    }),
  );
  if (idle.length === 0) return [];
  // Other renders may read the same file through a symbolic link.
  const names = namesOfFile(context, path);
  const users = names.flatMap((name) => rendersLeadingTo(context, name));
  const isUnseen = users.some(({ id, mayFail }) => !mayFail && !workspace.renders.get(id)?.isActive);
  const hasUse = (one: Idle, inFile: Origin): boolean => {
    // These are faults of the one render, whatever the others do.
    if (one.kind === 'no-object' ? one.fails : one.kind !== 'unread' && one.kind !== 'stray') return false;
    const index = manifestOf(workspace, inFile.document)?.index ?? -1;
    const copies = names.flatMap((name) => workspace.files.get(name)?.source.manifests[index]?.manifest ?? []);
    const places = (origin: Origin): boolean => {
      const source = sourceLocationOf(context, { origin })?.origin ?? origin;
      return copies.some((document) => isSameOrigin(source, { document, path: inFile.path }));
    };
    const usersRenders = users.flatMap(({ id }) => workspace.renders.get(id) ?? []);
    return isUnseen || usersRenders.some((render) => usageOf(context, render).inUse.some(places));
  };
  return uniqueBy(idle, ({ one, location }) => `${one.kind} ${location.span.start}`)
    .filter(({ one, location }) => !hasUse(one, location.origin))
    .flatMap(({ one, location: { origin, manifest }, doubt }) =>
      services.rules.flatMap((rule) => {
        const found = rule.idle?.({ ...one, origin }, manifest);
        // Until the next run is done, a fix could collide with the edit that was just made.
        const finding = found && renders.some(({ isStale }) => isStale) ? { ...found, fixes: undefined } : found;
        const isInDoubt = doubt !== undefined && rule.severity === 'error' && !finding?.uncertain;
        return finding
          ? [{ rule, manifest, isIdle: true, finding: isInDoubt ? { ...finding, doubt, uncertain: true } : finding }]
          : [];
      }),
    );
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
  const finding = {
    origin: { document: manifest, path: [] },
    span: faultAsValues.span,
    message: faultAsValues.message,
    uncertain,
  };
  return [{ rule: yamlSyntax, finding, manifest }];
}
