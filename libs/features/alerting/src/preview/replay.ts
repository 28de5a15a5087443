import type { Cluster } from '#core/clusters';
import { status } from '#core/processing';
import type { Slot, ResourceHistory, Span, ComponentEntity } from '#core/storage';
import { coverageOf, type Threshold } from '../checks/threshold.js';
import { nextStatus, resolvedStatus, type AlertStatus } from '../alert-status.js';
import type { PastRound } from './past-rounds.js';

/** One cluster's samples in the range. */
export interface ClusterRange {
  cluster: Cluster;
  source: ResourceHistory;
  span: Span;
}

/** One alert that a replayed rule would have fired. */
export interface Firing {
  subject: ComponentEntity;
  since: number;
  firedAt: number;
  resolvedAt: number | null;
  worstValue: number;
}

/** What a replay needs to know about a component, apart from its samples. */
export interface ComponentPast {
  subject: ComponentEntity;
  /** The cluster's rounds, oldest first. */
  rounds: readonly PastRound[];
  isPartialIn: (round: PastRound) => boolean;
  /** The times at which the component was deleted, oldest first. The replay consumes this array. */
  deletionTimes: number[];
}

/** Replays one component's stored samples against a rule. */
export class Replay {
  private readonly firings: Firing[] = [];
  private status: AlertStatus | null = null;
  private worstValue = NaN;
  /** The index of the first round that has not been replayed. */
  private next = 0;

  constructor(
    private readonly threshold: Threshold,
    private readonly durationMs: number | null,
    private readonly past: ComponentPast,
  ) {}

  /** Adds one sample. Samples must be added oldest first. */
  add(slot: Slot, value: number, use: number): void {
    const { subject, rounds, isPartialIn } = this.past;
    this.skipUntil(slot.start);
    const round = rounds[this.next]?.start === slot.start ? rounds[this.next++] : undefined;
    const coverage =
      round && this.threshold.resource !== status && isPartialIn(round)
        ? coverageOf(subject, round.nodesCollected, round.unreadNodes.length)
        : 1;
    const verdict = this.threshold.judge(value, use, coverage);
    if (verdict === 'breached') {
      const worse = this.threshold.above ? Math.max : Math.min;
      this.worstValue = this.status ? worse(this.worstValue, value) : value;
    }
    this.setStatus(nextStatus(this.status, verdict, slot, this.durationMs));
  }

  finish(end: number): Firing[] {
    this.skipUntil(end);
    this.recordFiring(this.status);
    return this.firings;
  }

  /** Replays the rounds before `time`, none of which measured the component. */
  private skipUntil(time: number): void {
    const { rounds } = this.past;
    for (let round = rounds[this.next]; round && round.start < time; round = rounds[++this.next]) {
      this.applyDeletionsUntil(round.start);
      this.setStatus(nextStatus(this.status, 'unknown', round, this.durationMs));
    }
    this.applyDeletionsUntil(time);
  }

  private applyDeletionsUntil(time: number): void {
    const { deletionTimes } = this.past;
    while ((deletionTimes[0] ?? Infinity) <= time) {
      const at = deletionTimes.shift() ?? time;
      this.setStatus(this.status && resolvedStatus(this.status, at));
    }
  }

  private setStatus(status: AlertStatus | null): void {
    const isOver = status !== null && status.resolvedAt !== null;
    if (isOver) this.recordFiring(status);
    this.status = isOver ? null : status;
  }

  private recordFiring(status: AlertStatus | null): void {
    if (!status || status.firedAt === null) return;
    this.firings.push({
      subject: this.past.subject,
      since: status.since,
      firedAt: status.firedAt,
      resolvedAt: status.resolvedAt,
      worstValue: this.worstValue,
    });
  }
}
