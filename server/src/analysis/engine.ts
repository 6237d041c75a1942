import { Forecast } from '../capacity/predictions';
import { Sums } from '../capacity/totals-index';
import type { Preferences } from '../config/config';
import type { Manifest } from '../manifest/manifest';
import { DEFAULT_STARTING_VALUES, type StartingValues } from '../rules/fix';
import type { Level, Rule, World } from '../rules/rule';
import type { Member } from '../targets/target-object';
import { Checker, type Found } from './diagnostics/checker';
import { Workspace } from './workspace/workspace';

/** The one engine behind the editor, the command and the tests. The host feeds it text; it does no I/O. */
export class Engine implements World {
  readonly workspace: Workspace;
  readonly forecast: Forecast;
  readonly sums: Sums;
  readonly checker: Checker;
  /** From the editor. The config file overrides them. */
  preferences: Preferences = {};

  constructor(onFailure: (where: string, error: unknown) => void, rules?: readonly Rule[]) {
    this.workspace = new Workspace(onFailure);
    this.forecast = new Forecast(this.workspace.catalog);
    this.sums = new Sums(this.workspace.catalog, this.forecast);
    this.checker = new Checker(this, onFailure, rules);
  }

  levelsAt(path: string): (rule: Rule) => Level {
    const { rules } = this.workspace.structure.projectOf(path).config;
    return ({ id, severity }) => rules?.[id] ?? this.preferences.rules?.[id] ?? severity;
  }

  startingValuesAt(path: string): StartingValues {
    const { startingValues } = this.workspace.structure.projectOf(path).config;
    return { ...DEFAULT_STARTING_VALUES, ...this.preferences.startingValues, ...startingValues };
  }

  membersOf(manifest: Manifest): readonly Member[] {
    return this.workspace.placements.membersOf(manifest);
  }

  findingsOf(manifest: Manifest): Found[] {
    const found = [...this.checker.ofText(manifest)];
    for (const member of this.membersOf(manifest)) found.push(...this.checker.ofMember(member, manifest));
    return found;
  }
}
