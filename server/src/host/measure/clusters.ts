import { listedBriefly } from '../../kubernetes/units';
import { ClusterError } from '../kubectl';

export type Labels = Readonly<Record<string, string>>;

/** Nothing was saved. Measuring again with one of the `choices` as its labels selects that cluster. */
export class SeveralClustersError extends ClusterError {
  constructor(
    storeName: string,
    readonly choices: readonly Labels[],
  ) {
    const names = choices.map((labels) => Object.values(labels).map((value) => value || '(no label)'));
    const flags = Object.entries(choices[0] ?? {}).map(([name, value]) => `--label ${name}=${value}`);
    super(
      `${storeName} holds several clusters: ${listedBriefly(names.map((values) => values.join('/')))}. Select one by its labels, for example with ${flags.join(' ')}, or under prometheus in the config.`,
    );
  }
}
