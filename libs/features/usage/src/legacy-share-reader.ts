import { Injectable } from '@nestjs/common';
import type { Cluster } from '#core/clusters';
import { Level } from '#core/processing';
import {
  Calendar,
  Catalog,
  hasLongRetention,
  type HourVisitor,
  type Span,
  type ComponentEntity,
} from '#core/storage';
import { groupBy, TimeSlice } from '#platform/common';
import { HOUR_MS } from '#platform/config';
import type { LabelSources } from '#platform/kubernetes';
import { UsageReader, GIB_HOUR, HOUR_SECONDS, type ReadScope } from './usage-reader.js';
import { USAGE_METRICS, remainderOf } from './usage-metrics.js';
import type { Share, ShareOwner, ShareSource } from './share.js';

/** `component` is a workload, a PVC, or the namespace itself for what remains of its total. */
function ownerOf(
  { id, level, name, namespace, workloadKind }: ComponentEntity,
  labels: LabelSources,
): ShareOwner {
  const workload = level === Level.WORKLOAD ? name : null;
  return { id, namespace, workloadKind, workload, labels, nodeClass: null, virtual: false };
}

/** Tracks, for each hour, what each namespace used and requested beyond the sum of its workloads. */
class Remainders {
  private readonly byNamespace = new Map<number, Map<number, [used: number, requested: number]>>();

  /** `namespaceOf` maps the id of each workload, and of each namespace itself, to the namespace's id. */
  constructor(private readonly namespaceOf: ReadonlyMap<number, number>) {}

  readonly visit: HourVisitor = (id, hour, used, requested) => {
    const namespace = this.namespaceOf.get(id);
    if (namespace === undefined) return;
    const hours = this.byNamespace.get(namespace) ?? new Map<number, [number, number]>();
    const [usedSoFar = 0, requestedSoFar = 0] = hours.get(hour) ?? [];
    const sign = id === namespace ? 1 : -1;
    this.byNamespace.set(
      namespace,
      hours.set(hour, [usedSoFar + sign * used, requestedSoFar + sign * requested]),
    );
  };

  allocated(namespace: number, { start, end }: Span): number {
    const hours = this.byNamespace.get(namespace);
    let sum = 0;
    for (let hour = start; hour < end; hour += HOUR_MS) sum += Math.max(...(hours?.get(hour) ?? [0]));
    return sum;
  }
}

/**
 * Derives usage shares for hours collected by version 0.1.0, which stored only totals for workloads, namespaces and
 * PVCs.
 */
@Injectable()
export class LegacyShareReader {
  constructor(
    private readonly catalog: Catalog,
    private readonly calendar: Calendar,
    private readonly usage: UsageReader,
  ) {}

  /** Returns a source of the shares of any span within `during`. */
  async open(cluster: Cluster, during: Span, now: number): Promise<ShareSource> {
    const find = (level: Level) =>
      this.catalog.inNameOrder({ cluster, level, during }, Number.MAX_SAFE_INTEGER);
    const [namespaces, workloads, pvcs] = await Promise.all([
      find(Level.NAMESPACE),
      find(Level.WORKLOAD).then((found) => found.filter(({ shard }) => hasLongRetention(shard))),
      find(Level.CLAIM),
    ]);
    const frozen = await this.catalog.frozenLabels(
      cluster.id,
      [...namespaces, ...workloads, ...pvcs].map(({ id }) => id),
    );
    // The sizes of PVCs are known only from rounds after the upgrade.
    const span = { start: during.start, end: now + 1 };
    const storedForms = await this.calendar.storedForms(cluster.id, span);
    const sizeOf = await this.usage.pvcSizes({ clusterId: cluster.id, storedForms }, span, pvcs);
    const labelsOf = ({ id, labels }: ComponentEntity) => frozen.get(id) ?? labels;
    const [workloadsIn, pvcsIn] = [workloads, pvcs].map((members) =>
      groupBy(members, ({ namespace }) => namespace),
    );

    const namespaceOf = new Map(
      namespaces.flatMap((parent) =>
        [parent, ...(workloadsIn?.get(parent.name) ?? [])].map(({ id }) => [id, parent.id]),
      ),
    );

    const read = async (scope: ReadScope) => {
      const [cores, bytes] = [new Remainders(namespaceOf), new Remainders(namespaceOf)];
      const [ofPods, ofPvcs] = await Promise.all([
        this.usage.ofPods(scope, [...namespaces, ...workloads], {
          cpu: cores.visit,
          memory: bytes.visit,
        }),
        this.usage.ofFilesystems(scope, pvcs, sizeOf),
      ]);
      return async (part: number) => {
        const inPart = scope.parts[part] as Span;
        const shares: Share[] = [];
        const timeSlice = new TimeSlice();
        for (const parent of namespaces) {
          const namespace = labelsOf(parent);
          const owned = (workloadsIn?.get(parent.name) ?? []).map((workload) => ({
            owner: ownerOf(workload, { workload: labelsOf(workload), namespace }),
            values: ofPods(part, workload.id),
          }));
          for (const share of owned) shares.push(share);
          // Bare pods and ownerless Jobs are known only as what remains of their namespace's total.
          const rest = remainderOf(
            ofPods(part, parent.id),
            owned.map(({ values }) => values),
          );
          const values = {
            ...rest,
            allocatedCoreHours:
              rest.usedCoreHours || rest.requestedCoreHours
                ? cores.allocated(parent.id, inPart) / HOUR_SECONDS
                : null,
            allocatedGibHours:
              rest.usedGibHours || rest.requestedGibHours
                ? bytes.allocated(parent.id, inPart) / GIB_HOUR
                : null,
          };
          if (USAGE_METRICS.some((metric) => values[metric]))
            shares.push({ owner: ownerOf(parent, { namespace }), values });
          for (const pvc of pvcsIn?.get(parent.name) ?? [])
            shares.push({
              owner: ownerOf(pvc, { own: labelsOf(pvc), namespace }),
              values: ofPvcs(part, pvc.id),
            });
          if (timeSlice.isUsedUp()) await timeSlice.yield();
        }
        return shares;
      };
    };
    return { size: namespaces.length + workloads.length + pvcs.length, read };
  }
}
