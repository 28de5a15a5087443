import { componentKeys } from '#core/processing';
import type { Caches } from './caches.js';
import type { PodEntry } from './entries.js';
import { isDisrupted, type NodeStatuses } from './node-statuses.js';
import { ownerChain } from './owner-chain.js';

/** How long a DaemonSet's pod may take to start on a node that has joined or come back. */
const STARTING_MS = 300_000;
/** The scheduler may reject a pod this long before kubetide sees the cordon or taint on the node. */
const WATCH_LAG_MS = 60_000;

/** Counts the pods of one workload that help to explain why it lacks replicas. */
interface PodCounts {
  /** Pods that are unavailable because of a disruption. */
  disrupted: number;
  /** Pods that are unavailable for another reason. */
  failing: number;
  /** Pods that are still available, although their node is disrupted. */
  unaffected: number;
}

/** Decides whether expected node disruptions explain an unready pod or missing replicas, at one moment in time. */
export class Disruptions {
  private readonly disrupted = new Set<string | null>();
  private readonly starting = new Set<string | null>();
  private readonly down = new Set<string | null>();
  /** When the oldest of the disruptions began. */
  private readonly beganAt: number = Infinity;
  private countsByOwner: Map<string, PodCounts> | undefined;

  constructor(
    private readonly caches: Caches,
    statuses: NodeStatuses,
    private readonly now: number,
  ) {
    for (const name of caches.Node.watch.items.keys()) {
      const status = statuses.get(name);
      if (!status) continue;
      if (!status.ready) this.down.add(name);
      if (isDisrupted(status, now)) {
        this.disrupted.add(name);
        this.beganAt = Math.min(this.beganAt, status.disruption?.beganAt ?? -Infinity);
      } else if (status.ready && now - (status.changedAt ?? -Infinity) < STARTING_MS) {
        this.starting.add(name);
      }
    }
  }

  /** Whether an unready pod is on a disrupted node, or has been unschedulable only since a disruption began. */
  explainPod({ node, trouble }: PodEntry): boolean {
    if (node === null) {
      const since = trouble?.unschedulableSince ?? null;
      return since !== null && this.disrupted.size > 0 && since + WATCH_LAG_MS >= this.beganAt;
    }
    return this.disrupted.has(node) && (this.down.has(node) || !this.isCrashLooping(trouble));
  }

  /** Whether the disruptions account for every replica that a workload lacks. */
  explainShortage(kind: string, key: string, missing: number): boolean {
    const nodes = this.disrupted.size + this.starting.size;
    if (nodes === 0) return false;
    const {
      disrupted = 0,
      failing = 0,
      unaffected = 0,
    } = (this.countsByOwner ??= this.countPods()).get(key) ?? {};
    // A DaemonSet wants a pod on each disrupted or starting node, even if that pod does not exist.
    return failing === 0 && missing <= (kind === 'DaemonSet' ? nodes - unaffected : disrupted);
  }

  private isCrashLooping(trouble: PodEntry['trouble']): boolean {
    return trouble?.loops.some(({ endsAt }) => endsAt > this.now) ?? false;
  }

  /** Counts each pod under the key of every owner in its chain, because a StatefulSet may belong to an operator. */
  private countPods(): Map<string, PodCounts> {
    const countsByOwner = new Map<string, PodCounts>();
    for (const pod of this.caches.Pod.watch.items.values()) {
      const category = this.classify(pod);
      if (!category) continue;
      const { namespace } = pod;
      for (const { kind, name } of ownerChain(this.caches, namespace, pod.owner)) {
        const key = componentKeys.workload(namespace, kind, name);
        const counts = countsByOwner.get(key) ?? { disrupted: 0, failing: 0, unaffected: 0 };
        countsByOwner.set(key, counts);
        counts[category]++;
      }
    }
    return countsByOwner;
  }

  private classify(pod: PodEntry): keyof PodCounts | null {
    const { node, trouble, owner } = pod;
    const isStarting =
      owner?.kind === 'DaemonSet' && this.starting.has(node) && !this.isCrashLooping(trouble);
    if (pod.terminating || pod.finished) return this.disrupted.has(node) ? 'disrupted' : null;
    if (this.down.has(node) || (trouble?.unready ?? null) !== null)
      return isStarting || this.explainPod(pod) ? 'disrupted' : 'failing';
    // On a node that is starting, a ready pod may not count as available yet, because of minReadySeconds.
    return this.disrupted.has(node) ? 'unaffected' : null;
  }
}
