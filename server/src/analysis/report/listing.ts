import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { nameOf } from '../../base/paths';
import { folderLabel } from '../../targets/target-names';
import type { Target } from '../../targets/target-object';
import type { ReportTarget } from '../report-model';
import type { ProjectIndex } from '../workspace/project-index';

interface Listed {
  readonly heading: { -readonly [K in keyof ReportTarget]: ReportTarget[K] };
  readonly target: Target;
}

/** Ways to tell apart two targets of one name, the plainest first. */
const QUALIFIERS: readonly ((target: Target) => string)[] = [
  ({ project }) => nameOf(project.root),
  ({ project }) => project.root,
  ({ kind }) => (kind === 'plain' ? 'plain files' : kind === 'rendered' ? 'rendered folder' : 'environment'),
];

/** The headings of one report. `base` is the folder that labels are relative to, where they can be. */
export class Listing {
  private readonly byId = new Map<string, Listed>();

  constructor(
    private readonly base: string | undefined,
    private readonly projects: ProjectIndex,
  ) {}

  /** Plain files are listed under `folder`. */
  headingOf(target: Target, folder: string): ReportTarget {
    const label = target.name ?? folderLabel(target.kind === 'plain' ? folder : target.folder, target, this.base);
    const id = [target.project.root, target.kind, label].join('\n');
    const [name, beforeOverlays] = [label === '.' ? nameOf(target.project.root) : label, target.kind === 'listed'];
    const title = beforeOverlays ? `${name} (before overlays)` : name;
    return getOrCreate(this.byId, id, () => {
      const { root } = target.project;
      const { prices } = this.projects.configOf(`${root}/`);
      return { target, heading: { id, label, beforeOverlays, title, root, prices } };
    }).heading;
  }

  /** A folder of plain files may have an environment's name, and is not that environment. */
  environmentNamed(label: string, root: string): ReportTarget | undefined {
    return (['configured', 'deployed', 'rendered'] as const)
      .map((kind) => this.byId.get([root, kind, label].join('\n'))?.heading)
      .find(Boolean);
  }

  /** All of them by title, once each has a title of its own. */
  close(): ReportTarget[] {
    const all = [...this.byId.values()];
    for (const qualifierOf of QUALIFIERS) {
      for (const alike of groupBy(all, ({ heading }) => heading.title).values()) {
        if (new Set(alike.map(({ target }) => qualifierOf(target))).size === 1) continue;
        for (const { heading, target } of alike) heading.title += ` (${qualifierOf(target)})`;
      }
    }
    return all.map(({ heading }) => heading).sort((left, right) => compareText(left.title, right.title));
  }
}
