import { Injectable } from '@nestjs/common';
import { sumBy, uniq } from 'es-toolkit';
import type { Cluster } from '#core/clusters';
import type { ContainerTemplate } from '#core/inventory';
import { cpu, Level, memory, type Resource } from '#core/processing';
import { hasOnlyConditions } from '#core/query';
import {
  Calendar,
  PercentileReader,
  Statistic,
  TotalReader,
  type ContainerGroup,
  type ResourceHistory,
  type Span,
  type ComponentLocation,
  type ComponentMatch,
} from '#core/storage';
import { TimeSlice } from '#platform/common';
import { HOUR_MS, Settings } from '#platform/config';
import { eachResource, type ContainerResources } from '#platform/kubernetes';
import { areMixed, type PodContainerUsage } from './replica-check.js';
import type { ContainerEvidence, PodEvidence } from './evidence.js';
import { PodFinder, type FoundPods } from './pod-finder.js';
import { PolicyReader } from '../policies/policy-reader.js';
import { SettingsReader } from './settings-reader.js';
import { ThrottlingReader } from './throttling-reader.js';

const WORKING_SET = memory.seriesField('workingSetBytes');
const MANY_CONTAINERS = 5000;

function highest(values: readonly (number | null | undefined)[]): number | null {
  return values.reduce<number | null>(
    (most, value) => (typeof value === 'number' && value > (most ?? -1) ? value : most),
    null,
  );
}

/**
 * Returns the resources of a container made from this template. An unset request defaults to the limit, and a limit of
 * 0 means no limit.
 */
const settingsOf = (inTemplate: ContainerTemplate | null): ContainerResources => ({
  requests: eachResource((amount) => inTemplate?.requests[amount] ?? inTemplate?.limits[amount] ?? null),
  limits: eachResource((amount) => inTemplate?.limits[amount] || null),
});

const templateOf = ({ template }: FoundPods, { name }: ContainerGroup): ContainerTemplate | null =>
  template?.find((container) => container.name === name) ?? null;

/** Gathers the data that recommendations are based on. Nearly all of it comes from rollups. */
@Injectable()
export class EvidenceReader {
  constructor(
    private readonly finder: PodFinder,
    private readonly policies: PolicyReader,
    private readonly calendar: Calendar,
    private readonly percentiles: PercentileReader,
    private readonly totals: TotalReader,
    private readonly current: SettingsReader,
    private readonly throttling: ThrottlingReader,
    private readonly settings: Settings,
  ) {}

  /** Returns one entry for each role that a matching workload still has. */
  async read(cluster: Cluster, asked: Span, match: ComponentMatch): Promise<PodEvidence[]> {
    const clusterId = cluster.id;
    const [found, storedForms, policies] = await Promise.all([
      this.finder.find(cluster, asked, match),
      this.calendar.storedForms(clusterId, asked),
      this.policies.read(clusterId, match.namespace),
    ]);
    // A workload's metrics are kept longer than its containers' metrics, and must not count as container history.
    const keptFrom = storedForms.days.find(({ hasSamples }) => hasSamples)?.start ?? 0;
    const span = { start: Math.max(asked.start, keptFrom), end: asked.end };
    const source = (resource: Resource): ResourceHistory => ({ clusterId, resource, storedForms });
    const containers: ComponentLocation[] = [];
    for (const { groups } of found)
      for (const { members } of groups) for (const member of members) containers.push(member);
    const areAll =
      cluster.visibleNamespaces === null && hasOnlyConditions({ ...match, level: Level.WORKLOAD });
    // Each read begins by indexing its containers, which would hold up other requests if all did so at once.
    const inTurn = <Result>(read: () => Promise<Result>) =>
      containers.length < MANY_CONTAINERS ? read() : new TimeSlice().yield().then(read);
    const workloads = uniq(found.map(({ workload }) => workload));
    const [cpuUse, [peaks], [workloadTotals], settings, fullDayBefore] = await Promise.all([
      inTurn(() =>
        this.percentiles.read(source(cpu), span, containers, this.settings.cpuPercentile / 100, areAll),
      ),
      inTurn(() => this.totals.read(source(memory), span, containers, [WORKING_SET], Statistic.MAX, areAll)),
      this.totals.read(source(memory), span, workloads, [WORKING_SET], Statistic.MAX),
      inTurn(() => this.current.read(clusterId, found)),
      this.fullDayBefore(clusterId, span),
    ]);
    const newestSettings = ({ members }: ContainerGroup) => settings.get(members[0]?.id ?? 0);
    const currentSettings = (pods: FoundPods, group: ContainerGroup) =>
      newestSettings(group) ?? settingsOf(templateOf(pods, group));
    // Only a Guaranteed pod has its CPU limit lowered. A finished pod has no requests or limits in its samples, so it
    // may be Guaranteed too.
    const mayBeGuaranteed = (group: ContainerGroup): boolean => {
      const { requests, limits } = newestSettings(group) ?? {};
      return requests?.cpuCores === limits?.cpuCores;
    };
    const limited = found.flatMap((pods) =>
      pods.groups.flatMap((group) => {
        const limitCores = currentSettings(pods, group).limits.cpuCores;
        return limitCores === null ? [] : { members: group.members, limitCores, batch: pods.batch };
      }),
    );
    const throttling = await this.throttling.read(
      source(cpu),
      span,
      limited,
      ({ id }) => cpuUse.get(id)?.throttledPeriods ?? 0,
    );

    const evidence: PodEvidence[] = [];
    const timeSlice = new TimeSlice();
    for (const pods of found) {
      let mixed = false;
      const ofContainers = pods.groups.map((group): ContainerEvidence => {
        const { name, living, firstSeenAt, lastSeenAt } = group;
        const members = group.members.map(({ id }, index): PodContainerUsage => {
          const statistics = peaks?.of(id);
          return {
            running: index < living,
            seconds: statistics?.seconds ?? 0,
            cpuCores: cpuUse.get(id)?.percentile ?? null,
            peakBytes: statistics?.get(Statistic.MAX) ?? null,
            settings: settings.get(id),
          };
        });
        mixed ||= areMixed(pods, group.runs, members);
        const podSeconds = sumBy(members, ({ seconds }) => seconds);
        const from = Math.max(span.start, firstSeenAt);
        const lifeSeconds = ((living === 0 && lastSeenAt !== null ? lastSeenAt : span.end) - from) / 1000;
        return {
          container: name,
          pods: members.length,
          nodes: group.nodes,
          replicas: living === 0 || pods.batch ? (podSeconds * 1000) / Math.max(1, span.end - from) : living,
          // Pods overlap, and a container may be younger than its workload.
          historySeconds: Math.floor(
            Math.max(
              0,
              Math.min(podSeconds, workloadTotals?.of(pods.workload.id)?.seconds ?? 0, lifeSeconds),
            ),
          ),
          lifeSeconds,
          everyHourSeen: from < fullDayBefore,
          cpuCores: highest(members.map(({ cpuCores }) => cpuCores)),
          peakCores: mayBeGuaranteed(group)
            ? highest(group.members.map(({ id }) => cpuUse.get(id)?.peak))
            : null,
          peakBytes: highest(members.map(({ peakBytes }) => peakBytes)),
          current: currentSettings(pods, group),
          kills: group.kills,
          throttling: throttling.get(group.members[0]?.id) ?? [],
          inTemplate: templateOf(pods, group),
          scaledByHpa: policies.scaledByHpa(group),
          setByVpa: policies.setByVpa(group),
        };
      });
      const { workload, role, controllerKind, batch, template, quotaScope } = pods;
      evidence.push({
        workload,
        role,
        controllerKind,
        batch,
        template,
        quotaScope,
        mixed,
        policies: policies.of(workload.namespace ?? ''),
        containers: ofContainers,
      });
      if (timeSlice.isUsedUp()) await timeSlice.yield();
    }
    return evidence;
  }

  /**
   * Returns the time before which a container must have started for rounds to have covered all 24 hours of the day. If
   * kubetide is off at night, it misses any nightly peak.
   */
  private async fullDayBefore(clusterId: number, span: Span): Promise<number> {
    const covered = await this.calendar.coveredSeconds(clusterId, span, HOUR_MS);
    const seen = new Set<number>();
    for (const [hour, seconds] of [...covered].sort(([a], [b]) => b - a)) {
      if (seconds > 0 && seen.add(hour % 24).size === 24) return span.start + (hour + 1) * HOUR_MS;
    }
    return -Infinity;
  }
}
