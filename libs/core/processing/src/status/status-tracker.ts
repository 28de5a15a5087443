import { groupBy, TimeSlice } from '#platform/common';
import type { ClusterProcessor } from '../cluster-processor.js';
import { nodeComponent, podKey } from '../components.js';
import { PodComponents } from '../pod-components.js';
import type { ComponentInfo } from '../sample.js';
import { RestartCounter, type Restarts, type StoredRestartCounts } from './restart-counter.js';
import type { ListedPod, StatusFacts } from './status-facts.js';
import { addToTotal, emptyTotal, STATUS, statusRow, StatusTotals, type StatusRow } from './status-totals.js';

function rowWithRestarts(
  component: ComponentInfo,
  text: string | null,
  { count, added }: Restarts,
): StatusRow {
  const row = statusRow(component, text);
  row.values[STATUS.restartCount] = count;
  row.values[STATUS.restarts] = added;
  return row;
}

/** Turns a cluster's objects into the status of each round. It needs no kubelet, so it covers unread nodes too. */
export class StatusTracker {
  /** The time of the stored counts that it started from, or -Infinity if there were none. */
  readonly restoredFrom: number;
  private readonly restarts: RestartCounter;

  constructor(
    /** Supplies the components of the pods that the kubelets report, so that they are not built twice. */
    private readonly processor: Pick<ClusterProcessor, 'podsOn'>,
    stored: StoredRestartCounts | null,
  ) {
    this.restoredFrom = stored?.collectedAt ?? -Infinity;
    this.restarts = new RestartCounter(stored);
  }

  /**
   * Yields the rows of each node, then of the pods without a node, then of the totals. Each restart is yielded only
   * once, so create a new tracker if the rows cannot be stored.
   */
  async *rows<Pod extends ListedPod>(
    cluster: ComponentInfo,
    facts: StatusFacts<Pod>,
  ): AsyncGenerator<StatusRow[]> {
    const totals = new StatusTotals(cluster, facts);
    const deleted = new Set(facts.deletedPods);
    const byNode = groupBy([...facts.pods, ...deleted], ({ node }) => node);
    const timeSlice = new TimeSlice();

    for (const name of new Set([...facts.nodes.keys(), ...byNode.keys()])) {
      const labels = name === null ? undefined : facts.nodes.get(name)?.labels;
      const node = name !== null && labels ? emptyTotal(nodeComponent(name, labels)) : null;
      const reported = name === null ? undefined : this.processor.podsOn(name);
      const rows = node ? [node] : [];
      for (const pod of byNode.get(name) ?? []) {
        const row = this.addPod(rows, pod, reported?.get(pod.uid), deleted.has(pod), facts);
        if (row) totals.addPod(row);
        if (row && node) addToTotal(node, row.values);
        if (name === null && timeSlice.isUsedUp()) await timeSlice.yield();
      }
      // The pods of a deleted node are about to be deleted too. Until then, they count only in totals.
      if (node || name === null) yield rows;
      if (timeSlice.isUsedUp()) await timeSlice.yield();
    }
    await timeSlice.forEach(facts.controllers(), (controller) => totals.addController(controller));
    this.restarts.endRound();
    yield totals.finish();
  }

  /**
   * Appends the rows of a pod and its containers, and returns the pod's. A pod that has ended has none, unless it has
   * restarts to record, or is finished and still reported by its kubelet.
   */
  private addPod<Pod extends ListedPod>(
    rows: StatusRow[],
    pod: Pod,
    reported: PodComponents | undefined,
    isDeleted: boolean,
    facts: StatusFacts<Pod>,
  ): StatusRow | null {
    const key = reported?.pod.key ?? podKey(pod.node ?? '', pod.uid);
    const restarts = this.restarts.ofPod(key, pod, isDeleted);
    const isListed = !isDeleted && (!pod.finished || reported !== undefined);
    if (!restarts || !(isListed || restarts.added > 0)) return null;

    const { status, ready, pending, containers } = pod.status;
    const components = reported ?? new PodComponents(facts.componentOf(pod));
    const row = rowWithRestarts(components.pod, isDeleted ? null : status, restarts);
    row.values[STATUS.readyPods] = Number(ready && !isDeleted);
    row.values[STATUS.pendingPods] = Number(pending && !isDeleted);
    rows.push(row);
    for (const container of containers) {
      const component = components.container(container.name);
      const own = this.restarts.ofContainer(component.key, container.restartCount, restarts);
      if (own.added > 0 || !(isDeleted || pod.finished))
        rows.push(rowWithRestarts(component, isDeleted ? null : container.status, own));
    }
    return row;
  }
}
