// The dialog of `init` and of Set Up Environments, in which the user reviews and corrects what was found.
import { getBaseName } from '../../base/paths';
import type { ConfigEntry } from '../../config/add-entries';
import { normalizeEnvironmentName } from '../../config/patterns';
import { CONFIG_FILE, NAMESPACE_NAME } from '../../config/schema';
import { joinBriefly } from '../../kubernetes/formatting';
import type { NewTarget } from '../../analysis/analysis';
import type { PickOption, Questioner } from './questions';
import { describeEntries, toOption, type Setup, type SetupItem } from './setup';

/** An option, with the step that follows when the user chooses it. */
type Step<T> = PickOption & { readonly choose: () => T | Promise<T> };

const CLUSTERS = 'Clusters';
const MAX_HINTED_LABELS = 6;

class CancelledError extends Error {}

/** Returns the entries to add to the config, or undefined if the user cancels. */
export async function askForEntries(setup: Setup, questioner: Questioner): Promise<ConfigEntry[] | undefined> {
  try {
    return await new SetupDialog(setup, questioner).run();
  } catch (error) {
    if (error instanceof CancelledError) return undefined;
    throw error;
  }
}

class SetupDialog {
  private readonly items: SetupItem[];

  constructor(
    private readonly setup: Setup,
    private readonly questioner: Questioner,
  ) {
    this.items = [...setup.items];
  }

  async run(): Promise<ConfigEntry[]> {
    for (;;) {
      const entries = this.items.flatMap(({ entry }) => entry ?? []);
      const finish =
        entries.length > 0
          ? { label: `Write ${CONFIG_FILE}`, description: `adds ${describeEntries(entries)}` }
          : { label: 'Finish', description: 'changes nothing' };
      const isFinished = await this.pick('Select an item to correct it', [
        { ...finish, choose: () => true },
        ...this.items.map((item, index) => ({
          ...toOption(item),
          choose: async () => {
            this.items[index] = { ...item, entry: await this.correct(item) };
            return false;
          },
        })),
        ...this.offerCluster(),
      ]);
      if (isFinished) return entries;
    }
  }

  /** Returns the item's new entry. */
  private correct(item: SetupItem): Promise<ConfigEntry | undefined> {
    const { label, entry, confirmation, target, path, valuesFile } = item;
    const steps: (Step<ConfigEntry | undefined> | false | undefined)[] = [
      { label: 'Back', description: toOption(item).description, choose: () => entry },
      confirmation && confirmation !== entry && { label: 'Confirm the assumption', choose: () => confirmation },
      target && { label: 'Choose its environment…', choose: () => this.deploy(item, findTarget(item) ?? target) },
      valuesFile !== undefined &&
        this.setup.charts.length > 0 && {
          label: 'Choose its chart…',
          choose: async () => this.deploy(item, await this.askForChart(item, valuesFile)),
        },
      path !== undefined && {
        label: 'Ignore this path',
        description: 'the path is not deployed, and will not be checked or counted',
        choose: () => ({ list: 'ignore', path }),
      },
      entry && { label: 'Leave it out of the configuration', choose: () => undefined },
    ];
    return this.pick(
      label,
      steps.flatMap((step) => step || []),
    );
  }

  private async deploy({ label, entry }: SetupItem, target: Omit<NewTarget, 'environment'>): Promise<ConfigEntry> {
    const chosenNames = [entry, ...this.items.map((item) => item.entry)].flatMap((chosen) =>
      chosen?.list === 'targets' ? chosen.environment : chosen?.list === 'environments' ? chosen.name : [],
    );
    const askForName = (): Promise<string> =>
      this.askForName(`The name of the environment that ${label} is deployed to`);
    const known = [...new Set([...chosenNames, ...this.setup.environmentNames])];
    const environment = await (known.length === 0
      ? askForName()
      : this.pick(`Which environment is ${label} deployed to?`, [
          ...known.map((name) => ({ label: name, choose: () => name })),
          { label: 'Another environment…', choose: askForName },
        ]));
    return this.setup.createTargetEntry({ ...target, environment });
  }

  private async askForChart(item: SetupItem, valuesFile: string): Promise<Omit<NewTarget, 'environment'>> {
    const options = this.setup.charts.map((folder) => ({ label: folder, choose: () => folder }));
    const chart = await this.pick(`Which chart is ${item.label} deployed with?`, options);
    const assumed = item.target?.fields.chart === chart ? item.target : undefined;
    const name = getBaseName(chart);
    // The charts of one environment need different release names, or their objects would have the same names.
    const releaseName = NAMESPACE_NAME.test(name) ? name : undefined;
    return assumed ?? { name, fields: { chart, releaseName, values: [valuesFile] } };
  }

  private offerCluster(): Step<boolean>[] {
    if (this.setup.wantedLabels.length === 0) return [];
    const choose = async (): Promise<boolean> => {
      const name = await this.askForClusterName();
      const entry = { list: 'environments', name, fields: { labels: await this.askForLabels(name) } } as const;
      this.items.push({ heading: CLUSTERS, label: name, status: 'not added', entry });
      return false;
    };
    return [
      {
        heading: CLUSTERS,
        label: 'Add a cluster…',
        description: 'no clusters are known for an ApplicationSet cluster generator',
        choose,
      },
    ];
  }

  private async askForClusterName(problem = ''): Promise<string> {
    const name = await this.askForName(`${problem}The name of the cluster in Argo CD`);
    const isTaken =
      this.setup.clusterNames.includes(name) ||
      this.items.some(({ entry }) => entry?.list === 'environments' && entry.name === name);
    return isTaken ? this.askForClusterName(`${name} is already listed. `) : name;
  }

  private async askForLabels(name: string, value = ''): Promise<Record<string, string>> {
    const wanted = new Set(
      this.setup.wantedLabels.flatMap((labels) => Object.entries(labels).map((pair) => pair.join('='))),
    );
    const hint =
      wanted.size > 0 ? ` The generators select clusters by ${joinBriefly([...wanted], MAX_HINTED_LABELS)}.` : '';
    const text = await this.askText(`The labels of ${name}, as comma-separated key=value pairs.${hint}`, value);
    const pairs = (text.match(/[^\s,]+/g) ?? []).map((label) => label.split('='));
    const isValid = (pair: string[]): pair is [string, string] => pair.length === 2 && pair[0] !== '';
    return pairs.every(isValid) ? Object.fromEntries(pairs) : this.askForLabels(name, text);
  }

  private async askForName(prompt: string): Promise<string> {
    return normalizeEnvironmentName(await this.askText(prompt)) || this.askForName(prompt);
  }

  private async askText(prompt: string, value?: string): Promise<string> {
    const text = await this.questioner.askText({ prompt, value });
    if (text === undefined) throw new CancelledError();
    return text.trim();
  }

  private async pick<T>(prompt: string, steps: readonly Step<T>[]): Promise<T> {
    const options = steps.map(({ label, description, heading }) => ({ label, description, heading }));
    const step = steps[(await this.questioner.pick({ prompt, options })) ?? -1];
    if (!step) throw new CancelledError();
    return step.choose();
  }
}

/** Returns the chart and the files that the user has chosen for an item, if any. */
function findTarget({ entry, target }: SetupItem): Omit<NewTarget, 'environment'> | undefined {
  return entry?.list === 'targets' ? { name: target?.name ?? entry.name, fields: entry.fields } : undefined;
}
