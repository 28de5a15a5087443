import { Injectable } from '@nestjs/common';
import { cpu, gpu, memory, network, storage, type Resource } from '#core/processing';
import {
  AllocationReader,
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

/** The cluster and time span to read. The span begins on a whole hour. */
export interface ReadScope {
  clusterId: number;
  storedForms: StoredForms;
  span: Span;
}

/** Looks up a component's usage by its id. */
export type UsageById = (id: number) => UsageValues;

const per = (total: number | null, unit: number): number | null => (total === null ? null : total / unit);

/**
 * Converts the stored totals of components into the values of a report. It reads only data that is kept after samples
 * expire.
 */
@Injectable()
export class UsageReader {
  constructor(
    private readonly allocations: AllocationReader,
    private readonly totals: TotalReader,
  ) {}

  /** Reads CPU, memory, GPUs and network usage for components that are totals of pods. */
  async ofPods(
    scope: ReadScope,
    components: readonly ComponentLocation[],
    visit?: Record<'cpu' | 'memory', HourVisitor>,
  ): Promise<UsageById> {
    const { clusterId, storedForms, span } = scope;
    const [cpuOf, memoryOf, sentBy, gpusOf] = await Promise.all([
      this.allocations.read({ clusterId, resource: cpu, storedForms }, span, components, visit?.cpu),
      this.allocations.read({ clusterId, resource: memory, storedForms }, span, components, visit?.memory),
      this.sums(scope, components, network, ['transmitBytesPerSecond']),
      this.sums(scope, components, gpu, ['requestGpus']),
    ]);
    return (id) => {
      const [cores, bytes] = [cpuOf(id), memoryOf(id)];
      return {
        usedCoreHours: per(cores.used, HOUR_SECONDS),
        requestedCoreHours: per(cores.requested, HOUR_SECONDS),
        allocatedCoreHours: per(cores.allocated, HOUR_SECONDS),
        usedGibHours: per(bytes.used, GIB_HOUR),
        requestedGibHours: per(bytes.requested, GIB_HOUR),
        allocatedGibHours: per(bytes.allocated, GIB_HOUR),
        claimGibHours: null,
        sentBytes: sentBy(id, 0),
        gpuHours: per(gpusOf(id, 0), HOUR_SECONDS),
      };
    };
  }

  /** Reads GiB-hours for the usage shares of PVCs. */
  async ofPvcs(scope: ReadScope, shares: readonly ComponentLocation[]): Promise<UsageById> {
    const sumOf = await this.sums(scope, shares, storage, ['claimBytes']);
    return (id) => ({ ...UNKNOWN, claimGibHours: per(sumOf(id, 0), GIB_HOUR) });
  }

  /**
   * Reads GiB-hours for PVCs from the capacity of their filesystems, capped at the size in bytes that `sizeOf` returns.
   */
  async ofFilesystems(
    scope: ReadScope,
    pvcs: readonly ComponentLocation[],
    sizeOf: (id: number) => number | null,
  ): Promise<UsageById> {
    const [capacities] = await this.readTotals(scope, pvcs, storage, ['capacityBytes']);
    return (id) => {
      const { seconds = 0, sum = 0 } = capacities?.of(id) ?? {};
      const byteSeconds = seconds > 0 ? Math.min(sum, (sizeOf(id) ?? Infinity) * seconds) : null;
      return { ...UNKNOWN, claimGibHours: per(byteSeconds, GIB_HOUR) };
    };
  }

  /** Reads the smallest size in bytes that each PVC had. */
  async pvcSizes(
    scope: ReadScope,
    pvcs: readonly ComponentLocation[],
  ): Promise<(id: number) => number | null> {
    const [sizes] = await this.readTotals(scope, pvcs, storage, ['claimBytes'], Statistic.MIN);
    return (id) => sizes?.of(id)?.get(Statistic.MIN) ?? null;
  }

  /** Reads the totals of node classes or of a cluster. The allocated values and the GPU-hours hold what was allocatable. */
  async ofNodes(scope: ReadScope, totals: readonly ComponentLocation[]): Promise<UsageById> {
    const [cores, bytes, gpus] = await Promise.all([
      this.sums(scope, totals, cpu, ['usageCores', 'requestCores', 'allocatableCores']),
      this.sums(scope, totals, memory, ['workingSetBytes', 'requestBytes', 'allocatableBytes']),
      this.sums(scope, totals, gpu, ['allocatableGpus']),
    ]);
    return (id) => ({
      ...UNKNOWN,
      usedCoreHours: per(cores(id, 0), HOUR_SECONDS),
      requestedCoreHours: per(cores(id, 1), HOUR_SECONDS),
      allocatedCoreHours: per(cores(id, 2), HOUR_SECONDS),
      usedGibHours: per(bytes(id, 0), GIB_HOUR),
      requestedGibHours: per(bytes(id, 1), GIB_HOUR),
      allocatedGibHours: per(bytes(id, 2), GIB_HOUR),
      gpuHours: per(gpus(id, 0), HOUR_SECONDS),
    });
  }

  /** Returns how many seconds each component had any CPU value for. */
  async secondsMeasured(scope: ReadScope, components: readonly ComponentLocation[]): Promise<number[]> {
    const totals = await this.readTotals(scope, components, cpu, [
      'usageCores',
      'requestCores',
      'allocatableCores',
    ]);
    return components.map(({ id }) => Math.max(...totals.map((total) => total.of(id)?.seconds ?? 0)));
  }

  /** Returns a lookup of value multiplied by seconds, by component id and by the index of the series in `names`. */
  private async sums(
    scope: ReadScope,
    components: readonly ComponentLocation[],
    resource: Resource,
    names: string[],
  ) {
    const totals = await this.readTotals(scope, components, resource, names);
    return (id: number, series: number): number | null =>
      totals[series]?.of(id)?.get(Statistic.TOTAL) ?? null;
  }

  private readTotals(
    { clusterId, storedForms, span }: ReadScope,
    components: readonly ComponentLocation[],
    resource: Resource,
    names: string[],
    statistic = Statistic.TOTAL,
  ) {
    const fields = names.map((name) => resource.seriesField(name));
    return this.totals.read({ clusterId, resource, storedForms }, span, components, fields, statistic);
  }
}
