import { sumBy } from 'es-toolkit';
import type { Node } from '../model/node.js';
import { draw, drift, hash } from '../model/random.js';
import { DAY, GIB, HOUR, inPages, MIB, MINUTE, SECOND, timestamp } from '../model/units.js';
import type { NodeTotals } from '../model/usage.js';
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
import type { Host } from './pod-stats.js';
import type { FilesystemStats, InterfaceStats, NodeStats, PodStats } from './stats.js';
import { recentTimestamp } from './timing.js';

const KUBELET = { cores: 0.045, bytes: 110 * MIB, cacheBytes: 30 * MIB };
const OPERATING_SYSTEM = { cores: 0.06, bytes: 520 * MIB, cacheBytes: 600 * MIB };
/** This share is reserved for root, so it is neither used nor available. */
const RESERVED_SHARE_OF_DISK = 0.04;

const imageBytesOf = ({ seed }: Node): number => inPages(GIB * (6 + 20 * draw(seed, -1)));
const imageInodesOf = (node: Node): number => Math.floor(imageBytesOf(node) / 90_000);

function diskOf(node: Node, measuredAt: number): FilesystemStats {
  const { seed, diskBytes, diskInodes } = node;
  const leftoverGib = 14 * drift(seed, measuredAt, 3 * DAY) + 0.3 * drift(seed + 1, measuredAt, HOUR);
  const churn = drift(seed + 2, measuredAt, 45 * SECOND);
  const usedBytes = imageBytesOf(node) + inPages(GIB * (9 + leftoverGib) + 30 * MIB * churn);
  const inodesUsed = imageInodesOf(node) + Math.floor(90_000 + 3000 * leftoverGib + 400 * churn);
  return {
    time: recentTimestamp(measuredAt),
    availableBytes: inPages(diskBytes * (1 - RESERVED_SHARE_OF_DISK)) - usedBytes,
    capacityBytes: diskBytes,
    usedBytes,
    inodesFree: diskInodes - inodesUsed,
    inodes: diskInodes,
    inodesUsed,
  };
}

export function hostInterfaces(
  node: Node,
  { received, sent }: NodeTotals,
  measuredAt: number,
): [InterfaceStats, InterfaceStats] {
  const work = node.demand.work(node.seed, node.instanceAt(measuredAt).createdAt, measuredAt);
  const errors = Math.floor((work * SECOND * draw(node.seed, -2)) / DAY);
  return [
    // A tenth of the pods' traffic stays on the node, and the bridge sends what they receive.
    interfaceBlock('eth0', 0.9 * received + 9000 * work, 0.9 * sent + 14_000 * work, errors),
    interfaceBlock('cni0', sent, received),
  ];
}

/** Computes the node-level stats that also appear in the stats of the node's pods. */
export function hostOf(node: Node, totals: NodeTotals, measuredAt: number): Host {
  const network = networkBlock(recentTimestamp(measuredAt), ...hostInterfaces(node, totals, measuredAt));
  return { node, disk: diskOf(node, measuredAt), network };
}

function daemonConsumption(node: Node, daemon: typeof KUBELET, time: number): Consumption {
  const seed = hash(node.seed, daemon.bytes);
  const work = node.demand.work(seed, node.instanceAt(time).createdAt, time);
  const workingSetBytes = inPages(daemon.bytes * (0.95 + 0.05 * drift(seed, time, 40 * SECOND)));
  return {
    cores: (daemon.cores * node.demand.work(seed, time - 10 * SECOND, time)) / 10,
    coreSeconds: daemon.cores * work,
    rssBytes: inPages(workingSetBytes * 0.7),
    workingSetBytes,
    usageBytes: workingSetBytes + inPages(daemon.cacheBytes * (1 + 0.1 * drift(~seed, time, 20 * MINUTE))),
    pageFaults: 350 * work,
    majorPageFaults: 0.01 * work,
  };
}

function podsConsumption(pods: PodStats[], { coreSeconds, pageFaults }: NodeTotals): Consumption {
  const sum = (valueOf: (pod: PodStats) => number) => sumBy(pods, valueOf);
  return {
    cores: sum(({ cpu }) => cpu.usageNanoCores) / 1e9,
    coreSeconds,
    rssBytes: sum(({ memory }) => memory.rssBytes),
    workingSetBytes: sum(({ memory }) => memory.workingSetBytes),
    usageBytes: sum(({ memory }) => memory.usageBytes),
    pageFaults,
    majorPageFaults: pageFaults / 50_000,
  };
}

export function nodeStats(
  { node, disk, network }: Host,
  pods: PodStats[],
  totals: NodeTotals,
  measuredAt: number,
  now: number,
): NodeStats {
  const time = recentTimestamp(measuredAt);
  const { name: nodeName, createdAt } = node.instanceAt(now);
  const startTime = timestamp(createdAt);
  const swap = { time, swapAvailableBytes: 0, swapUsageBytes: 0 };
  const systemContainer = (name: string, use: Consumption, limitBytes?: number) => ({
    name,
    startTime,
    cpu: cpuBlock(time, use),
    memory: memoryBlock(time, use, limitBytes),
    io: { time, psi: NO_PRESSURE },
    swap,
  });

  const kubelet = daemonConsumption(node, KUBELET, measuredAt);
  const allPods = podsConsumption(pods, totals);
  const whole = [kubelet, allPods].reduce(
    addConsumption,
    daemonConsumption(node, OPERATING_SYSTEM, measuredAt),
  );
  const images = folderBlock(time, disk, imageBytesOf(node), imageInodesOf(node));
  const threads = 300 + 22 * pods.length + Math.floor(30 * drift(node.seed, now, MINUTE));
  return {
    nodeName,
    systemContainers: [
      systemContainer('kubelet', kubelet),
      systemContainer('pods', allPods, node.machine.allocatableBytes),
    ],
    startTime,
    cpu: cpuBlock(time, whole),
    memory: memoryBlock(time, whole, node.machine.memoryBytes),
    io: { time, psi: NO_PRESSURE },
    network,
    fs: disk,
    runtime: { imageFs: images, containerFs: images },
    rlimit: { time: recentTimestamp(now), maxpid: 4_194_304, curproc: threads },
    swap,
  };
}
