import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { ClusterRegistry, type Cluster } from '#core/clusters';
import { Level, type ComponentInfo } from '#core/processing';
import { toSpan, toComponentMatch } from '#core/query';
import { matchesComponent, visibilityTerms, componentTerms, type ComponentMatch } from '#core/storage';
import {
  badInput,
  cutPage,
  decodeCursor,
  pageSize,
  parseId,
  selectorArgument,
  type Scope,
} from '#platform/api';
import { Clock } from '#platform/config';
import { entityColumns } from '#platform/database';
import { AlertState } from '../alert-status.js';
import { Silence } from '../silences/silence.js';
import { Silences } from '../silences/silences.js';
import { pvcName, summarize } from '../summary.js';
import { labeledSubjectsOf, withRuleLabels } from './alert-labels.js';
import { AlertEntity } from './alert.entity.js';
import type { Alert, AlertPage, AlertsArgs } from './alert.js';

const cursorSchema = z.object({ alert: z.int() });

/** Lists the alerts that a caller may see, one page at a time. */
@Injectable()
export class AlertList {
  constructor(
    private readonly dataSource: DataSource,
    private readonly registry: ClusterRegistry,
    private readonly silences: Silences,
    private readonly clock: Clock,
  ) {}

  async page(args: AlertsArgs, scope: Scope): Promise<AlertPage> {
    const now = this.clock.now();
    const size = pageSize(args.first);
    const after = decodeCursor(args.after, cursorSchema)?.alert ?? Number.MAX_SAFE_INTEGER;
    const clusters = new Map((await this.clustersOf(args, scope)).map((cluster) => [cluster.id, cluster]));
    const values: unknown[] = [[...clusters.keys()]];
    const match = toComponentMatch(args.filter);
    const where = [
      'cluster_id = ANY($1)',
      ...ofAnySubject([...visibilityTerms([...clusters.values()], values), ...componentTerms(match, values)]),
      ...termsOf(args, now, values),
    ].join(' AND ');

    const [found, silenceOf] = await Promise.all([
      this.dataSource.query<(AlertEntity & Pick<Alert, 'runbookUrl'>)[]>(
        `SELECT ${entityColumns(this.dataSource, AlertEntity)},
           (SELECT runbook_url FROM alert_rule WHERE alert_rule.id = rule_id) AS "runbookUrl" FROM alert
         WHERE ${where} AND id < $${values.length + 1} ORDER BY id DESC LIMIT $${values.length + 2}`,
        [...values, after, size + 1],
      ),
      this.silences.activeSilenceFinder(now),
    ]);
    const { items, pageInfo } = cutPage(found, size, ({ id }) => ({ alert: id }));
    const count = async (): Promise<number> =>
      (
        await this.dataSource.query<[{ count: number }]>(`SELECT count(*) FROM alert WHERE ${where}`, values)
      )[0].count;
    return {
      items: items.map((alert): Alert => {
        const cluster = clusters.get(alert.clusterId) as Cluster;
        const silence = alert.state === AlertState.RESOLVED ? null : (silenceOf(alert, cluster) ?? null);
        return Object.assign(alert, { cluster }, asSeenBy(cluster, match, alert, silence));
      }),
      pageInfo,
      get totalCount() {
        return count();
      },
    };
  }

  private async clustersOf({ clusterId, clusterSelector }: AlertsArgs, scope: Scope): Promise<Cluster[]> {
    const selected = await this.registry.visibleTo(
      scope,
      selectorArgument('clusterSelector', clusterSelector),
    );
    if (!clusterId) return selected;
    const cluster = await this.registry.findVisible(scope, clusterId);
    if (!cluster) throw badInput('No cluster has that id.');
    return selected.filter(({ id }) => id === cluster.id);
  }
}

/**
 * Applies SQL terms to the alert's subject or, for a shared filesystem, to each PVC that the alert covers. In the
 * subqueries, the PVC's columns shadow the alert's, and the labels include the rule's.
 */
function ofAnySubject(terms: readonly string[]): string[] {
  if (terms.length === 0) return [];
  const test = `EXISTS (SELECT FROM (SELECT coalesce(labels, '{}') || rule_labels AS labels) AS labeled
    WHERE ${terms.join(' AND ')})`;
  return [
    `(shared IS NULL AND ${test} OR shared IS NOT NULL AND EXISTS (
       SELECT FROM jsonb_to_recordset(shared -> 'claims') AS claim (namespace text, name text, labels jsonb) WHERE ${test}))`,
  ];
}

/**
 * Returns the fields that depend on the caller. An alert about a shared filesystem names only the PVCs that the caller
 * may see, and is shown under one that matches the filter.
 */
function asSeenBy(
  { visibleNamespaces: namespaces }: Cluster,
  match: ComponentMatch,
  alert: AlertEntity,
  silence: Silence | null,
): Partial<Alert> & Pick<Alert, 'claims' | 'silence' | 'labelMap'> {
  const own = withRuleLabels(alert, alert);
  if (alert.level !== Level.CLAIM) return { claims: [], silence, labelMap: own.labels };
  const all = labeledSubjectsOf(alert);
  const visible = all.filter(({ namespace }) => namespaces?.includes(namespace ?? '') ?? true);
  const shown = visible.find((pvc) => matchesComponent(match, pvc)) ?? own;
  const isAsStored = shown === all[0] && visible.length === all.length;
  const summary =
    alert.shared && !isAsStored ? summarize(shown, alert.shared.complaint, visible) : alert.summary;
  return {
    key: shown.key,
    namespace: shown.namespace,
    name: shown.name,
    labelMap: shown.labels,
    summary,
    claims: visible.map(pvcName),
    silence: silence && withoutHiddenFilter(silence, visible),
  };
}

/**
 * Blanks the silence's filter if it matches no visible PVC, because it could name a PVC that the caller may not see.
 */
function withoutHiddenFilter(silence: Silence, visible: readonly ComponentInfo[]): Silence {
  const match = toComponentMatch(silence.filter);
  const isVisible = visible.some((pvc) => matchesComponent(match, pvc));
  return isVisible ? silence : Object.assign(new Silence(), silence, { filter: {} });
}

function termsOf({ states, ruleId, filter, range }: AlertsArgs, now: number, values: unknown[]): string[] {
  if (typeof filter?.alive === 'boolean')
    throw badInput('filter.alive does not apply to alerts; use states.');
  if (filter?.id || filter?.podId)
    throw badInput('filter.id and filter.podId do not apply to alerts; filter by name.');
  const parameter = (value: unknown): string => `$${values.push(value)}`;
  const wanted = states ?? [AlertState.FIRING];
  const terms = [`state = ANY(${parameter(wanted)})`];
  // This repeats the condition on states in a form that lets PostgreSQL use the partial index.
  if (!wanted.includes(AlertState.RESOLVED)) terms.push('resolved_at IS NULL');
  if (ruleId) terms.push(`rule_id = ${parameter(parseId(ruleId))}`);
  if (range) {
    const { start, end } = toSpan(range, now);
    terms.push(
      `since < ${parameter(new Date(end))} AND (resolved_at IS NULL OR resolved_at > ${parameter(new Date(start))})`,
    );
  }
  return terms;
}
