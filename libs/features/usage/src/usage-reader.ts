import { Injectable } from '@nestjs/common';
import { cpu, gpu, memory, network, storage, type Resource } from '#core/processing';
import {
  PartReader,
  Statistic,
  TotalReader,
  type HourVisitor,
  type ComponentLocation,
  type Span,
  type StoredForms,
} from '#core/storage';
import { GIB } from '#platform/common';
import { UNKNOWN, type UsageValues } from './usage-metrics.js';

export const HOUR_SECONDS = 3600;
export const GIB_HOUR = HOUR_SECONDS * GIB;

const CPU_OF_NODES = ['usageCores', 'requestCores', 'allocatableCores'];

export interface ClusterHistory {
  clusterId: number;
  storedForms: StoredForms;
}

/** A cluster, and the consecutive parts of a span. Each part begins on a whole hour. */
export interface ReadScope extends ClusterHistory {
  parts: readonly Span[];
}

/** Looks up a component's usage by the index of a part, and by its id. */
export type UsageIn = (part: number, id: number) => UsageValues;

const per = (total: number | null | undefined, unit: number): number | null =>
  typeof total === 'number' ? total / unit : null;

/**
 * Converts the stored totals of components into the values of a report. It reads only data that is kept after samples
 * expire.
 */
@Injectable()
export class UsageReader {
  constructor(
    private readonly parts: PartReader,
    private readonly totals: TotalReader,
  ) {}

  /** Reads CPU, memory, GPUs and network usage for components that are totals of pods. */
  async ofPods(
    scope: ReadScope,
    components: readonly ComponentLocation[],
    visit?: Record<'cpu' | 'memory', HourVisitor>,
  ): Promise<UsageIn> {
    const { parts, ...history } = scope;
    const [cores, bytes, [sent], [gpus]] = await Promise.all([
      this.parts.allocations({ ...history, resource: cpu }, { parts, components }, visit?.cpu),
      this.parts.allocations({ ...history, resource: memory }, { parts, components }, visit?.memory),
      this.sums(scope, components, network, ['transmitBytesPerSecond']),
      this.sums(scope, components, gpu, ['requestGpus']),
    ]);
    return (part, id) => ({
      usedCoreHours: per(cores.used.total(part, id), HOUR_SECONDS),
      requestedCoreHours: per(cores.requested.total(part, id), HOUR_SECONDS),
      allocatedCoreHours: per(cores.allocated.total(part, id), HOUR_SECONDS),
      usedGibHours: per(bytes.used.total(part, id), GIB_HOUR),
      requestedGibHours: per(bytes.requested.total(part, id), GIB_HOUR),
      allocatedGibHours: per(bytes.allocated.total(part, id), GIB_HOUR),
      claimGibHours: null,
      sentBytes: per(sent?.total(part, id), 1),
      gpuHours: per(gpus?.total(part, id), HOUR_SECONDS),
    });
  }

  /** Reads GiB-hours for the usage shares of PVCs. */
  async ofPvcs(scope: ReadScope, shares: readonly ComponentLocation[]): Promise<UsageIn> {
    const [sizes] = await this.sums(scope, shares, storage, ['claimBytes']);
    return (part, id) => ({ ...UNKNOWN, claimGibHours: per(sizes?.total(part, id), GIB_HOUR) });
  }

  /**
   * Reads GiB-hours for PVCs from the capacity of their filesystems, capped at the size in bytes that `sizeOf` returns.
   */
  async ofFilesystems(
    scope: ReadScope,
    pvcs: readonly ComponentLocation[],
    sizeOf: (id: number) => number | null,
  ): Promise<UsageIn> {
    const [capacities] = await this.sums(scope, pvcs, storage, ['capacityBytes']);
    return (part, id) => {
      const [seconds = 0, sum] = [capacities?.seconds(part, id), capacities?.total(part, id)];
      const byteSeconds = sum && Math.min(sum, (sizeOf(id) ?? Infinity) * seconds);
      return { ...UNKNOWN, claimGibHours: per(byteSeconds, GIB_HOUR) };
    };
  }

  /** Reads the smallest size in bytes that each PVC had. */
  async pvcSizes(
    history: ClusterHistory,
    span: Span,
    pvcs: readonly ComponentLocation[],
  ): Promise<(id: number) => number | null> {
    const fields = [storage.seriesField('claimBytes')];
    const [sizes] = await this.totals.read(
      { ...history, resource: storage },
      span,
      pvcs,
      fields,
      Statistic.MIN,
    );
    return (id) => sizes?.of(id)?.get(Statistic.MIN) ?? null;
  }

  /** Reads the totals of node classes or of a cluster. The allocated values and the GPU-hours hold what was allocatable. */
  async ofNodes(scope: ReadScope, totals: readonly ComponentLocation[]): Promise<UsageIn> {
    const [cores, bytes, [gpus]] = await Promise.all([
      this.sums(scope, totals, cpu, CPU_OF_NODES),
      this.sums(scope, totals, memory, ['workingSetBytes', 'requestBytes', 'allocatableBytes']),
      this.sums(scope, totals, gpu, ['allocatableGpus']),
    ]);
    return (part, id) => ({
      ...UNKNOWN,
      usedCoreHours: per(cores[0]?.total(part, id), HOUR_SECONDS),
      requestedCoreHours: per(cores[1]?.total(part, id), HOUR_SECONDS),
      allocatedCoreHours: per(cores[2]?.total(part, id), HOUR_SECONDS),
      usedGibHours: per(bytes[0]?.total(part, id), GIB_HOUR),
      requestedGibHours: per(bytes[1]?.total(part, id), GIB_HOUR),
      allocatedGibHours: per(bytes[2]?.total(part, id), GIB_HOUR),
      gpuHours: per(gpus?.total(part, id), HOUR_SECONDS),
    });
  }

  /** Returns how many seconds each component had any CPU value for. */
  async secondsMeasured(
    history: ClusterHistory,
    span: Span,
    components: readonly ComponentLocation[],
  ): Promise<number[]> {
    const byField = await this.sums({ ...history, parts: [span] }, components, cpu, CPU_OF_NODES);
    return components.map(({ id }) => Math.max(...byField.map((sums) => sums.seconds(0, id))));
  }

  private sums(
    { parts, ...history }: ReadScope,
    components: readonly ComponentLocation[],
    resource: Resource,
    names: readonly string[],
  ) {
    const fields = names.map((name) => resource.seriesField(name));
    return this.parts.sums({ ...history, resource }, { parts, components }, fields);
  }
}
