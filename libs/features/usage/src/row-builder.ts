import { sumBy } from 'es-toolkit';
import { badInput } from '#platform/api';
import { GIB_PER_CORE, TimeSlice } from '#platform/common';
import { isGeneratedLabel, labelKeyProblem } from '#platform/kubernetes';
import { remainderOf, sumOf, UNKNOWN, type UsageValues } from './usage-metrics.js';
import { shareFilterOf, type ShareFilter } from './share-filter.js';
import { labelOf, type ClusterUsage, type Share } from './share.js';
import { UsageGrouping, type Prices, type UsageArgs } from './usage-args.js';
import { UsageRowKind, type UsageRow } from './usage-report.js';

const GIB = 2 ** 30;
const KINDS = Object.values(UsageRowKind);

type RowIdentity = Omit<UsageRow, keyof UsageValues | 'cost'>;
const EMPTY_IDENTITY = {
  cluster: null,
  namespace: null,
  workloadKind: null,
  workload: null,
  labelValue: null,
};

/** The validated grouping, prices and filter of a report. */
export interface ReportLayout {
  by: ReadonlySet<UsageGrouping>;
  label: string | null;
  prices: Prices | null;
  filter: ShareFilter | null;
}

export function layoutOf(args: UsageArgs): ReportLayout {
  const { groupBy, label: text, prices = null } = args;
  const label = text?.trim() || null;
  const by = new Set(groupBy ?? [label === null ? UsageGrouping.NAMESPACE : UsageGrouping.LABEL]);
  if (by.has(UsageGrouping.LABEL) !== (label !== null)) {
    throw badInput(
      label === null ? 'Grouping by LABEL needs label, such as team.' : 'label needs LABEL in groupBy.',
    );
  }
  const problem = label === null ? null : labelKeyProblem(label);
  if (problem) throw badInput(`label must be the key of a label, such as team. ${problem}`);
  if (label !== null && isGeneratedLabel(label))
    throw badInput(
      `Usage is not recorded by ${label}, which a controller sets for each pod or run. Group by WORKLOAD instead.`,
    );
  for (const [name, price] of Object.entries(prices ?? {}) as [string, number | null][]) {
    if ((price ?? 0) < 0 || (price ?? 0) > 1e12)
      throw badInput(`prices.${name} must be from 0 to a trillion.`);
  }
  return { by, label, prices, filter: shareFilterOf(args) };
}

/** Adds up the usage of every cluster in one period into the rows of a report. */
export class RowBuilder {
  private readonly groups = new Map<string, { identity: RowIdentity; values: UsageValues }>();

  constructor(private readonly layout: ReportLayout) {}

  get size(): number {
    return this.groups.size;
  }

  async add(clusterName: string, { shares, whole }: ClusterUsage): Promise<void> {
    const { by, filter } = this.layout;
    const place = { ...EMPTY_IDENTITY, cluster: by.has(UsageGrouping.CLUSTER) ? clusterName : null };
    const timeSlice = new TimeSlice();
    for (const share of shares) {
      if (!filter || filter(share)) this.addTo({ ...place, ...this.identityOf(share) }, share.values);
      if (timeSlice.isUsedUp()) await timeSlice.yield();
    }
    // SYSTEM and IDLE belong to no namespace and have no labels, so no filter matches them.
    if (filter || (whole.usedCoreHours === null && whole.usedGibHours === null)) return;

    const valuesOf = (some: readonly Share[]): UsageValues[] => some.map(({ values }) => values);
    const beyondPods = remainderOf(whole, valuesOf(shares));
    this.addTo(
      { ...place, kind: UsageRowKind.SYSTEM },
      { ...beyondPods, allocatedCoreHours: null, allocatedGibHours: null },
    );
    const { allocatedCoreHours, allocatedGibHours } = remainderOf(
      whole,
      valuesOf(shares.filter(({ virtual }) => !virtual)),
    );
    this.addTo({ ...place, kind: UsageRowKind.IDLE }, { ...UNKNOWN, allocatedCoreHours, allocatedGibHours });
  }

  finish(): { rows: UsageRow[]; total: UsageRow } {
    const rows = [...this.groups.values()].map(({ identity, values }) => this.toRow(identity, values));
    const size = ({ cost, allocatedCoreHours, allocatedGibHours }: UsageRow): number =>
      cost ?? (allocatedCoreHours ?? 0) + (allocatedGibHours ?? 0) / GIB_PER_CORE;
    rows.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || size(b) - size(a));
    return { rows, total: this.toRow({ ...EMPTY_IDENTITY, kind: UsageRowKind.TOTAL }, sumOf(rows)) };
  }

  private identityOf(share: Share): Omit<RowIdentity, 'cluster'> {
    const { namespace, workloadKind, workload } = share;
    const { by, label } = this.layout;
    const byWorkload = by.has(UsageGrouping.WORKLOAD);
    const labelValue = label === null ? null : labelOf(share, label);
    const placed = (label === null || labelValue !== null) && (!byWorkload || workload !== null);
    return {
      namespace: byWorkload || by.has(UsageGrouping.NAMESPACE) ? namespace : null,
      workloadKind: byWorkload ? workloadKind : null,
      workload: byWorkload ? workload : null,
      labelValue,
      kind: placed ? UsageRowKind.GROUP : UsageRowKind.UNLABELLED,
    };
  }

  private addTo(identity: RowIdentity, values: UsageValues): void {
    const key = JSON.stringify(identity);
    const known = this.groups.get(key)?.values;
    this.groups.set(key, { identity, values: known ? sumOf([known, values]) : values });
  }

  private toRow(identity: RowIdentity, values: UsageValues): UsageRow {
    const { prices } = this.layout;
    const { allocatedCoreHours, allocatedGibHours, claimGibHours, sentBytes } = values;
    const charges = [
      [allocatedCoreHours, prices?.coreHour],
      [allocatedGibHours, prices?.gibHour],
      [claimGibHours, prices?.claimGibHour],
      [sentBytes && sentBytes / GIB, prices?.sentGib],
    ];
    const isPriced = prices !== null && charges.some(([amount]) => amount !== null);
    return {
      ...identity,
      ...values,
      cost: isPriced ? sumBy(charges, ([amount, price]) => (amount ?? 0) * (price ?? 0)) : null,
    };
  }
}
