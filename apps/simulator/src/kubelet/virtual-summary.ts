import type { Node } from '../model/node.js';
import type { Pod } from '../model/pod.js';
import { timestamp } from '../model/units.js';
import { addConsumption, cpuBlock, memoryBlock, type Consumption } from './blocks.js';
import { consumptionOf } from './container-stats.js';
import { lastMeasured, recentTimestamp } from './timing.js';

function computeStats(measuredAt: number, use: Consumption) {
  const time = recentTimestamp(measuredAt);
  const { usageNanoCores, usageCoreNanoSeconds } = cpuBlock(time, use);
  const { usageBytes, workingSetBytes, rssBytes } = memoryBlock(time, use, undefined);
  return {
    cpu: { time, usageNanoCores, usageCoreNanoSeconds },
    memory: { time, usageBytes, workingSetBytes, rssBytes },
  };
}

function virtualPodStats(pod: Pod, now: number) {
  const { name, uid, workload, startedAt, startTime } = pod;
  const measuredAt = Math.max(lastMeasured(pod.seed, now), startedAt);
  const containers = workload.containers.map((container) => ({
    name: container.name,
    use: consumptionOf(pod, container, pod.runAt(container, now), startedAt, measuredAt),
  }));
  return {
    podRef: { name, namespace: workload.namespace, uid },
    startTime,
    containers: containers.map(({ name, use }) => ({ name, startTime, ...computeStats(measuredAt, use) })),
    ...computeStats(measuredAt, containers.map(({ use }) => ({ ...use })).reduce(addConsumption)),
  };
}

/** A virtual kubelet reports the CPU and memory of its pods, and no usage of its own. */
export function virtualSummaryOf(node: Node, now: number) {
  const { name, createdAt } = node.instanceAt(now);
  return {
    node: { nodeName: name, startTime: timestamp(createdAt) },
    pods: node.runningPods(now).map((pod) => virtualPodStats(pod, now)),
  };
}

export type VirtualSummary = ReturnType<typeof virtualSummaryOf>;
