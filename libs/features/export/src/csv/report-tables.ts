import { Injectable } from '@nestjs/common';
import { Recommender, type Recommendation } from '#features/recommendations';
import { UsageReporter, type UsageRow } from '#features/usage';
import type { Scope } from '#platform/api';
import { isoTime } from '#platform/common';
import { Clock } from '#platform/config';
import { ClusterChooser } from '../cluster-chooser.js';
import type { RecommendationsParameters, UsageParameters } from '../parameters.js';
import { LabelColumns } from './label-columns.js';
import { cellsOf, type Cell, type Columns, type CsvTable } from './table.js';

const USAGE_FIELDS = [
  'kind',
  'cluster',
  'namespace',
  'workloadKind',
  'workload',
  'labelValue',
  'usedCoreHours',
  'requestedCoreHours',
  'allocatedCoreHours',
  'usedGibHours',
  'requestedGibHours',
  'allocatedGibHours',
  'claimGibHours',
  'sentBytes',
  'cost',
  'pool',
  'gpuHours',
  'sharedCost',
  'unpricedCoreHours',
  'unpricedGpuHours',
] satisfies (keyof UsageRow)[];

const needed = (freed: number | null): number | null => (freed === null ? null : Math.max(0, -freed));

const RECOMMENDATION_COLUMNS: Columns<Recommendation> = {
  cluster: ({ workload }) => workload.cluster.name,
  namespace: ({ workload }) => workload.namespace,
  workloadKind: ({ workload }) => workload.workloadKind,
  workload: ({ workload }) => workload.name,
  container: (item) => item.container,
  replicas: (item) => item.replicas,
  currentRequestCpuCores: (item) => item.currentRequests.cpuCores,
  currentLimitCpuCores: (item) => item.currentLimits.cpuCores,
  cpuPercentileCores: (item) => item.cpuPercentileCores,
  requestCpuCores: (item) => item.requests?.cpuCores,
  freedCpuCores: (item) => item.freedCpuCores,
  currentRequestMemoryBytes: (item) => item.currentRequests.memoryBytes,
  currentLimitMemoryBytes: (item) => item.currentLimits.memoryBytes,
  peakMemoryBytes: (item) => item.peakMemoryBytes,
  requestMemoryBytes: (item) => item.requests?.memoryBytes,
  limitMemoryBytes: (item) => item.limits?.memoryBytes,
  freedMemoryBytes: (item) => item.freedMemoryBytes,
  risks: (item) => item.risks.join(' '),
  historySeconds: (item) => item.historySeconds,
  pods: (item) => item.pods,
  reason: (item) => item.reason,
  role: (item) => item.role,
  limitCpuCores: (item) => item.limits?.cpuCores,
  neededCpuCores: (item) => needed(item.freedCpuCores),
  neededMemoryBytes: (item) => needed(item.freedMemoryBytes),
  managedBy: (item) => item.managedBy,
  throttledFraction: (item) => item.throttledFraction,
  throttledLimitCores: (item) => item.throttledLimitCores,
  monthlySavings: (item) => item.monthlySavings,
};

function* rowsOf<Item>(items: readonly Item[], toRow: (item: Item) => Cell[]): Generator<Cell[]> {
  for (const item of items) yield toRow(item);
}

/** Returns undefined if none of the input's fields was given, like an omitted GraphQL input. */
const ifAny = <Input extends object>(input: Input): Input | undefined =>
  Object.values(input).some((value) => value !== undefined) ? input : undefined;

/** Builds the CSV tables for recommendations and for the usage and cost report. */
@Injectable()
export class ReportTables {
  constructor(
    private readonly recommender: Recommender,
    private readonly reporter: UsageReporter,
    private readonly clusters: ClusterChooser,
    private readonly labels: LabelColumns,
    private readonly clock: Clock,
  ) {}

  /** The table has no total row, so that summing a column gives the total. */
  async usage(parameters: UsageParameters, scope: Scope, signal: AbortSignal): Promise<CsvTable> {
    const { last, start, end, coreHour, gibHour, gpuHour, claimGibHour, sentGib } = parameters;
    const args = {
      ...parameters,
      range: ifAny({ last, start, end }),
      prices: ifAny({ coreHour, gibHour, gpuHour, claimGibHour, sentGib }),
    };
    const { periods } = await this.reporter.report(
      await this.clusters.choose(parameters, scope),
      args,
      scope,
      signal,
    );
    return {
      header: ['period', 'start', 'end', 'coverage', ...USAGE_FIELDS],
      batches: periods.map((period) => {
        const when = [period.name, isoTime(period.start), isoTime(period.end), period.coverage];
        return rowsOf(period.rows, (row) => [...when, ...USAGE_FIELDS.map((field) => row[field])]);
      }),
    };
  }

  async recommendations(
    parameters: RecommendationsParameters,
    scope: Scope,
    signal: AbortSignal,
  ): Promise<CsvTable> {
    const items = await this.recommender.recommend(
      await this.clusters.choose(parameters, scope),
      { filter: parameters, history: parameters.history ?? null, atRisk: parameters.atRisk },
      { now: this.clock.now(), request: {}, signal },
    );
    const labelCellsOf = await this.labels.read(items.map(({ workload }) => workload));
    return {
      header: [...Object.keys(RECOMMENDATION_COLUMNS), ...this.labels.header],
      batches: [
        rowsOf(items, (item) => [...cellsOf(RECOMMENDATION_COLUMNS, item), ...labelCellsOf(item.workload)]),
      ],
    };
  }
}
