// A client for the Prometheus query API, which Thanos, Mimir and VictoriaMetrics also serve.
import { Data, isMap } from '../../render/data';
import { ClusterError } from '../cluster/kubectl';
import { tryOrUndefined } from '../files/disk';

const LONGEST_QUOTE = 300;
/** Each server words this error differently, and not all of them use status 422. */
const TOO_LARGE = /too many|too large|limit|exceed|timed out|exhausted/i;

/** `size`: a smaller query may succeed. `query`: only this query failed. The other kinds end the measurement. */
export type PrometheusErrorKind = 'size' | 'query' | 'credentials' | 'connection';

export class PrometheusError extends ClusterError {
  constructor(
    readonly kind: PrometheusErrorKind,
    message: string,
  ) {
    super(message);
  }
}

export interface Transport {
  /** The name to show in messages. It contains no secret. */
  readonly name: string;
  /** Sends a request to a path below the server's root, and throws if no response arrives. */
  send(path: string, parameters: URLSearchParams): Promise<{ status: number; body: string }>;
  /** Removes credentials from a response, because a server may quote the request. */
  withoutSecrets?(text: string): string;
}

export interface Series {
  readonly labels: Readonly<Partial<Record<string, string>>>;
  /** The samples, with times in seconds. Every value is finite. */
  readonly points: readonly (readonly [time: number, value: number])[];
}

/** A time range in seconds. Without a `start`, it is the single instant `end`. */
export interface TimeSpan {
  readonly end: number;
  readonly start?: number;
  readonly step?: number;
}

export class PrometheusClient {
  constructor(
    private readonly transport: Transport,
    private readonly timeoutSeconds: number,
  ) {}

  get name(): string {
    return this.transport.name;
  }

  async query(query: string, { start, end, step }: TimeSpan): Promise<Series[]> {
    // The server times out before this client does, so its error can lead to a smaller query.
    const common = { query, timeout: `${Math.ceil(this.timeoutSeconds * 900)}ms` };
    const data = await (start === undefined
      ? this.request('query', { ...common, time: end })
      : this.request('query_range', { ...common, start, end, step }));
    return this.readList(data.get('result')).map((series) => ({
      labels: (series.get('metric').value ?? {}) as Series['labels'],
      points: [...series.get('values').items(), series.get('value')]
        .map(({ value }) =>
          Array.isArray(value) ? ([Number(value[0]), Number(value[1])] as const) : ([0, NaN] as const),
        )
        .filter(([, value]) => Number.isFinite(value)),
    }));
  }

  async listLabelValues(label: string, selector: string, { start, end }: TimeSpan): Promise<string[]> {
    const data = await this.request(`label/${label}/values`, { 'match[]': selector, start, end });
    return data.present ? this.readList(data).flatMap((value) => value.string() ?? []) : [];
  }

  private readList(data: Data): Data[] {
    if (Array.isArray(data.value)) return data.items();
    throw new PrometheusError('connection', `${this.name} returned JSON that is not a Prometheus API response.`);
  }

  private async request(path: string, parameters: Record<string, string | number | undefined>): Promise<Data> {
    const fields = Object.entries(parameters).map(([key, value]): [string, string] => [key, String(value)]);
    const { status, body } = await this.transport.send(`api/v1/${path}`, new URLSearchParams(fields));
    const answer = new Data(tryOrUndefined(() => JSON.parse(body) as unknown));
    if (status !== 200 || answer.get('status').value !== 'success') throw this.toError(status, answer, body);
    // Some Prometheus releases put hints on query style among the warnings.
    const [warning] = answer
      .get('warnings')
      .strings()
      .filter((text) => !text.startsWith('PromQL info'));
    if (warning !== undefined || answer.get('isPartial').isTrue)
      throw new PrometheusError('query', `${this.name} returned only a partial result${this.quote(warning)}.`);
    return answer.get('data');
  }

  private toError(status: number, answer: Data, body: string): PrometheusError {
    const isPage = /^\s*</.test(body);
    const reason =
      answer.get('error').string() ??
      answer.get('message').string() ??
      (isPage || isMap(answer.value) || status < 400 ? '' : body);
    const details = `(HTTP ${status})${this.quote(reason)}.`;
    if (status === 401 || status === 403)
      return new PrometheusError('credentials', `${this.name} rejected the request ${details}`);
    if (status >= 300 && status < 400)
      return new PrometheusError('connection', `${this.name} returned a redirect, which is not followed ${details}`);
    const isTimeout = status === 504 || answer.get('errorType').value === 'timeout';
    if (isTimeout) return new PrometheusError('size', `${this.name} timed out ${details}`);
    if ([413, 414, 422].includes(status) || (status !== 429 && TOO_LARGE.test(reason)))
      return new PrometheusError('size', `${this.name} rejected a query as too large ${details}`);
    if (answer.get('status').value === 'error')
      return new PrometheusError('query', `${this.name} rejected a query ${details}`);
    const what = answer.present
      ? 'JSON that is not a Prometheus API response'
      : `${isPage ? 'a web page' : 'text'} instead of JSON`;
    return new PrometheusError('connection', `${this.name} returned ${what} ${details}`);
  }

  private quote(text = ''): string {
    const safe = (this.transport.withoutSecrets?.(text) ?? text).replace(/\s+/g, ' ').trim();
    return safe && `: ${safe.slice(0, LONGEST_QUOTE).replace(/\.$/, '')}`;
  }
}
