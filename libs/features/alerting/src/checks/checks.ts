import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import * as status from './status-checks.js';
import type { Cluster } from '#core/clusters';
import type { RoundReport } from '#core/collection';
import { Level, WHOLE, type ComponentInfo, type Sample } from '#core/processing';
import { FillForecast, type Forecast } from '#core/query';
import { Catalog, matchesComponent, type ComponentEntity } from '#core/storage';
import { IncidentKind, IncidentReader } from '#features/incidents';
import { HOUR_MS } from '#platform/config';
import { subjectsOf } from '../alerts/shared-filesystem.js';
import { matchOf, type AlertRule } from '../rules/rule.js';
import { AlertSignal } from '../rules/signals.js';
import { formatTime } from '../summary.js';
import { completeOutcome, type ActiveAlert, type Check, type Outcome } from './check.js';
import { PvcCheck, isAboutFullPvcs } from './pvc-check.js';
import { MetricCheck } from './metric-check.js';
import type { SubjectLabels } from './subject-labels.js';

/** A six-hour trend changes little in ten minutes, and reading it costs more than all other rules together. */
const FORECAST_EVERY_MS = 600_000;

interface Forecasts {
  madeAt: number;
  /** The forecasts by component key. Components with no known trend are absent. */
  byKey: Map<string, Forecast & { subject: ComponentEntity }>;
}

/** Creates the check for each kind of rule. Its caches can be lost between rounds without harm. */
@Injectable()
export class Checks {
  private readonly forecasts = new LRUCache<string, Forecasts>({ ttl: HOUR_MS, ttlAutopurge: true });
  private readonly updatedReplicas = new LRUCache<string, Map<string, number>>({
    ttl: 2 * HOUR_MS,
    ttlAutopurge: true,
  });

  constructor(
    private readonly catalog: Catalog,
    private readonly forecast: FillForecast,
    private readonly incidents: IncidentReader,
  ) {}

  /** Creates a check for one round. `active` holds the rule's pending and firing alerts, oldest first. */
  create(rule: AlertRule, cluster: Cluster, active: readonly ActiveAlert[], labels: SubjectLabels): Check {
    const check = this.perSubjectCheck(
      rule,
      cluster,
      new Set(active.flatMap(subjectsOf).map(({ key }) => key)),
      labels,
    );
    return isAboutFullPvcs(rule) ? new PvcCheck(check, active) : check;
  }

  private perSubjectCheck(
    rule: AlertRule,
    cluster: Cluster,
    alerting: ReadonlySet<string>,
    labels: SubjectLabels,
  ): Check {
    const match = matchOf(rule, cluster);
    const unselected = new Set<string>();
    const selects = (subject: ComponentInfo): boolean => {
      const isMatch = matchesComponent(match, match.selector?.length ? labels.inherit(subject) : subject);
      if (!isMatch && alerting.has(subject.key)) unselected.add(subject.key);
      return isMatch;
    };
    const { signal } = rule;
    const check: Check =
      signal === AlertSignal.METRIC
        ? new MetricCheck(rule, match, selects, alerting)
        : signal === AlertSignal.FILLING_UP
          ? this.fillingUp(rule, cluster)
          : { conclude: (report) => this.checkStatus(signal, rule, cluster, report) };
    return {
      sample: check.sample?.bind(check),
      conclude: async (report) => {
        const { breaches, isFine } = await check.conclude(report);
        return {
          breaches: breaches
            .filter(({ subject }) => selects(subject))
            .map((breach) => ({ ...breach, subject: labels.inherit(breach.subject) })),
          isFine,
          unselected,
        };
      },
    };
  }

  private checkStatus(
    signal: Exclude<AlertSignal, AlertSignal.METRIC | AlertSignal.FILLING_UP>,
    rule: AlertRule,
    cluster: Cluster,
    report: RoundReport,
  ): Outcome | Promise<Outcome> {
    const withinMs = rule.within ?? 0;
    switch (signal) {
      case AlertSignal.CLUSTER_UNREACHABLE:
        return status.clusterUnreachable(cluster, report);
      case AlertSignal.ROUNDS_NOT_STORED:
        // This round was stored. StorageWatchdog raises these alerts.
        return completeOutcome([]);
      case AlertSignal.CREDENTIALS_EXPIRING:
        return status.credentialsExpiring(cluster, report.finishedAt, withinMs);
      case AlertSignal.NODE_NOT_READY:
        return status.nodesNotReady(report);
      case AlertSignal.NODE_PRESSURE:
        return status.nodesUnderPressure(report);
      case AlertSignal.CRASH_LOOP:
        return status.crashLoops(report);
      case AlertSignal.POD_NOT_READY:
        return status.podsNotReady(report);
      case AlertSignal.REPLICAS_MISSING: {
        const key = `${cluster.id} ${rule.id}`;
        const updated = this.updatedReplicas.get(key) ?? new Map<string, number>();
        this.updatedReplicas.set(key, updated);
        return status.replicasMissing(report, updated);
      }
      case AlertSignal.OOM_KILL:
        return this.oomKills(cluster, report, withinMs);
    }
  }

  private async oomKills(
    { id }: Cluster,
    { finishedAt, state }: RoundReport,
    withinMs: number,
  ): Promise<Outcome> {
    const kills = await this.incidents.recent(id, IncidentKind.OOM_KILL, finishedAt - withinMs);
    const breaches = kills.map(({ id: incidentId, at, subject }) => ({
      subject,
      incidentId,
      value: null,
      complaint: `killed for lack of memory at ${formatTime(at)}`,
    }));
    return state ? completeOutcome(breaches) : { breaches, isFine: () => false };
  }

  /**
   * Checks for disks that will soon be full. A forecast can outlive its disk, so only disks measured in this round can
   * breach the rule.
   */
  private fillingUp(rule: AlertRule, cluster: Cluster): Check {
    const measured = new Set<string>();
    const markMeasured = ({ rows }: Sample): void => {
      for (const { component: subject, device } of rows.storage)
        if (subject.level === rule.level && device === WHOLE) measured.add(subject.key);
    };
    const conclude = async ({ finishedAt: now, totals, isAlive }: RoundReport): Promise<Outcome> => {
      markMeasured(totals);
      const { byKey } = await this.forecastsOf(cluster, rule, now);
      const breaches = [...byKey.values()].flatMap(({ subject, fullAt }) =>
        fullAt !== null && fullAt - now <= (rule.within ?? 0) && measured.has(subject.key)
          ? {
              subject,
              value: Math.max(0, fullAt - now) / 1000,
              complaint: `its disk will be full at about ${formatTime(fullAt)}, by its 6-hour trend`,
            }
          : [],
      );
      return {
        breaches,
        isFine: (alert) => (measured.has(alert.key) ? byKey.has(alert.key) : !isAlive(alert)),
      };
    };
    // PVC rows arrive with the round's totals, so only a rule about nodes reads each sample.
    return { sample: rule.level === Level.NODE ? markMeasured : undefined, conclude };
  }

  private async forecastsOf(cluster: Cluster, { level }: AlertRule, now: number): Promise<Forecasts> {
    const key = `${cluster.id} ${level}`;
    const known = this.forecasts.get(key);
    if (known && Math.abs(now - known.madeAt) < FORECAST_EVERY_MS) return known;
    const components = await this.catalog.inNameOrder(
      { cluster, level, alive: true },
      Number.MAX_SAFE_INTEGER,
    );
    const found = await this.forecast.of(cluster.id, components, now);
    const made: Forecasts = { madeAt: now, byKey: new Map() };
    for (const [index, subject] of components.entries()) {
      const forecast = found[index];
      if (forecast) made.byKey.set(subject.key, { ...forecast, subject });
    }
    this.forecasts.set(key, made);
    return made;
  }
}
