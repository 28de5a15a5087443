import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import type { Cluster } from '#clusters';
import { DAY_MS, HOUR_MS, Settings } from '#config';
import { cpu, Level, memory, network, storage, type Labels, type Resource } from '#processing';
import {
  Calendar,
  Catalogue,
  endOf,
  floorTo,
  groupBy,
  isLasting,
  Pace,
  Statistic,
  TotalReader,
  type Location,
  type Span,
  type StoredComponent,
  type Survey,
} from '#storage';
import { WorkloadSpec } from '../specs/entities.js';
import { FIGURES, remainderOf, UNKNOWN, withAllocation, type Figure, type Figures } from './figures.js';

const [HOUR_SECONDS, GIB] = [3600, 2 ** 30];

/** The series that each figure is the total of, and how many of its unit-seconds make one of the figure's. */
const OF_PODS: [Resource, per: number, Partial<Record<Figure, string>>][] = [
  [
    cpu,
    HOUR_SECONDS,
    {
      usedCoreHours: 'usageCores',
      requestedCoreHours: 'requestCores',
      allocatedCoreHours: 'allocatableCores',
    },
  ],
  [
    memory,
    HOUR_SECONDS * GIB,
    {
      usedGibHours: 'workingSetBytes',
      requestedGibHours: 'requestBytes',
      allocatedGibHours: 'allocatableBytes',
    },
  ],
  [network, 1, { sentBytes: 'transmitBytesPerSecond' }],
];
const OF_CLAIMS: typeof OF_PODS = [[storage, HOUR_SECONDS * GIB, { claimGibHours: 'capacityBytes' }]];

/** The least part of a cluster that a report tells apart: a workload, a claim, or the rest of a namespace. */
export interface Share {
  namespace: string;
  workload: StoredComponent | null;
  /** Where to look for a label, in order. */
  labels: (Labels | null | undefined)[];
  figures: Figures;
}

export interface Division {
  shares: Share[];
  /** The nodes' own, with allocatable as allocated. */
  whole: Figures;
  coverage: number;
}

/** Divides a cluster among its shares. It reads only what outlasts the samples, so a report does not change with age. */
@Injectable()
export class ShareReader {
  constructor(
    private readonly dataSource: DataSource,
    private readonly catalogue: Catalogue,
    private readonly calendar: Calendar,
    private readonly totals: TotalReader,
    private readonly settings: Settings,
  ) {}

  /** Returns the reader of any period, of whole hours, within `during`. */
  async open(visible: Cluster, during: Span, now: number): Promise<(period: Span) => Promise<Division>> {
    const clusterId = visible.id;
    // The survey comes first, so that all in the rounds that it has are in the catalogue.
    const survey = await this.calendar.survey(clusterId, during);
    const find = (level: Level) =>
      this.catalogue.inNameOrder({ cluster: visible, level, during }, Number.MAX_SAFE_INTEGER);
    const [[cluster], namespaces, workloads, claims, specs, covered] = await Promise.all([
      find(Level.CLUSTER),
      find(Level.NAMESPACE),
      find(Level.WORKLOAD).then((found) => found.filter(({ shard }) => isLasting(shard))),
      find(Level.CLAIM),
      this.dataSource.manager.find(WorkloadSpec, {
        select: { key: true, podLabels: true },
        where: { clusterId },
      }),
      this.calendar.coveredSeconds(clusterId, during, HOUR_MS),
    ]);
    const podLabels = new Map(specs.map((spec) => [spec.key, spec.podLabels]));
    const [workloadsIn, claimsIn] = [workloads, claims].map((members) =>
      groupBy(members, ({ namespace }) => namespace),
    );

    const { newestRound } = survey;
    const dueUntil = Math.max(
      floorTo(now, this.settings.intervalMs),
      newestRound?.finished ? endOf(newestRound) : 0,
    );

    return async (period) => {
      // With nothing to read, nothing below would give way, and a year of such days would hold the thread.
      const days = survey.days.filter(({ start }) => start < period.end && start + DAY_MS > period.start);
      if (days.length === 0) return { shares: [], whole: UNKNOWN, coverage: 0 };
      const span = { start: period.start, end: Math.min(period.end, settledUntil(survey)) };
      const [ofPods, ofClaims] = await Promise.all([
        this.read(
          clusterId,
          survey,
          span,
          [...(cluster ? [cluster] : []), ...namespaces, ...workloads],
          OF_PODS,
        ),
        this.read(clusterId, survey, span, claims, OF_CLAIMS),
      ]);
      const sharesOf = ({ id, name: namespace, labels }: StoredComponent): Share[] => {
        const owned = (workloadsIn?.get(namespace) ?? []).map((workload) => ({
          namespace,
          workload,
          labels: [workload.labels, podLabels.get(workload.key), labels],
          figures: withAllocation(ofPods(workload.id)),
        }));
        const rest = withAllocation(
          remainderOf(
            ofPods(id),
            owned.map(({ figures }) => figures),
          ),
        );
        const stored = (claimsIn?.get(namespace) ?? []).map((claim) => ({
          namespace,
          workload: null,
          labels: [claim.labels, labels],
          figures: ofClaims(claim.id),
        }));
        return [
          ...owned,
          ...(FIGURES.some((figure) => rest[figure])
            ? [{ namespace, workload: null, labels: [labels], figures: rest }]
            : []),
          ...stored,
        ].filter(({ figures }) => FIGURES.some((figure) => figures[figure] !== null));
      };
      const shares: Share[] = [];
      const pace = new Pace();
      for (const namespace of namespaces) {
        for (const share of sharesOf(namespace)) shares.push(share);
        if (pace.isDue()) await pace.giveWay();
      }

      let seconds = 0;
      for (const { start } of days) {
        for (
          let hour = Math.max(start, period.start);
          hour < Math.min(start + DAY_MS, period.end);
          hour += HOUR_MS
        )
          seconds += covered.get((hour - during.start) / HOUR_MS) ?? 0;
      }
      const elapsedMs = Math.min(period.end, dueUntil) - period.start;
      return {
        shares,
        whole: cluster ? ofPods(cluster.id) : UNKNOWN,
        coverage: seconds > 0 ? Math.min(1, (1000 * seconds) / Math.max(1, elapsedMs)) : 0,
      };
    };
  }

  private async read(
    clusterId: number,
    survey: Survey,
    span: Span,
    components: readonly Location[],
    sources: typeof OF_PODS,
  ): Promise<(id: number) => Figures> {
    const readers = await Promise.all(
      sources.map(async ([resource, per, names]) => {
        const fields = Object.values(names).map((name) => resource.seriesField(name));
        const tallies = await this.totals.read(
          { clusterId, resource, survey },
          span,
          components,
          fields,
          Statistic.TOTAL,
        );
        return (Object.keys(names) as Figure[]).map((figure, index) => ({
          figure,
          per,
          tallies: tallies[index],
        }));
      }),
    ).then((found) => found.flat());
    return (id) => {
      const figures = { ...UNKNOWN };
      for (const { figure, per, tallies } of readers) {
        const total = tallies?.of(id)?.get(Statistic.TOTAL) ?? null;
        figures[figure] = total === null ? null : total / per;
      }
      return figures;
    };
  }
}

/** A round that finishes during the report must be in all of its reads or in none. */
function settledUntil({ newestRound, hoursWithFrames }: Survey): number {
  if (!newestRound || hoursWithFrames.every(({ sealed }) => sealed)) return Infinity;
  return newestRound.finished ? endOf(newestRound) : newestRound.start;
}
