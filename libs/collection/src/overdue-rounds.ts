import { Injectable } from '@nestjs/common';
import { ClusterRegistry, type Cluster } from '#clusters';
import { Clock, Settings } from '#config';
import type { Problem } from '#storage';
import { OVERDUE_INTERVALS } from './timing.js';

const OVERDUE = 'No round is being stored. The log of the server that collects this cluster has the cause.';

/** Notices missing rounds whatever their cause, which only the server that collects the cluster can know. */
@Injectable()
export class OverdueRounds {
  private readonly startedAt: number;
  /** By cluster. One that has just been resumed owes no rounds for its pause. */
  private readonly changedAt = new Map<number, number>();

  constructor(
    private readonly settings: Settings,
    private readonly clock: Clock,
    registry: ClusterRegistry,
  ) {
    this.startedAt = clock.now();
    registry.changes.subscribe((id) => this.changedAt.set(id, clock.now()));
  }

  problem({ id, enabled }: Cluster, lastRoundAt: Date | null): Problem | null {
    const { intervalMs } = this.settings;
    const from = Math.max(lastRoundAt?.getTime() ?? 0, this.changedAt.get(id) ?? this.startedAt);
    const isOverdue = enabled && this.clock.now() > from + OVERDUE_INTERVALS * intervalMs;
    return isOverdue ? { node: null, message: OVERDUE, since: from + intervalMs } : null;
  }
}
