import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { badInput, cutPage, decodeCursor, pageSize, parseId, type Scope } from '#api';
import { ClusterRegistry, type Cluster } from '#clusters';
import { Clock } from '#config';
import { entityColumns } from '#database';
import { toSpan, toSubjectMatch } from '#query';
import { namespaceTerms, subjectTerms } from '#storage';
import { AlertState } from '../course.js';
import { Silences } from '../silences/silences.js';
import { AlertEntity } from './alert.entity.js';
import type { Alert, AlertPage, AlertsArgs } from './alert.js';

const cursorSchema = z.object({ alert: z.int() });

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
    const where = [
      'cluster_id = ANY($1)',
      ...namespaceTerms(scope.namespaces, values),
      ...termsOf(args, now, values),
    ].join(' AND ');

    const [found, silenceOf] = await Promise.all([
      this.dataSource.query<AlertEntity[]>(
        `SELECT ${entityColumns(this.dataSource, AlertEntity)} FROM alert
         WHERE ${where} AND id < $${values.length + 1} ORDER BY id DESC LIMIT $${values.length + 2}`,
        [...values, after, size + 1],
      ),
      this.silences.inForce(now),
    ]);
    const { items, pageInfo } = cutPage(found, size, ({ id }) => ({ alert: id }));
    const count = async (): Promise<number> =>
      (
        await this.dataSource.query<[{ count: number }]>(`SELECT count(*) FROM alert WHERE ${where}`, values)
      )[0].count;
    return {
      items: items.map((alert): Alert =>
        Object.assign(alert, {
          cluster: clusters.get(alert.clusterId) as Cluster,
          silence: alert.state === AlertState.RESOLVED ? null : (silenceOf(alert) ?? null),
        }),
      ),
      pageInfo,
      get totalCount() {
        return count();
      },
    };
  }

  private async clustersOf({ clusterId }: AlertsArgs, scope: Scope): Promise<Cluster[]> {
    if (!clusterId) return this.registry.visibleTo(scope);
    const cluster = await this.registry.findVisible(scope, clusterId);
    if (!cluster) throw badInput('No cluster has that id.');
    return [cluster];
  }
}

function termsOf({ states, ruleId, filter, range }: AlertsArgs, now: number, values: unknown[]): string[] {
  if (typeof filter?.alive === 'boolean')
    throw badInput('filter.alive makes no sense for alerts; use states.');
  const parameter = (value: unknown): string => `$${values.push(value)}`;
  const wanted = states ?? [AlertState.FIRING];
  const terms = [`state = ANY(${parameter(wanted)})`, ...subjectTerms(toSubjectMatch(filter), values)];
  // Says the same as the states, in the words of the index.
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
