// Offers once to fetch the remote charts and bases of the whole workspace.
import { MessageType, ShowMessageRequest } from 'vscode-languageserver';
import { isInside } from '../base/paths';
import { hasDeclinedToFetch, recordDeclinedFetch } from '../host/fetch/declined-offers';
import { describeRemote } from '../render/remotes';
import { fetchRemotes, type FetchContext } from './fetching';

const ACCEPT = 'Fetch';
const DECLINE = 'No';

export class FetchOffer {
  private status: 'open' | 'waiting' | 'made' = 'open';

  constructor(private readonly background: FetchContext) {}

  /** Makes the offer once the renders are done, because a rendered deployer may need a remote too. */
  async makeIfDue(): Promise<void> {
    const { state, index, renderScheduler } = this.background;
    const roots = state.roots.filter((root) => !hasDeclinedToFetch(root));
    if (this.status !== 'open' || !state.mayRender || roots.length === 0) return;
    this.status = 'waiting';
    await index.whenIdle();
    await renderScheduler.whenIdle();
    const notices = (await state.host.analysis()).listRenderNotices();
    const remotes = notices.flatMap(({ file, remotes }) => (roots.some((root) => isInside(file, root)) ? remotes : []));
    const { size: count } = new Set(remotes.map(describeRemote));
    this.status = count > 0 ? 'made' : 'open';
    if (count === 0) return;
    const subject = count > 1 ? `${count} remote charts or bases are` : '1 remote chart or base is';
    const message = `${subject} not fetched, so Kube Headroom cannot count all pods of this workspace. Fetch now? Fetching runs helm and git, and uses the network.`;
    const actions = [{ title: ACCEPT }, { title: DECLINE }];
    const answer = await state.connection.sendRequest(ShowMessageRequest.type, {
      type: MessageType.Info,
      message,
      actions,
    });
    if (answer?.title === ACCEPT) await fetchRemotes(this.background);
    else for (const root of roots) recordDeclinedFetch(root);
  }
}
