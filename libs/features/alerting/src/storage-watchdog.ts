import { Injectable, type OnModuleDestroy } from '@nestjs/common';
import { Interval } from '@nestjs/schedule';
import { InjectRepository } from '@nestjs/typeorm';
import { uniq } from 'es-toolkit';
import { Repository } from 'typeorm';
import { ClusterRegistry, type Cluster } from '#core/clusters';
import { CollectionStatuses } from '#core/collection';
import type { ComponentInfo } from '#core/processing';
import { matchesComponent } from '#core/storage';
import { DirectSender, PLACEHOLDER_CLUSTER, type OutgoingAlert } from '#features/notifications';
import { Clock, Log, Settings } from '#platform/config';
import { isDatabaseOutage } from '#platform/database';
import { exportedLabels } from '#platform/kubernetes';
import { withRuleLabels } from './alerts/alert-labels.js';
import { AlertLedger } from './alerts/alert-ledger.js';
import { ruleFieldsOf } from './alerts/notification.js';
import { completeOutcome } from './checks/check.js';
import { clusterSubjectOf } from './checks/status-checks.js';
import { sentLabels } from './rules/rule-labels.js';
import { AlertRule, appliesTo, matchOf } from './rules/rule.js';
import { AlertSignal } from './rules/signals.js';
import { Silences } from './silences/silences.js';

const CHECK_EVERY_MS = 15_000;
/** Shorter outages are not reported, so that a database restart or failover raises no alert. */
const MIN_OUTAGE_MS = 60_000;

/** A rule with the signal ROUNDS_NOT_STORED, and a cluster that it applies to. */
interface Watch {
  rule: AlertRule;
  cluster: Cluster;
  /** The cluster as receivers' filters see it. */
  subject: ComponentInfo;
  /** When the matching silence ends, in ms since the epoch, or 0 if there is none. */
  silencedUntil: number;
}

/** The alert is about kubetide itself, so it carries its rule's labels and none of a cluster's. */
function outageAlert(
  { rule, subject }: Watch,
  startsAt: number,
  exportedKeys: readonly string[],
): OutgoingAlert {
  const { name, severity, labelMap } = rule;
  const identity = { alertname: name, severity: severity.toLowerCase(), cluster: PLACEHOLDER_CLUSTER.name };
  return {
    alertId: 0,
    severity,
    notificationsFor: (match) =>
      matchesComponent(match, subject)
        ? [
            {
              ...{ alertId: 0, severity, path: '/', startsAt, endsAt: null },
              labels: { ...sentLabels(labelMap), ...exportedLabels(exportedKeys, labelMap), ...identity },
              summary:
                'kubetide cannot write to its database, so rounds are not being stored and no other alert can be raised.',
              ...ruleFieldsOf(rule),
            },
          ]
        : [],
  };
}

/**
 * Raises ROUNDS_NOT_STORED alerts on a timer, since no stored round triggers their evaluation. Every replica runs it,
 * because the one that collects a cluster may be the one that is failing. Only a stored round resolves such an alert.
 * Durations use the monotonic clock, because a jump of the wall clock is one possible cause.
 */
@Injectable()
export class StorageWatchdog implements OnModuleDestroy {
  /** These date from the last time that the database could be read. */
  private watches: Watch[] = [];
  /** Maps a cluster id to when its last stored round ended, and when this replica first saw the problem. */
  private problems = new Map<number, { lastRoundAt: number; seenAt: number }>();
  /** When the checks began to fail, on the wall clock (`startsAt`) and the monotonic clock (`seenAt`). */
  private outage: { startsAt: number; seenAt: number } | null = null;
  private running: Promise<void> | null = null;

  constructor(
    @InjectRepository(AlertRule) private readonly rules: Repository<AlertRule>,
    private readonly registry: ClusterRegistry,
    private readonly statuses: CollectionStatuses,
    private readonly ledger: AlertLedger,
    private readonly silences: Silences,
    private readonly direct: DirectSender,
    private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  @Interval(CHECK_EVERY_MS)
  check(): Promise<void> {
    return (this.running ??= this.raiseAlerts()
      .then(
        () => this.endOutage(),
        (error: unknown) => this.reportOutage(error),
      )
      .finally(() => (this.running = null)));
  }

  async onModuleDestroy(): Promise<void> {
    await this.running;
  }

  private async raiseAlerts(): Promise<void> {
    await this.loadWatches();
    const clusters = uniq(this.watches.map(({ cluster }) => cluster));
    const statuses = await Promise.all(clusters.map((cluster) => this.statuses.of(cluster)));
    const failing = clusters.flatMap((cluster, index) => {
      const problem = statuses[index]?.storageProblem;
      const lastRoundAt = statuses[index]?.lastRoundAt?.getTime() ?? 0;
      return problem ? { cluster, problem, lastRoundAt, seenAt: this.firstSeen(cluster, lastRoundAt) } : [];
    });
    this.problems = new Map(
      failing.map(({ cluster: { id }, lastRoundAt, seenAt }) => [
        id,
        // A clock that is set back hides the last round for a while.
        { lastRoundAt: Math.max(lastRoundAt, this.problems.get(id)?.lastRoundAt ?? 0), seenAt },
      ]),
    );
    for (const { cluster, problem, seenAt } of failing) {
      const outcome = completeOutcome([
        {
          subject: clusterSubjectOf(cluster),
          value: null,
          complaint: `its rounds are not being stored, so no other rule is evaluated. ${problem.message}`,
          lastedMs: this.clock.elapsed() - seenAt,
        },
      ]);
      const watches = this.watches.filter((watch) => watch.cluster === cluster);
      await this.ledger.recordBetweenRounds(
        cluster.id,
        watches.map(({ rule }) => ({ rule, outcome })),
      );
    }
  }

  private async loadWatches(): Promise<void> {
    const rules = await this.rules.findBy({ signal: AlertSignal.ROUNDS_NOT_STORED });
    const clusters = await this.registry.list();
    const silenceOf = await this.silences.activeSilenceFinder(this.clock.now());
    await this.direct.loadReceivers();
    this.watches = rules.flatMap((rule) =>
      clusters.flatMap((cluster) => {
        const subject = { ...clusterSubjectOf(cluster), shared: null, ruleLabels: rule.labelMap };
        if (!appliesTo(rule, cluster) || !matchesComponent(matchOf(rule, cluster), subject)) return [];
        const silence = silenceOf({ ...subject, ruleId: rule.id, clusterId: cluster.id }, cluster);
        return {
          rule,
          cluster,
          subject: withRuleLabels(subject, subject),
          silencedUntil: silence?.endsAt.getTime() ?? 0,
        };
      }),
    );
  }

  /**
   * Returns when a problem was first seen. It counts as a new problem only if a round was stored since, even if its
   * cause changes.
   */
  private firstSeen({ id }: Cluster, lastRoundAt: number): number {
    const known = this.problems.get(id);
    return known && lastRoundAt <= known.lastRoundAt ? known.seenAt : this.clock.elapsed();
  }

  /** Notifies receivers directly, with one alert for all clusters, because alerts cannot be stored either. */
  private async reportOutage(error: unknown): Promise<void> {
    // The collector already logs database outages.
    const level = this.outage || isDatabaseOutage(error) ? 'debug' : 'warn';
    this.log[level]({ err: error }, 'Could not record whether rounds are being stored');
    const now = this.clock.now();
    const { startsAt, seenAt } = (this.outage ??= { startsAt: now, seenAt: this.clock.elapsed() });
    const lastedMs = this.clock.elapsed() - seenAt;
    const due = this.watches.filter(
      ({ rule, silencedUntil }) =>
        silencedUntil <= now && lastedMs >= Math.max(rule.duration ?? 0, MIN_OUTAGE_MS),
    );
    await this.direct.fire(
      due.map((watch) => ({
        cluster: watch.cluster,
        alert: outageAlert(watch, startsAt, this.settings.exportedLabels),
      })),
    );
  }

  private async endOutage(): Promise<void> {
    this.outage = null;
    await this.direct.resolve();
  }
}
