import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { InjectRepository } from '@nestjs/typeorm';
import pLimit from 'p-limit';
import type { Observable } from 'rxjs';
import { LessThanOrEqual, MoreThan, Repository, type FindOptionsWhere } from 'typeorm';
import { Clock, Log, MINUTE_MS, Settings } from '#platform/config';
import { entityColumns, readPrepared, SNAPSHOT_SQL } from '#platform/database';
import { Broadcast } from '#platform/replicas';
import { digestOf } from '../keys/secret.js';
import { PersonSession, type Profile } from './person-session.js';

const SECRET_BYTES = 32;
const MAX_LISTED = 100;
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

  /** Finds a session that has not ended. */
  async find(secret: string): Promise<FoundSession | undefined> {
    const { dataSource } = this.sessions.manager;
    const text = `SELECT ${entityColumns(dataSource, PersonSession)}, ${SNAPSHOT_SQL} AS snapshot FROM person_session WHERE digest = $1`;
    const [found] = await this.limitLookups(() =>
      readPrepared<FoundSession>(dataSource, text, [digestOf(secret)]),
    );
    return found && this.ifCurrent(found);
  }

  /** The newest sessions whose person's name, email or id contains `search`, ignoring case. */
  async list(search: string): Promise<PersonSession[]> {
    const found = await this.sessions
      .createQueryBuilder('session')
      .where({ expiresAt: MoreThan(new Date(this.clock.now())) })
      .andWhere(`strpos(lower(concat_ws(' ', name, email, subject)), lower(:search)) > 0`, { search })
      .orderBy('session.id', 'DESC')
      .limit(MAX_LISTED)
      .getMany();
    return found.flatMap((session) => this.ifCurrent(session) ?? []);
  }

  /** Ends a session and the same person's others. Returns false if there is no such session. */
  async revoke(id: number): Promise<boolean> {
    const session = await this.sessions.findOneBy({ id });
    if (session) await this.delete({ issuer: session.issuer, subject: session.subject });
    return session !== null;
  }

  end(secret: string): Promise<void> {
    return this.delete({ digest: digestOf(secret) });
  }

  /** This also runs without a provider, for the sessions from when there was one. */
  @Interval(CLEANUP_MS)
  async deleteExpired(): Promise<void> {
    await this.sessions
      .delete({ expiresAt: LessThanOrEqual(new Date(this.clock.now())) })
      .catch((err: unknown) => this.log.debug({ err }, 'Could not delete the expired sessions'));
  }

  /** Also has every replica close the sessions' WebSockets. */
  private async delete(where: FindOptionsWhere<PersonSession>): Promise<void> {
    const { affected } = await this.sessions.delete(where);
    if (affected) this.broadcast.send('session-ended');
  }

  /** Another issuer's session does not count, since its groups mean something else. */
  private ifCurrent<Found extends PersonSession>(session: Found): Found | undefined {
    const { oidcIssuer, sessionLengthMs } = this.settings;
    // A length that was shortened also applies to earlier sessions.
    const end = Math.min(session.expiresAt.getTime(), session.createdAt.getTime() + sessionLengthMs);
    return session.issuer === oidcIssuer && end > this.clock.now()
      ? Object.assign(session, { expiresAt: new Date(end) })
      : undefined;
  }
}
