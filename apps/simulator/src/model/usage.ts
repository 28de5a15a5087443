// What containers, PVCs and whole nodes use at a moment.
import type { Container } from './container.js';
import { bytesOf, workOf, type Flow } from './counters.js';
import type { Node } from './node.js';
import type { Pod, Replica, Run } from './pod.js';
import { draw, drift, hash } from './random.js';
import { DAY, HOUR, inPages, MIB, PAGE, SECOND } from './units.js';
import type { World } from './world.js';

const LOG_ROTATION_BYTES = 10 * MIB;
/** Only a leak takes a container closer to its memory limit than this share. */
const FULLEST_WITHOUT_LEAK = 0.96;
/** Memory grows by this share of a rise in traffic. */
const MEMORY_PER_TRAFFIC = 0.08;

export interface MemoryUse {
  rssBytes: number;
  workingSetBytes: number;
  usageBytes: number;
}

export function memoryOf(pod: Pod, container: Container, run: Run, time: number): MemoryUse {
  const { baseBytes, swingBytes, activity, limitBytes = Infinity } = container;
  const seed = hash(pod.seed, container.position);
  const mappedBytes = inPages(baseBytes * (0.04 + 0.12 * draw(seed, -1)));
  let cacheBytes = baseBytes * 0.5 * draw(seed, -2) ** 2;
  let heapBytes = baseBytes * (0.8 + 0.1 * draw(seed, -3));
  let kernelBytes = 40 * PAGE;
  if (activity !== 'idle') {
    heapBytes += swingBytes * (drift(seed, time, 35 * SECOND) + 2 * drift(~seed, time, 2 * HOUR));
    kernelBytes += (swingBytes / 30) * drift(seed + 1, time, 50 * SECOND);
    cacheBytes += swingBytes * drift(seed + 2, time, HOUR / 2);
  }
  if (activity === 'busy') heapBytes += baseBytes * 0.12 * pod.workload.demand.dailyCycleAt(time);
  if (pod.workload.quirk === 'leaks' && container.position === 0) {
    const progress = (time - run.startedAt) / (run.endsAt - run.startedAt);
    heapBytes += (limitBytes - mappedBytes - kernelBytes - heapBytes) * progress;
  }
  const { script } = pod.replica;
  if (script && container.position === 0) {
    const room = limitBytes - mappedBytes - kernelBytes;
    const growth = script.levelOf('memory', time) + MEMORY_PER_TRAFFIC * script.levelOf('traffic', time);
    const wanted = heapBytes + baseBytes * growth + script.levelOf('bytes', time);
    heapBytes = Math.min(wanted, Math.max(heapBytes, FULLEST_WITHOUT_LEAK * room));
    if (room < Infinity) heapBytes += (room - heapBytes) * script.levelOf('leak', time);
    // A node that is short of memory reclaims the page cache first.
    cacheBytes *= Math.max(0.02, 1 - 10 * script.levelOf('memoryStall', time));
  }
  const rssBytes = inPages(heapBytes);
  const workingSetBytes = rssBytes + mappedBytes + inPages(kernelBytes);
  // The kernel reclaims cache before it lets a container pass its limit.
  return {
    rssBytes,
    workingSetBytes,
    usageBytes: Math.min(workingSetBytes + inPages(cacheBytes), limitBytes),
  };
}

export function logBytesOf({ logBytesPerSecond }: Container, work: number): number {
  return PAGE + inPages((logBytesPerSecond * work) % LOG_ROTATION_BYTES);
}

/** The used share of a PVC, from 0 to 1. One that fills up is cleaned out just before it is full. */
export function fullnessOfPvc(replica: Replica, time: number): number {
  const ordinary = ordinaryFullnessOfPvc(replica, time);
  return ordinary + (1 - ordinary) * (replica.script?.levelOf('fill', time) ?? 0);
}

function ordinaryFullnessOfPvc({ workload, seed }: Replica, time: number): number {
  const churn = 0.0005 * drift(seed, time, 90 * SECOND);
  if (workload.quirk !== 'fills') return 0.1 + 0.5 * draw(seed, -4) + 0.03 * drift(seed, time, DAY) + churn;
  const laps = time / (DAY * (5 + 7 * draw(seed, -4))) + draw(seed, -5);
  return 0.4 + 0.58 * (laps % 1) + churn;
}

/** The used share of the NFS export, from 0 to 1. Others write to it too, so it holds more than its PVCs could. */
export function fullnessOfNfsExport({ seed }: World, time: number): number {
  return 0.55 + 0.1 * drift(seed, time, 5 * DAY);
}

export interface NodeTotals {
  coreSeconds: number;
  pageFaults: number;
  received: number;
  sent: number;
}

/** How far a replica has added to its node's counters. */
export interface Contribution {
  work(container: Container): number;
  bytes(flow: Flow): number;
}

/** What all the pods of a replica have done between their node's boot and `now`. */
export function contributionOf(node: Node, replica: Replica, now: number): Contribution {
  const { createdAt } = node.instanceAt(now);
  const time = node.scaling ? Math.max(createdAt, Math.min(now, replica.podAt(now).evictedAt)) : now;
  const { revisions, runsFor, bytesPerSecond } = replica.workload;
  if (runsFor === Infinity) {
    return {
      work: (container) => workOf(replica, container, createdAt, time),
      bytes: (flow) => bytesOf(replica, flow, createdAt, time),
    };
  }
  // A Job's past runs cannot be summed in closed form, so they count at the mean rate.
  const pastRuns = revisions.indexAt(time);
  const seconds = (pastRuns * runsFor + Math.min(time - revisions.startOf(pastRuns), runsFor)) / SECOND;
  return { work: () => seconds, bytes: (flow) => seconds * bytesPerSecond[flow] };
}

/** The counters summed over every pod that ran on a node between its boot and `now`. */
export function totalsOfPods(node: Node, now: number): NodeTotals {
  const totals = { coreSeconds: 0, pageFaults: 0, received: 0, sent: 0 };
  for (const replica of node.replicas) {
    const contribution = contributionOf(node, replica, now);
    for (const container of replica.workload.containers) {
      const work = contribution.work(container);
      totals.coreSeconds += work * container.meanCores;
      totals.pageFaults += work * container.faultsPerSecond;
    }
    totals.received += contribution.bytes('received');
    totals.sent += contribution.bytes('sent');
  }
  return totals;
}
