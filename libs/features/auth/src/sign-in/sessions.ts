import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { InjectRepository } from '@nestjs/typeorm';
import pLimit from 'p-limit';
import type { Observable } from 'rxjs';
import { LessThanOrEqual, Repository } from 'typeorm';
import { Clock, Log, MINUTE_MS, Settings } from '#platform/config';
import { entityColumns, readPrepared, SNAPSHOT_SQL } from '#platform/database';
import { Broadcast } from '#platform/replicas';
import { digestOf } from '../keys/secret.js';
import { PersonSession, type Profile } from './person-session.js';

const SECRET_BYTES = 32;
const CLEANUP_MS = 10 * MINUTE_MS;

type FoundSession = PersonSession & { snapshot: string | null };

/** Starts, looks up and ends the sessions of people. */
@Injectable()
export class Sessions {
  /** Emits when someone has signed out, on any replica. */
  readonly endings: Observable<unknown>;
  /** As with keys, this keeps a flood of requests from using the database connections that collection needs. */
  private readonly limitLookups = pLimit(2);

  constructor(
    @InjectRepository(PersonSession) private readonly sessions: Repository<PersonSession>,
    private readonly broadcast: Broadcast,
    private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {
    this.endings = broadcast.of('session-ended');
  }

  /** Returns the secret for the cookie. */
  async start(profile: Profile): Promise<string> {
    const secret = randomBytes(SECRET_BYTES).toString('base64url');
    const now = this.clock.now();
    await this.sessions.insert({
      ...profile,
      digest: digestOf(secret),
      issuer: this.settings.oidcIssuer,
      createdAt: new Date(now),
      expiresAt: new Date(now + this.settings.sessionLengthMs),
    });
    const { subject, name, email, groups } = profile;
    this.log.info({ subject, name, email, groups: groups.length }, 'A person signed in');
    return secret;
  }

  /** Finds a session that has not ended. Another issuer's does not count, since its groups mean something else. */
  async find(secret: string): Promise<FoundSession | undefined> {
    const { dataSource } = this.sessions.manager;
    const text = `SELECT ${entityColumns(dataSource, PersonSession)}, ${SNAPSHOT_SQL} AS snapshot FROM person_session WHERE digest = $1`;
    const [found] = await this.limitLookups(() =>
      readPrepared<FoundSession>(dataSource, text, [digestOf(secret)]),
    );
    if (!found || found.issuer !== this.settings.oidcIssuer) return undefined;
    // A length that was shortened also applies to earlier sessions.
    const end = Math.min(
      found.expiresAt.getTime(),
      found.createdAt.getTime() + this.settings.sessionLengthMs,
    );
    return end > this.clock.now() ? { ...found, expiresAt: new Date(end) } : undefined;
  }

  /** Also has every replica close the session's WebSockets. */
  async end(secret: string): Promise<void> {
    const { affected } = await this.sessions.delete({ digest: digestOf(secret) });
    if (affected) this.broadcast.send('session-ended');
  }

  /** This also runs without a provider, for the sessions from when there was one. */
  @Interval(CLEANUP_MS)
  async deleteExpired(): Promise<void> {
    await this.sessions
      .delete({ expiresAt: LessThanOrEqual(new Date(this.clock.now())) })
      .catch((err: unknown) => this.log.debug({ err }, 'Could not delete the expired sessions'));
  }
}
