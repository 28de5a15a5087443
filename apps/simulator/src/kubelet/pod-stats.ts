import { bytesOf } from '../model/counters.js';
import type { Node } from '../model/node.js';
import type { Pod } from '../model/pod.js';
import { draw } from '../model/random.js';
import { PAGE } from '../model/units.js';
import {
  addConsumption,
  cpuBlock,
  folderBlock,
  interfaceBlock,
  memoryBlock,
  networkBlock,
  NO_PRESSURE,
  type Consumption,
} from './blocks.js';
import { consumptionOf, containerStats } from './container-stats.js';
import type { FilesystemStats, NetworkStats, PodStats } from './stats.js';
import { networkMeasuredAt, podMeasuredAt, recentTimestamp } from './timing.js';
import { volumeStats } from './volume-stats.js';

/** The node's stats that its pods' stats repeat. */
export interface Host {
  node: Node;
  disk: FilesystemStats;
  network: NetworkStats;
}

/** The usage of the pause container, which counts toward the pod but toward none of its containers. */
function sandboxOf({ seed }: Pod): Consumption {
  const size = draw(seed, -1);
  const workingSetBytes = (52 + Math.floor(size * 60)) * PAGE;
  return {
    cores: 0,
    coreSeconds: 0.02 + 0.02 * size,
    rssBytes: 11 * PAGE,
    workingSetBytes,
    usageBytes: workingSetBytes + 2 * PAGE,
    pageFaults: 700 + 300 * size,
    majorPageFaults: 0,
  };
}

function ownNetwork(pod: Pod, now: number): NetworkStats {
  const { replica, startedAt } = pod;
  const measuredAt = networkMeasuredAt(pod, now);
  const received = 446 + bytesOf(replica, 'received', startedAt, measuredAt);
  const sent = 1102 + bytesOf(replica, 'sent', startedAt, measuredAt);
  return networkBlock(recentTimestamp(measuredAt), interfaceBlock('eth0', received, sent));
}

export function podStats(pod: Pod, { node, disk, network }: Host, now: number): PodStats {
  const { workload } = pod;
  const measuredAt = podMeasuredAt(pod, now);
  const time = recentTimestamp(measuredAt);

  const use = sandboxOf(pod);
  let limits = 0;
  for (const container of workload.containers) {
    addConsumption(use, consumptionOf(pod, container, pod.runAt(container, now), pod.startedAt, measuredAt));
    limits += container.limitBytes ?? Infinity;
  }
  const limitBytes = limits < Infinity ? limits : undefined;

  const containers = workload.containers
    .filter((container) => !pod.pendingDeath(container, now))
    .map((container) => containerStats(pod, container, disk, now));
  // The one file that belongs to the pod itself is its /etc/hosts.
  let [usedBytes, inodesUsed] = [PAGE, 1];
  for (const { rootfs, logs } of containers) {
    usedBytes += rootfs.usedBytes + logs.usedBytes;
    inodesUsed += rootfs.inodesUsed + logs.inodesUsed;
  }

  return {
    podRef: { name: pod.name, namespace: workload.namespace, uid: pod.uid },
    startTime: pod.startTime,
    containers,
    cpu: cpuBlock(time, use),
    memory: memoryBlock(time, use, limitBytes),
    io: { time, psi: NO_PRESSURE },
    network: workload.hostNetwork ? network : ownNetwork(pod, now),
    volume: volumeStats(pod, node, limitBytes, now),
    'ephemeral-storage': folderBlock(recentTimestamp(now), disk, usedBytes, inodesUsed),
    process_stats: { process_count: containers.length },
    swap: { time, swapAvailableBytes: undefined, swapUsageBytes: 0 },
  };
}
