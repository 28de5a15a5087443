import type { Agent, IncomingHttpHeaders } from 'node:http';
import {
  parseReceiverUrl,
  post,
  ReceiverKind,
  type Destination,
  type SendFailure,
} from '#features/notifications';
import { InvalidValueError } from '#platform/api';
import { settingSources, StartupError, type Settings } from '#platform/config';
import { outboundAgent } from '#platform/kubernetes';
import { encodeWriteRequest, type TimeSeries } from './write-request.js';

/** This is shorter than servers' own idle timeouts, so that a reused connection has not already been closed. */
const IDLE_MS = 2000;
const TOO_LARGE = 413;
/** The HTTP statuses with which stores refuse samples permanently. Thanos uses 409. */
const REFUSALS = [400, 409, TOO_LARGE, 422];
/** A reply may echo credentials, so only these known causes are quoted from it. */
const KNOWN_CAUSE =
  /\berr-mimir-[a-z]{2,12}(-[a-z]{2,12}){0,6}\b|out of bounds|(out of order|too old|duplicate) sample/;
/** Prometheus drops a whole request for one such sample. Other stores keep the rest, and use different messages. */
const ONE_SAMPLE_CAUSES = ['out of order sample', 'duplicate sample'];
/** This is enough to isolate a few bad samples among 2,000, and limits the work if all of them are bad. */
const MAX_SPLITS = 40;
/** How far a round may be ahead of the store's clock. Mimir allows twice this. */
const MAX_AHEAD_MS = 5 * 60_000;

type StoreSettings = Pick<
  Settings,
  'remoteWriteUrl' | 'remoteWriteToken' | 'remoteWriteUsername' | 'remoteWritePassword' | 'remoteWriteTenant'
>;

/** Samples that the store has refused permanently. */
export interface RefusedSamples {
  samples: number;
  message: string;
}

/** A temporary failure to send, after which the samples are retried. */
export class StoreFailure extends Error {
  readonly retryAfterMs: number;

  constructor({ message, retryAfterMs = 0 }: SendFailure) {
    super(message);
    this.retryAfterMs = retryAfterMs;
  }
}

/** Returns the remote write URL with any user name and password added. Throws a StartupError if it is invalid. */
export function storeUrl({
  remoteWriteUrl = '',
  remoteWriteUsername,
  remoteWritePassword,
}: StoreSettings): URL {
  try {
    const url = parseReceiverUrl(remoteWriteUrl, ReceiverKind.WEBHOOK);
    if (remoteWriteUsername) url.username = encodeURIComponent(remoteWriteUsername);
    if (remoteWritePassword) url.password = encodeURIComponent(remoteWritePassword);
    return url;
  } catch (error) {
    if (!(error instanceof InvalidValueError)) throw error;
    throw new StartupError(`${settingSources.remoteWriteUrl.variable} ${error.message}`);
  }
}

/** A client for the long-term store that remote write sends to. */
export class RemoteStore {
  readonly host: string;
  private readonly destination: Destination;
  private readonly headers: Record<string, string>;
  private readonly agent: Agent;
  /**
   * The store's time in its last reply, in ms since the epoch. It is Infinity if the reply had no valid Date header.
   */
  private lastReplyAt = -Infinity;

  constructor(settings: StoreSettings) {
    const url = storeUrl(settings);
    this.host = url.host;
    this.destination = {
      url: url.href,
      token: settings.remoteWriteToken ?? null,
      certificateAuthority: null,
    };
    this.headers = {
      'content-type': 'application/x-protobuf',
      'content-encoding': 'snappy',
      'x-prometheus-remote-write-version': '0.1.0',
      ...(settings.remoteWriteTenant && { 'x-scope-orgid': settings.remoteWriteTenant }),
    };
    this.agent = outboundAgent(url, { keepAlive: true, timeout: IDLE_MS });
  }

  /**
   * Throws a StoreFailure if `time` is in the store's future. One such sample would make the store refuse all current
   * ones.
   */
  async checkNotAhead(time: number, signal: AbortSignal): Promise<void> {
    const isAhead = (): boolean => time > this.lastReplyAt + MAX_AHEAD_MS;
    if (!isAhead()) return;
    const failure = await this.post([], signal);
    if (!isAhead()) return;
    const message = `The next round is dated later than the clock of ${this.host}. One of the two clocks is wrong.`;
    throw new StoreFailure(failure ?? { message });
  }

  /** Throws a StoreFailure if the series must be sent again. */
  async write(
    series: readonly TimeSeries[],
    signal: AbortSignal,
    splits = { left: MAX_SPLITS },
  ): Promise<RefusedSamples[]> {
    const failure = await this.post(series, signal);
    if (!failure) return [];
    const { status = 0, code } = failure;
    const mayHaveGoodSamples = REFUSALS.includes(status) && ONE_SAMPLE_CAUSES.includes(code ?? '');
    if (series.length > 1 && (status === TOO_LARGE || (mayHaveGoodSamples && splits.left-- > 0))) {
      const half = series.length >> 1;
      const first = await this.write(series.slice(0, half), signal, splits);
      return [...first, ...(await this.write(series.slice(half), signal, splits))];
    }
    if (!REFUSALS.includes(status)) throw new StoreFailure(failure);
    // VictoriaMetrics also answers 400 to a wrong path, so the samples are the cause only if an empty request succeeds.
    const emptyFailure = await this.post([], signal);
    if (emptyFailure) throw new StoreFailure(emptyFailure);
    const message = `${this.host} refused samples (HTTP ${status}${code ? `, ${code}` : ''}).`;
    return [{ samples: series.length, message }];
  }

  close(): void {
    this.agent.destroy();
  }

  private post(series: readonly TimeSeries[], signal: AbortSignal): Promise<SendFailure | null> {
    const { headers, agent } = this;
    const onReply = ({ date = '' }: IncomingHttpHeaders): void => {
      this.lastReplyAt = Number.isNaN(Date.parse(date)) ? Infinity : Date.parse(date);
    };
    return post(
      this.destination,
      { headers, body: encodeWriteRequest(series), agent, codes: KNOWN_CAUSE, onReply },
      signal,
    );
  }
}
