import { compareText, getOrCreate, groupBy } from '../../base/collections';
import { nameOf } from '../../base/paths';
import { folderLabel } from '../../targets/target-names';
import type { Target } from '../../targets/target-object';
import type { ReportTarget } from '../report-model';
import type { ProjectIndex } from '../workspace/project-index';

interface HeadingEntry {
  readonly heading: { -readonly [K in keyof ReportTarget]: ReportTarget[K] };
  readonly target: Target;
}

/** Suffixes that distinguish two targets with the same title, in order of preference. */
const QUALIFIERS: readonly ((target: Target) => string)[] = [
  ({ project }) => nameOf(project.root),
  ({ project }) => project.root,
  ({ kind }) => (kind === 'plain' ? 'plain files' : kind === 'rendered' ? 'rendered folder' : 'environment'),
];

/** Collects the headings of one report. Labels are paths relative to `base`, where possible. */
export class Headings {
  private readonly byId = new Map<string, HeadingEntry>();

  constructor(
    private readonly base: string | undefined,
    private readonly projects: ProjectIndex,
  ) {}

  /** Returns the heading of a target, and adds it if it is new. Plain files are listed under `folder`. */
  add(target: Target, folder: string): ReportTarget {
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

  /** Finds the heading of an environment. A folder of plain files with the same name does not match. */
  findEnvironment(label: string, root: string): ReportTarget | undefined {
    return (['configured', 'deployed', 'rendered'] as const)
      .map((kind) => this.byId.get([root, kind, label].join('\n'))?.heading)
      .find(Boolean);
  }

  /** Makes the titles unique, and returns all headings sorted by title. */
  finish(): ReportTarget[] {
    const entries = [...this.byId.values()];
    for (const qualify of QUALIFIERS) {
      for (const sameTitle of groupBy(entries, ({ heading }) => heading.title).values()) {
        if (new Set(sameTitle.map(({ target }) => qualify(target))).size === 1) continue;
        for (const { heading, target } of sameTitle) heading.title += ` (${qualify(target)})`;
      }
    }
    return entries.map(({ heading }) => heading).sort((left, right) => compareText(left.title, right.title));
  }
}
