import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { InjectRepository } from '@nestjs/typeorm';
import { chunk, partition } from 'es-toolkit';
import { Any, IsNull, Repository, type EntityManager } from 'typeorm';
import { ClusterRegistry, type Cluster } from '#core/clusters';
import type { RoundReport } from '#core/collection';
import { Outbox } from '#features/notifications';
import { groupBy } from '#platform/common';
import { Clock, Log, Settings } from '#platform/config';
import { entityColumns, LOCKS, takeLock } from '#platform/database';
import type { Outcome } from '../checks/check.js';
import { AlertState, resolvedStatus } from '../alert-status.js';
import { AlertRule, appliesTo } from '../rules/rule.js';
import { Silences } from '../silences/silences.js';
import { AlertEntity } from './alert.entity.js';
import { applyOutcome, type Evaluation, type NewAlert } from './apply-outcome.js';
import { toOutgoing, withCurrentRule } from './notification.js';
import { reasonForNoRule } from './why-resolved.js';

/** PostgreSQL allows at most 65,535 parameters in a statement. */
const ROWS_PER_INSERT = 500;
const MUTABLE_FIELDS = [
  'state',
  'pendingMs',
  'unknownMs',
  'summary',
  'value',
  'incidentId',
  'shared',
  'labels',
  'ruleName',
  'ruleLabels',
  'identity',
  'ruleCondition',
] as const;

/** The outcome of evaluating one rule. */
export interface RuleResult {
  /** The rule as it was when the round began. */
  rule: AlertRule;
  outcome: Outcome;
}

interface Round extends Pick<Evaluation, 'slot' | 'report'> {
  results: readonly RuleResult[];
}

/** Creates, updates and resolves alerts. Each change commits in the same transaction as its notifications. */
@Injectable()
export class AlertLedger {
  constructor(
    @InjectRepository(AlertEntity) private readonly alerts: Repository<AlertEntity>,
    @InjectRepository(AlertRule) private readonly rules: Repository<AlertRule>,
    private readonly registry: ClusterRegistry,
    private readonly silences: Silences,
    private readonly outbox: Outbox,
    private readonly settings: Settings,
    private readonly clock: Clock,
    private readonly log: Log,
  ) {}

  /** Returns the rules that apply to a cluster, and its pending and firing alerts by rule id, oldest first. */
  async rulesAndActiveAlerts(
    cluster: Cluster,
  ): Promise<{ rules: AlertRule[]; active: Map<number, AlertEntity[]> }> {
    const [rules, active] = await Promise.all([
      this.rules.find(),
      this.alerts.query<AlertEntity[]>(
        `SELECT ${entityColumns(this.alerts.manager.dataSource, AlertEntity)} FROM alert
         WHERE cluster_id = $1 AND resolved_at IS NULL ORDER BY id`,
        [cluster.id],
      ),
    ]);
    return {
      rules: rules.filter((rule) => appliesTo(rule, cluster)),
      active: groupBy(active, ({ ruleId }) => ruleId),
    };
  }

  record(clusterId: number, report: RoundReport, results: readonly RuleResult[]): Promise<void> {
    return this.reconcile(clusterId, { slot: report.slot, report, results });
  }

  /** Records results that do not come from a round. Their breaches must set `lastedMs`. */
  recordBetweenRounds(clusterId: number, results: readonly RuleResult[]): Promise<void> {
    const slot = { start: this.clock.now(), seconds: 0 };
    return this.reconcile(clusterId, { slot, report: null, results });
  }

  /**
   * Resolves the alerts that no rule covers any more, and updates the outbox. Call it after a change to rules,
   * silences or clusters.
   */
  async review(clusterId?: number): Promise<void> {
    const found = await this.alerts.query<{ id: number }[]>(
      'SELECT DISTINCT cluster_id AS id FROM alert WHERE resolved_at IS NULL AND cluster_id = coalesce($1, cluster_id)',
      [clusterId],
    );
    for (const { id } of found) await this.reconcile(id, null);
  }

  private async reconcile(clusterId: number, round: Round | null): Promise<void> {
    // The cluster is read first, because the transaction must not wait for a second connection.
    const cluster = await this.registry.find(clusterId);
    const now = this.clock.now();
    await this.alerts.manager.transaction(async (transaction) => {
      // Only a round's results need the cluster's lease. Any replica may record other changes.
      if (round?.report && !(await round.report.lease.holds(transaction))) return;
      await takeLock(transaction, LOCKS.alerts(clusterId));
      const before = await transaction.findBy(AlertEntity, { clusterId, resolvedAt: IsNull() });
      const unmatched = groupBy(before, ({ ruleId, ruleGeneration }) => `${ruleId} ${ruleGeneration}`);
      const [after, created]: [AlertEntity[], NewAlert[]] = [[], []];

      const rules = new Map((await transaction.find(AlertRule)).map((rule) => [rule.id, rule]));
      for (const rule of rules.values()) {
        if (!cluster || !appliesTo(rule, cluster)) continue;
        const active = (unmatched.get(`${rule.id} ${rule.generation}`) ?? []).map((alert) =>
          withCurrentRule(alert, rule),
        );
        unmatched.delete(`${rule.id} ${rule.generation}`);
        const result = round?.results.find(
          ({ rule: { id, generation } }) => id === rule.id && generation === rule.generation,
        );
        const applied =
          round &&
          result &&
          applyOutcome({ ...round, rule, evaluatedRule: result.rule, cluster }, active, result.outcome);
        after.push(...(applied?.kept ?? active));
        created.push(...(applied?.created ?? []));
        if (applied?.leftOut && applied.created.length > 0) {
          this.log.warn({ cluster: cluster.name, rule: rule.name }, 'A rule has reached its limit of alerts');
        }
      }
      for (const alert of [...unmatched.values()].flat()) {
        const status = resolvedStatus(alert, now);
        const resolvedReason = reasonForNoRule(alert, rules.get(alert.ruleId), cluster);
        if (status) after.push(Object.assign({}, alert, status, { resolvedReason }));
      }

      await update(transaction, clusterId, before, after);
      after.push(...(await insert(transaction, created)));
      const firing = after.filter(({ state }) => state === AlertState.FIRING);
      const resolved = after.filter(({ state }) => state === AlertState.RESOLVED);
      if (firing.length + resolved.length === 0) return;
      const silenceOf = await this.silences.activeSilenceFinder(now, transaction);
      const labeled = cluster ?? { id: clusterId, name: resolved[0]?.identity.cluster ?? '', labelMap: {} };
      const [audible, silenced] = partition(firing, (alert) => !silenceOf(alert, labeled));
      const outgoing = (alert: AlertEntity) =>
        toOutgoing(alert, rules.get(alert.ruleId), this.settings.exportedLabels);
      await this.outbox.post(transaction, {
        cluster: labeled,
        firing: audible.map(outgoing),
        silenced: silenced.map(outgoing),
        resolved: resolved.map(outgoing),
      });
    });
  }
}

/** Updates the alerts that changed between `before` and `after`, and deletes those that `after` lacks. */
async function update(
  transaction: EntityManager,
  clusterId: number,
  before: readonly AlertEntity[],
  after: readonly AlertEntity[],
): Promise<void> {
  const removed = new Map(before.map((alert) => [alert.id, alert]));
  const changed = after.filter((alert) => {
    const old = removed.get(alert.id);
    removed.delete(alert.id);
    return MUTABLE_FIELDS.some((name) => !isDeepStrictEqual(alert[name], old?.[name]));
  });
  if (removed.size > 0) await transaction.delete(AlertEntity, { clusterId, id: Any([...removed.keys()]) });
  if (changed.length === 0) return;
  await transaction.query(
    `UPDATE alert SET state = given.state, pending_ms = "pendingMs", fired_at = to_timestamp("firedAt" / 1000),
       resolved_at = to_timestamp("resolvedAt" / 1000), summary = given.summary, value = given.value, incident_id = "incidentId",
       unknown_ms = "unknownMs", shared = given.shared, rule_name = "ruleName", identity = given.identity,
       resolved_reason = "resolvedReason", rule_condition = "ruleCondition", labels = given.labels, rule_labels = "ruleLabels"
     FROM jsonb_to_recordset($2) AS given (
       id bigint, state text, "pendingMs" float8, "firedAt" float8, "resolvedAt" float8, summary text, value float8, "incidentId" bigint,
       "unknownMs" float8, shared jsonb, "ruleName" text, identity jsonb, "resolvedReason" text, "ruleCondition" text,
       labels jsonb, "ruleLabels" jsonb)
     WHERE cluster_id = $1 AND alert.id = given.id`,
    [clusterId, JSON.stringify(changed)],
  );
}

async function insert(transaction: EntityManager, created: readonly NewAlert[]): Promise<AlertEntity[]> {
  if (created.length === 0) return [];
  const ids = await transaction.query<{ id: number }[]>(
    `SELECT nextval('alert_id') AS id FROM generate_series(1, $1)`,
    [created.length],
  );
  const alerts = created.map((alert, index) => ({ ...alert, id: ids[index]?.id ?? 0 }));
  for (const some of chunk(alerts, ROWS_PER_INSERT)) {
    await transaction
      .createQueryBuilder()
      .insert()
      .into(AlertEntity)
      .values(some)
      .updateEntity(false)
      .execute();
  }
  return alerts;
}
