import { memoize } from 'es-toolkit';
import { poolOf, type NodeClass } from '#core/processing';
import { GIB_PER_CORE, TimeSlice } from '#platform/common';
import { inheritedLabel } from '#platform/kubernetes';
import type { Charges } from './charges.js';
import type { ReportLayout } from './report-layout.js';
import type { ShareOwner } from './share.js';
import { UsageGrouping } from './usage-args.js';
import { addRowValues, emptyRowValues, type RowValues } from './usage-metrics.js';
import { UsageRowKind, type UsageRow } from './usage-report.js';

const KINDS = Object.values(UsageRowKind);

type RowIdentity = Omit<UsageRow, keyof RowValues>;
const EMPTY_IDENTITY = {
  cluster: null,
  pool: null,
  namespace: null,
  workloadKind: null,
  workload: null,
  labelValue: null,
};

/** Adds up the charges of every cluster in one period into the rows of a report. */
export class RowBuilder {
  private readonly groups = new Map<string, { identity: RowIdentity; values: RowValues }>();

  constructor(
    private readonly layout: ReportLayout,
    private readonly poolLabels: readonly string[],
  ) {}

  get size(): number {
    return this.groups.size;
  }

  async add(clusterName: string, { shares, system, idle }: Charges): Promise<void> {
    const { by, filter } = this.layout;
    const cluster = by.has(UsageGrouping.CLUSTER) ? clusterName : null;
    const poolOfClass = memoize((nodeClass: NodeClass | null) =>
      nodeClass && by.has(UsageGrouping.POOL) ? poolOf(nodeClass.labels, this.poolLabels) : null,
    );
    await new TimeSlice().forEach(shares.values(), ({ owner, values }) => {
      if (!filter || filter(owner))
        this.addTo(this.identityOf(owner, cluster, poolOfClass(owner.nodeClass)), values);
    });
    // SYSTEM and IDLE belong to no namespace and have no labels, so no filter matches them.
    if (filter) return;
    for (const [kind, byClass] of [
      [UsageRowKind.SYSTEM, system],
      [UsageRowKind.IDLE, idle],
    ] as const) {
      for (const [nodeClass, values] of byClass)
        this.addTo({ ...EMPTY_IDENTITY, cluster, pool: poolOfClass(nodeClass), kind }, values);
    }
  }

  finish(): { rows: UsageRow[]; total: UsageRow } {
    const rows = [...this.groups.values()].map(({ identity, values }) => ({ ...identity, ...values }));
    const size = ({ cost, allocatedCoreHours, allocatedGibHours }: UsageRow): number =>
      cost ?? (allocatedCoreHours ?? 0) + (allocatedGibHours ?? 0) / GIB_PER_CORE;
    rows.sort((a, b) => KINDS.indexOf(a.kind) - KINDS.indexOf(b.kind) || size(b) - size(a));
    const total = { ...EMPTY_IDENTITY, kind: UsageRowKind.TOTAL, ...emptyRowValues() };
    for (const row of rows) addRowValues(total, row);
    // Without a filter, every shared cost is both given and taken, and their sum would show only rounding errors.
    if (!this.layout.filter && total.sharedCost !== null) total.sharedCost = 0;
    return { rows, total };
  }

  private identityOf(owner: ShareOwner, cluster: string | null, pool: string | null): RowIdentity {
    const { namespace, workloadKind, workload } = owner;
    const { by, label } = this.layout;
    const byWorkload = by.has(UsageGrouping.WORKLOAD);
    const labelValue = label === null ? null : inheritedLabel(owner.labels, label);
    const placed =
      (label === null || labelValue !== null) &&
      (!byWorkload || workload !== null) &&
      (!by.has(UsageGrouping.POOL) || pool !== null);
    return {
      cluster,
      pool,
      namespace: byWorkload || by.has(UsageGrouping.NAMESPACE) ? namespace : null,
      workloadKind: byWorkload ? workloadKind : null,
      workload: byWorkload ? workload : null,
      labelValue,
      kind: placed ? UsageRowKind.GROUP : UsageRowKind.UNLABELLED,
    };
  }

  private addTo(identity: RowIdentity, values: RowValues): void {
    // No stored name has a NUL.
    const key = Object.values(identity).join('\0');
    let group = this.groups.get(key);
    if (!group) this.groups.set(key, (group = { identity, values: emptyRowValues() }));
    addRowValues(group.values, values);
  }
}
