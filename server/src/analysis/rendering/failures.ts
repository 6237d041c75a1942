import { compareText, uniqueBy } from '../../base/collections';
import { nameOf, relativeTo } from '../../base/paths';
import type { AnalysisContext } from '../context';
import type { RenderNotice } from '../results';
import type { Workspace } from '../workspace/workspace';

/** One for each target that failed, and one in all for a missing program. */
export function renderNotices({
  workspace: { renders, projects },
  services: { memo },
}: AnalysisContext): readonly RenderNotice[] {
  return memo.get(renders, describeFailures, { renders, projects });
}

function describeFailures({ renders, projects }: Pick<Workspace, 'renders' | 'projects'>): RenderNotice[] {
  const failures = renders
    .values()
    .flatMap(({ renderable, result: { outcome } }) =>
      'failure' in outcome ? [{ renderable, ...outcome.failure }] : [],
    )
    .sort((left, right) => compareText(left.renderable.id, right.renderable.id));
  // A folder that Flux sends to several namespaces fails alike in each.
  const distinctFailures = uniqueBy(failures, ({ cause, renderable: { renderer, file, configured } }) =>
    cause === 'missing' ? renderer : `${file}\0${configured?.name ?? ''}`,
  );
  return distinctFailures.map(({ renderable: { file, folder, configured, renderer }, cause, message }) => {
    const relative = relativeTo(projects.projectOf(file).root, folder);
    const name = configured?.name ?? (relative === '.' ? nameOf(folder) : relative);
    const subject = cause === 'missing' ? `${renderer.pluralName} are` : `${name} is`;
    return { file, message: `${subject} checked file by file, not rendered: ${message}.` };
  });
}
