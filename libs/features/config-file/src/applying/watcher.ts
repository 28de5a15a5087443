import { statSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { clamp, isEqual } from 'es-toolkit';
import pLimit from 'p-limit';
import { interval, merge, type Subscription } from 'rxjs';
import { ClusterRegistry, FileConnections } from '#core/clusters';
import { Clock, Log, Settings } from '#platform/config';
import { isDatabaseOutage } from '#platform/database';
import { formatProblem, type ConfigFileProblem } from '../problem.js';
import type { NamedFiles } from '../reading/named-files.js';
import { AppliedConnections } from './applied-connections.js';
import { ConfigApplier, type Revision } from './applier.js';
import type { AppliedFile, ReplicaFile } from './entities.js';
import { FileRecords } from './file-records.js';

const POLL_MS = 2000;
const POLL_WITHOUT_FILE_MS = 15_000;
/** A file is read only after it has been left alone for this long, in case it is still being written. */
const SETTLE_MS = 5000;
const SETTLE_AT_START_MS = 2000;
/** How long all replicas must have had an older file, or none, before a replica that had to wait goes back to it. */
const AGREEMENT_MS = 5000;
/** The same, if this replica saw its own file replaced. The replica that replaced it may only be restarting. */
const AGREEMENT_IF_REPLACED_MS = 60_000;
/** A problem can end with no change to a watched file, as when a conflicting cluster is deleted through the API. */
const RETRY_MS = 10_000;

/** The file as this replica last read it. Times are those of `Clock.elapsed`. */
interface OwnFile {
  files: NamedFiles;
  revision: Revision | null;
  problems: ConfigFileProblem[];
  retryAt: number;
  wasApplied: boolean;
}

/** A file is new if it was never applied. A changed secret does not make an older text new. */
const isNew = ({ digest, textDigest }: Revision, applied: AppliedFile): boolean =>
  !applied.earlierDigests.includes(digest) &&
  (textDigest === applied.textDigest || !applied.earlierDigests.includes(textDigest));

/** Applies the file at start and after each change. A new file wins at once; an older one needs every replica. */
@Injectable()
export class ConfigWatcher implements OnModuleInit, OnModuleDestroy {
  private readonly oneAtATime = pLimit(1);
  private polling: Subscription | undefined;
  private own: OwnFile | undefined;
  private lastChange = { description: '', at: 0 };
  /** When this replica last saw another with a different file. */
  private disagreedAt = -Infinity;

  constructor(
    private readonly applier: ConfigApplier,
    private readonly records: FileRecords,
    private readonly connections: AppliedConnections,
    private readonly fileConnections: FileConnections,
    private readonly registry: ClusterRegistry,
    private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** This runs before collection begins. */
  async onModuleInit(): Promise<void> {
    const { config: path } = this.settings;
    if (path) await sleep(remainingSettleMs(path));
    await this.poll();
    // Another replica may have added a cluster, whose connection this one must then load.
    const triggers = path ? merge(interval(POLL_MS), this.registry.changes) : interval(POLL_WITHOUT_FILE_MS);
    this.polling = triggers.subscribe(() => this.oneAtATime.pendingCount === 0 && void this.poll());
  }

  async onModuleDestroy(): Promise<void> {
    this.polling?.unsubscribe();
    await this.oneAtATime(() => undefined);
  }

  /** Looks for a change once. It never rejects, and what fails is tried again by the next call. */
  poll(): Promise<void> {
    const { config: path } = this.settings;
    const reading = this.oneAtATime(() => (path ? this.follow(path) : this.releaseIfUnused())).catch(
      (err: unknown) =>
        this.log[isDatabaseOutage(err) ? 'debug' : 'error']({ err }, 'Cannot apply the configuration file'),
    );
    this.fileConnections.awaitReading(reading);
    return reading;
  }

  private async follow(path: string): Promise<void> {
    if (!this.own || this.mustRead(this.own)) this.own = await this.read(path);
    const { own } = this;
    const { revision } = own;
    // The others must know of this file before it is applied, or one of them could go back to an older one.
    const replicas = await this.announce(path, own);
    let applied = await this.records.applied();
    if (revision && revision.digest !== applied?.digest && this.mayApply(own, revision, applied, replicas)) {
      this.setProblems(path, own, await this.applier.apply(revision, applied));
      own.retryAt = own.problems.length > 0 ? this.clock.elapsed() + RETRY_MS : 0;
      await this.announce(path, own);
      applied = await this.records.applied();
    }
    const isApplied = revision !== null && revision.digest === applied?.digest;
    if (isApplied) Object.assign(own, { wasApplied: true, problems: [] });
    await this.connections.follow(path, applied, isApplied ? revision.config : null);
  }

  private mayApply(
    own: OwnFile,
    revision: Revision,
    applied: AppliedFile | null,
    replicas: ReplicaFile[],
  ): boolean {
    if (this.clock.elapsed() < own.retryAt) return false;
    if (!applied || isNew(revision, applied)) return true;
    const agree = replicas.every(({ digest }) => digest === revision.digest);
    return this.hasAgreed(agree, own.wasApplied ? AGREEMENT_IF_REPLACED_MS : AGREEMENT_MS);
  }

  private hasAgreed(agree: boolean, neededMs: number): boolean {
    if (!agree) this.disagreedAt = this.clock.elapsed();
    return agree && this.clock.elapsed() - this.disagreedAt >= neededMs;
  }

  private async releaseIfUnused(): Promise<void> {
    const applied = await this.records.applied();
    if (!applied) return;
    const isUnused = (await this.records.replicas()).length === 0;
    if (this.hasAgreed(isUnused, AGREEMENT_IF_REPLACED_MS)) await this.applier.release(applied);
  }

  private mustRead({ files, revision, retryAt }: OwnFile): boolean {
    const [description, now] = [files.changes(), this.clock.elapsed()];
    if (description !== this.lastChange.description) this.lastChange = { description, at: now };
    return description === '' ? !revision && now >= retryAt : now - this.lastChange.at >= SETTLE_MS;
  }

  private async read(path: string): Promise<OwnFile> {
    const { readConfig } = await import('../reading/read-config.js');
    const { config, problems, files } = await readConfig(path, this.clock.now());
    const revision = config && this.applier.revisionOf(config);
    const isSame = revision !== null && revision.digest === this.own?.revision?.digest;
    if (!isSame) this.disagreedAt = -Infinity;
    const own = {
      files,
      revision,
      problems: this.own?.problems ?? [],
      retryAt: revision ? 0 : this.clock.elapsed() + RETRY_MS,
      wasApplied: isSame && Boolean(this.own?.wasApplied),
    };
    this.setProblems(path, own, problems);
    return own;
  }

  private setProblems(path: string, own: OwnFile, problems: ConfigFileProblem[]): void {
    if (problems.length > 0 && !isEqual(problems, own.problems)) {
      const lines = problems.map((problem) => formatProblem(path, problem));
      this.log.error({ problems: lines }, 'The configuration file has problems, so nothing was changed');
    }
    own.problems = problems;
  }

  /** Records this replica's file if that has changed, and returns the files of the other replicas. */
  private async announce(path: string, { revision, problems }: OwnFile): Promise<ReplicaFile[]> {
    const replicas = await this.records.replicas();
    const recorded = replicas.find((replica) => this.records.isOwn(replica));
    const file = { path, digest: revision?.digest ?? null, problems };
    if (!isEqual(recorded, { ...file, name: recorded?.name })) await this.records.announce(file);
    return replicas.filter((replica) => replica !== recorded);
  }
}

function remainingSettleMs(path: string): number {
  try {
    return clamp(statSync(path).mtimeMs + SETTLE_AT_START_MS - Date.now(), 0, SETTLE_AT_START_MS);
  } catch {
    return 0;
  }
}
