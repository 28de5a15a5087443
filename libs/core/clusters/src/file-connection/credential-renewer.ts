import { isDeepStrictEqual } from 'node:util';
import type { Clock } from '#platform/config';
import { ContextError, Deadline, ErrorWithRemedy, type Connection } from '#platform/kubernetes';
import type { LoadedCredentials } from './load-credentials.js';

const PLUGIN_LIMIT_MS = 30_000;
/** The shortest time between loads, so that a failing plugin or a wrong clock does not start one for each request. */
const MIN_PAUSE_MS = 10_000;
/** How often files are read again, as in kubectl. */
const FILE_LIFETIME_MS = 60_000;
/** The share of their remaining lifetime after which credentials are renewed. */
const RENEW_AFTER = 0.8;
/** Credentials this close to their expiry might not reach the server in time. */
const EXPIRY_MARGIN_MS = 5000;

const CHECK_FILES =
  "Check the files that the configuration file names. To see a login plugin's own messages, run kubectl with the same kubeconfig where kubetide runs.";

interface Held {
  connection: Connection;
  /** These are times of `Clock.elapsed`. */
  renewAt: number;
  usableUntil: number;
}

/** Holds one cluster's credentials in memory, and renews them before they expire. One load serves all requests. */
export class CredentialRenewer {
  #held: Held | undefined;
  private loading: Promise<void> | undefined;
  private failure: { error: Error; retryAt: number } | undefined;
  private ignoreRefusalsUntil = -Infinity;
  private readonly closing = new AbortController();

  constructor(
    private readonly load: (signal: AbortSignal) => Promise<LoadedCredentials>,
    private readonly clock: Clock,
    private readonly limitMs = PLUGIN_LIMIT_MS,
  ) {}

  /** While the credentials are usable, a renewal runs in the background, and its failure does no harm. */
  async current(): Promise<Connection> {
    const now = this.clock.elapsed();
    const isDue = now >= (this.#held?.renewAt ?? -Infinity) && now >= (this.failure?.retryAt ?? -Infinity);
    if (isDue) this.loading ??= this.renew().finally(() => (this.loading = undefined));
    if (this.#held && now < this.#held.usableUntil) return this.#held.connection;
    await this.loading;
    if (this.failure || !this.#held) throw this.failure?.error ?? new Error('No credentials were loaded.');
    return this.#held.connection;
  }

  /** Handles a 401, and returns whether `current` may now have other credentials. */
  refused(connection: Connection): boolean {
    const held = this.#held;
    const now = this.clock.elapsed();
    if (held?.connection !== connection || now >= held.usableUntil) return true;
    if (now < this.ignoreRefusalsUntil) return false;
    this.ignoreRefusalsUntil = now + 3 * MIN_PAUSE_MS;
    held.renewAt = held.usableUntil = -Infinity;
    return true;
  }

  /** Ends a plugin that is running. */
  close(): void {
    this.closing.abort();
  }

  private async renew(): Promise<void> {
    const deadline = new Deadline(this.limitMs, '', this.closing.signal);
    try {
      this.hold(await this.load(deadline.signal));
      this.failure = undefined;
    } catch (cause) {
      const error =
        cause instanceof ContextError
          ? new ErrorWithRemedy('unauthorized', cause.message, CHECK_FILES)
          : (cause as Error);
      this.failure = { error, retryAt: this.clock.elapsed() + MIN_PAUSE_MS };
    } finally {
      deadline.release();
    }
  }

  private hold({ connection, expiresAt, isFromPlugin }: LoadedCredentials): void {
    const now = this.clock.elapsed();
    const lifetimeMs = expiresAt - this.clock.now() - EXPIRY_MARGIN_MS;
    const renewInMs = Math.min(lifetimeMs * RENEW_AFTER, isFromPlugin ? Infinity : FILE_LIFETIME_MS);
    const before = this.#held?.connection;
    this.#held = {
      // Clients reconnect whenever the object changes.
      connection: before && isDeepStrictEqual(before, connection) ? before : connection,
      renewAt: now + Math.max(renewInMs, MIN_PAUSE_MS),
      usableUntil: now + Math.max(lifetimeMs, MIN_PAUSE_MS),
    };
  }
}
