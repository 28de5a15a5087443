import { Injectable } from '@nestjs/common';
import pLimit from 'p-limit';
import { ClusterRegistry } from '#core/clusters';
import { Component, Histories, toSpan, type TimeRange } from '#core/query';
import { Calendar, Candidates, Catalog, Ranker, Rounds, SampleReader, Statistic } from '#core/storage';
import { badInput, type Scope } from '#platform/api';
import { groupBy } from '#platform/common';
import { Clock, DAY_MS, HOUR_MS } from '#platform/config';
import { isAboutFullPvcs } from '../checks/pvc-check.js';
import { Threshold } from '../checks/threshold.js';
import { selectsCluster, type RuleDefinition, matchOf } from '../rules/rule.js';
import { AlertSignal } from '../rules/signals.js';
import { FullPvcPreview } from './full-pvc-preview.js';
import { PastRounds } from './past-rounds.js';
import {
  MAX_LISTED_FIRINGS,
  MAX_PREVIEWED_COMPONENTS,
  type AlertRulePreview,
  type PreviewedAlert,
} from './preview.js';
import { Replay, type Firing, type ClusterRange } from './replay.js';

const DEFAULT_RANGE = { last: 7 * DAY_MS };
const CLUSTERS_AT_ONCE = 8;

/**
 * Runs a rule over stored history. Rollups show which components ever crossed the threshold, and only their samples
 * are read.
 */
@Injectable()
export class RulePreviewer {
  constructor(
    private readonly registry: ClusterRegistry,
    private readonly histories: Histories,
    private readonly catalog: Catalog,
    private readonly calendar: Calendar,
    private readonly rounds: Rounds,
    private readonly pastRounds: PastRounds,
    private readonly fullPvcs: FullPvcPreview,
    private readonly ranker: Ranker,
    private readonly samples: SampleReader,
    private readonly clock: Clock,
  ) {}

  async preview(
    rule: RuleDefinition,
    range: TimeRange | null | undefined,
    scope: Scope,
    request: object,
    signal: AbortSignal,
  ): Promise<AlertRulePreview> {
    if (rule.signal !== AlertSignal.METRIC) {
      throw badInput(
        'Only a rule with the signal METRIC can be previewed. For other rules, see past alerts in Query.alerts.',
      );
    }
    const threshold = new Threshold(rule);
    const { end } = toSpan(range ?? DEFAULT_RANGE, this.clock.now());
    const clusters = (await this.registry.visibleTo(scope)).filter((cluster) =>
      selectsCluster(rule, cluster),
    );
    const starts: number[] = [];
    const found = await pLimit(CLUSTERS_AT_ONCE).map(clusters, async (cluster) => {
      signal.throwIfAborted();
      const asked = await this.histories.of(request, cluster).roundAlignedSpan(range ?? DEFAULT_RANGE);
      const span = {
        start: Math.max(asked.start, (await this.rounds.oldestSlot(cluster.id)) ?? Infinity),
        end: asked.end,
      };
      if (span.start >= span.end) return [];
      const storedForms = await this.calendar.storedForms(cluster.id, span);
      const clusterRange = {
        cluster,
        span,
        source: { clusterId: cluster.id, resource: threshold.resource, storedForms },
      };
      starts.push(span.start);
      const ofCluster = await this.findCandidates(clusterRange, rule, threshold);
      return ofCluster.map((candidate) => ({ ...candidate, clusterRange }));
    });

    const candidates = found.flat();
    candidates.sort((a, b) => (threshold.above ? b.value - a.value : a.value - b.value));
    const alerts: PreviewedAlert[][] = [];
    for (const [clusterRange, members] of groupBy(
      candidates.slice(0, MAX_PREVIEWED_COMPONENTS),
      (candidate) => candidate.clusterRange,
    )) {
      const ids = members.map(({ id }) => id);
      const firings = await this.replay(clusterRange, ids, { threshold, durationMs: rule.duration }, signal);
      const raised = isAboutFullPvcs(rule)
        ? await this.fullPvcs.mergeFirings(clusterRange, firings, threshold, signal)
        : firings;
      const history = this.histories.of(request, clusterRange.cluster);
      alerts.push(
        raised.map(({ subject, ...firing }) => ({ ...firing, component: new Component(history, subject) })),
      );
    }
    const fired = alerts.flat().sort((a, b) => b.firedAt - a.firedAt);
    return {
      firings: fired.length,
      complete: candidates.length <= MAX_PREVIEWED_COMPONENTS,
      start: starts.length > 0 ? Math.min(...starts) : null,
      end,
      alerts: fired.slice(0, MAX_LISTED_FIRINGS),
    };
  }

  /**
   * Finds the components that crossed the threshold. It asks for one more than can be previewed, to detect an
   * incomplete preview.
   */
  private async findCandidates(
    { cluster, source, span }: ClusterRange,
    rule: RuleDefinition,
    threshold: Threshold,
  ) {
    const { level } = rule;
    const { field, above } = threshold;
    const components = await this.catalog.locate({
      ...matchOf(rule, cluster),
      level,
      cluster,
      during: span,
    });
    const window = { ...span, stepMs: HOUR_MS, horizon: span.end };
    const ranks = await this.ranker.contenders(
      {
        source,
        window,
        candidates: new Candidates(components),
        field,
        statistic: above ? Statistic.MAX : Statistic.MIN,
      },
      { count: MAX_PREVIEWED_COMPONENTS + 1, descending: above },
    );
    return ranks.flatMap(({ id, value }) =>
      value !== null && threshold.isBrokenBy(value) ? { id, value } : [],
    );
  }

  private async replay(
    { cluster, source, span }: ClusterRange,
    ids: readonly number[],
    { threshold, durationMs }: { threshold: Threshold; durationMs: number | null },
    signal: AbortSignal,
  ): Promise<Firing[]> {
    const components = await this.catalog.byIds(cluster.id, ids);
    const deletionTimes = await this.samples.deletionTimes(source, ids);
    const rounds = await this.pastRounds.during(cluster.id, span);
    const partialRoundTest = await this.pastRounds.partialRoundTest(cluster.id, rounds, components);
    const replays = new Map(
      components.map((subject) => {
        const past = {
          subject,
          rounds,
          isPartialIn: partialRoundTest(subject),
          deletionTimes: deletionTimes.get(subject.id) ?? [],
        };
        return [subject.id, new Replay(threshold, durationMs, past)];
      }),
    );
    const fields = threshold.use ? [threshold.field, threshold.use] : [threshold.field];
    await this.samples.forEachSample(
      source,
      { span, components, fields, signal },
      (id, slot, [value = NaN, use = NaN]) => {
        replays.get(id)?.add(slot, value, use);
      },
    );
    return [...replays.values()].flatMap((replay) => replay.finish(span.end));
  }
}
