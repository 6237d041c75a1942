// The query API of Prometheus, which Thanos, Mimir and VictoriaMetrics have too.
import { Data, isMap } from '../../render/data';
import { ClusterError } from '../cluster/kubectl';
import { ifPossible } from '../files/if-possible';

const LONGEST_QUOTE = 300;
/** Each store words this in its own way, and not all give it the status 422. */
const TOO_LARGE = /too many|too large|limit|exceed|timed out|exhausted/i;

/** `size` may pass with a smaller query, `query` spoils only that one, and the others end the measurement. */
export type StoreFault = 'size' | 'query' | 'credentials' | 'connection';

export class StoreError extends ClusterError {
  constructor(
    readonly fault: StoreFault,
    message: string,
  ) {
    super(message);
  }
}

export interface Transport {
  /** As the user knows it. It holds no secret. */
  readonly name: string;
  /** `path` is below the store's root. It throws where no answer comes. */
  send(path: string, parameters: URLSearchParams): Promise<{ status: number; body: string }>;
  /** A store may quote what it was sent. */
  withoutSecrets?(text: string): string;
}

export interface Series {
  readonly labels: Readonly<Partial<Record<string, string>>>;
  /** In seconds, and finite. */
  readonly points: readonly (readonly [time: number, value: number])[];
}

/** In seconds. Without a `start`, it is one moment. */
export interface Span {
  readonly end: number;
  readonly start?: number;
  readonly step?: number;
}

export class Store {
  constructor(
    private readonly transport: Transport,
    private readonly timeoutSeconds: number,
  ) {}

  get name(): string {
    return this.transport.name;
  }

  async query(query: string, { start, end, step }: Span): Promise<Series[]> {
    // The store gives up before we do, and so can be asked for less.
    const common = { query, timeout: `${Math.ceil(this.timeoutSeconds * 900)}ms` };
    const data = await (start === undefined
      ? this.ask('query', { ...common, time: end })
      : this.ask('query_range', { ...common, start, end, step }));
    return this.listIn(data.get('result')).map((series) => ({
      labels: (series.get('metric').value ?? {}) as Series['labels'],
      points: [...series.get('values').items(), series.get('value')]
        .map(({ value }) =>
          Array.isArray(value) ? ([Number(value[0]), Number(value[1])] as const) : ([0, NaN] as const),
        )
        .filter(([, value]) => Number.isFinite(value)),
    }));
  }

  async valuesOfLabel(label: string, selector: string, { start, end }: Span): Promise<string[]> {
    const data = await this.ask(`label/${label}/values`, { 'match[]': selector, start, end });
    return data.present ? this.listIn(data).flatMap((one) => one.string() ?? []) : [];
  }

  private listIn(data: Data): Data[] {
    if (Array.isArray(data.value)) return data.items();
    throw new StoreError('connection', `${this.name} answered with JSON that is not Prometheus's.`);
  }

  private async ask(path: string, parameters: Record<string, string | number | undefined>): Promise<Data> {
    const fields = Object.entries(parameters).map(([key, value]): [string, string] => [key, String(value)]);
    const { status, body } = await this.transport.send(`api/v1/${path}`, new URLSearchParams(fields));
    const answer = new Data(ifPossible(() => JSON.parse(body) as unknown));
    if (status !== 200 || answer.get('status').value !== 'success') throw this.errorOf(status, answer, body);
    // Some releases put their advice on style among the warnings.
    const [warning] = answer
      .get('warnings')
      .strings()
      .filter((text) => !text.startsWith('PromQL info'));
    if (warning !== undefined || answer.get('isPartial').isTrue)
      throw new StoreError('query', `${this.name} gave only a partial result${this.quoted(warning)}.`);
    return answer.get('data');
  }

  private errorOf(status: number, answer: Data, body: string): StoreError {
    const isPage = /^\s*</.test(body);
    const reason =
      answer.get('error').string() ??
      answer.get('message').string() ??
      (isPage || isMap(answer.value) || status < 400 ? '' : body);
    const said = `(HTTP ${status})${this.quoted(reason)}.`;
    if (status === 401 || status === 403)
      return new StoreError('credentials', `${this.name} refused the request ${said}`);
    if (status >= 300 && status < 400)
      return new StoreError('connection', `${this.name} answered with a redirect, which is not followed ${said}`);
    const isTimeout = status === 504 || answer.get('errorType').value === 'timeout';
    if (isTimeout) return new StoreError('size', `${this.name} timed out ${said}`);
    if ([413, 414, 422].includes(status) || (status !== 429 && TOO_LARGE.test(reason)))
      return new StoreError('size', `${this.name} refused the size of a query ${said}`);
    if (answer.get('status').value === 'error') return new StoreError('query', `${this.name} refused a query ${said}`);
    const what = answer.present
      ? "JSON that is not Prometheus's"
      : `${isPage ? 'a web page' : 'text'}, and not with JSON`;
    return new StoreError('connection', `${this.name} answered with ${what} ${said}`);
  }

  private quoted(text = ''): string {
    const safe = (this.transport.withoutSecrets?.(text) ?? text).replace(/\s+/g, ' ').trim();
    return safe && `: ${safe.slice(0, LONGEST_QUOTE).replace(/\.$/, '')}`;
  }
}
