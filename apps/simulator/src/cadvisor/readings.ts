// The counters that only cAdvisor has. Each is measured at the same moment as the cgroup's part of the summary.
import { sumBy } from 'es-toolkit';
import type { CgroupReading, InterfaceReading } from '#platform/kubernetes';
import { hostInterfaces } from '../kubelet/node-stats.js';
import { containerMeasuredAt, networkMeasuredAt, nodeMeasuredAt, podMeasuredAt } from '../kubelet/timing.js';
import type { Activity } from '../model/applications.js';
import type { Container } from '../model/container.js';
import { bytesOf, throttledTimeOf } from '../model/counters.js';
import type { Node } from '../model/node.js';
import type { Pod, Run } from '../model/pod.js';
import { draw, hash } from '../model/random.js';
import { inPages, MIB, MINUTE, SECOND } from '../model/units.js';
import { contributionOf, memoryOf, totalsOfPods } from '../model/usage.js';

/** The kernel counts only the CFS periods of 100 ms in which a container ran. */
const PERIODS_PER_SECOND: Record<Activity, number> = { busy: 10, quiet: 3, idle: 0.1 };
/** cAdvisor goes on reporting a dead container for this long, with its last values. */
const LINGERS_FOR = MINUTE;
const SYSTEM = { readsPerSecond: 2e4, writesPerSecond: 1.5e5, cacheBytes: 760 * MIB };
const SANDBOX_POSITION = -1;

type Counters = Pick<
  CgroupReading,
  'periods' | 'throttledPeriods' | 'readBytes' | 'writeBytes' | 'reads' | 'writes'
>;

export const NO_COUNTERS: Counters = {
  periods: NaN,
  throttledPeriods: NaN,
  readBytes: 0,
  writeBytes: 0,
  reads: 0,
  writes: 0,
};

export interface PodReadings {
  pod: Pod;
  own: CgroupReading;
  sandbox: CgroupReading;
  /** Soon after a restart, a container has two. */
  containers: { container: Container; isDead: boolean; reading: CgroupReading }[];
}

export interface NodeReadings {
  root: CgroupReading;
  pods: PodReadings[];
}

const idBytes = Buffer.alloc(32);

/** The runtime's ID for one run of a container: 64 hexadecimal digits. */
function containerId({ seed }: Pod, position: number, restarts: number): string {
  const base = hash(hash(seed, position), restarts);
  for (let word = 0; word < 8; word++) idBytes.writeInt32BE(hash(base, word), 4 * word);
  return idBytes.toString('hex');
}

/** The mean size of a disk operation is from 4 to 128 KiB, and depends on `seed`. */
function diskCounters(
  seed: number,
  read: number,
  written: number,
): Omit<Counters, 'periods' | 'throttledPeriods'> {
  const operationBytes = 4096 * 32 ** draw(seed, -10);
  return {
    readBytes: inPages(read),
    writeBytes: inPages(written),
    reads: Math.floor(read / operationBytes),
    writes: Math.floor(written / operationBytes),
  };
}

/** One interface in five drops a few packets. */
function interfaceReading(name: string, seed: number, received: number, sent: number): InterfaceReading {
  const packetBytes = 200 + 1000 * draw(seed, -11);
  const droppedShare = draw(seed, -12) < 0.2 ? 2e-5 : 0;
  return {
    name,
    receivePackets: Math.ceil(received / packetBytes),
    transmitPackets: Math.ceil(sent / packetBytes),
    receiveDrops: Math.floor((received / packetBytes) * droppedShare),
    transmitDrops: 0,
  };
}

/** Only a container with a CPU limit has periods, and only a main container uses the disk. */
function countersOf({ replica, workload }: Pod, container: Container, from: number, to: number): Counters {
  const counters = { ...NO_COUNTERS };
  if (container.limitMillicores !== undefined) {
    const perSecond = PERIODS_PER_SECOND[container.activity];
    counters.periods = Math.floor((perSecond * (to - from)) / SECOND);
    counters.throttledPeriods = Math.floor(perSecond * throttledTimeOf(replica, container, from, to));
  }
  if (container.position > 0) return counters;
  const [read, written] = [bytesOf(replica, 'reads', from, to), bytesOf(replica, 'writes', from, to)];
  return Object.assign(counters, diskCounters(workload.seed, read, written));
}

function cgroupReading(
  identity: Pick<CgroupReading, 'pod' | 'child' | 'container'>,
  [startTime, time]: [number, number],
  counters: Counters,
  cacheBytes: number,
  interfaces: InterfaceReading[] = [],
): CgroupReading {
  const { pod, child, container } = identity;
  const { periods, throttledPeriods, readBytes, writeBytes, reads, writes } = counters;
  return {
    pod,
    child,
    container,
    time: Math.floor(time),
    startTime,
    periods,
    throttledPeriods,
    throttledSeconds: throttledPeriods / 16,
    readBytes,
    writeBytes,
    reads,
    writes,
    cacheBytes,
    interfaces,
  };
}

function runReading(pod: Pod, container: Container, run: Run, time: number): CgroupReading {
  const { usageBytes, rssBytes } = memoryOf(pod, container, run, time);
  return cgroupReading(
    { pod: pod.uid, child: containerId(pod, container.position, run.restarts), container: container.name },
    [run.startedAt, time],
    countersOf(pod, container, run.startedAt, time),
    usageBytes - rssBytes,
  );
}

function containerReadings(pod: Pod, container: Container, now: number): PodReadings['containers'] {
  const run = pod.runAt(container, now);
  const readings = [];
  const pending = pod.pendingDeath(container, now);
  const death = pending ?? (run.restarts > 0 ? pod.deathBefore(run.restarts) : undefined);
  if (death && now < death.start + LINGERS_FOR) {
    const deadRun = pod.runAt(container, death.start - 1);
    const time = containerMeasuredAt(pod, container, deadRun, death.start - 1);
    readings.push({ container, isDead: true, reading: runReading(pod, container, deadRun, time) });
  }
  if (!pending) {
    const time = containerMeasuredAt(pod, container, run, now);
    readings.push({ container, isDead: false, reading: runReading(pod, container, run, time) });
  }
  return readings;
}

/** A pod's cgroup keeps what its dead containers did. It has periods only if all of its containers have a limit. */
function podCounters(pod: Pod, time: number): Counters {
  const [main = NO_COUNTERS, ...sidecars] = pod.workload.containers.map((container) =>
    countersOf(pod, container, pod.startedAt, time),
  );
  const hasLimit = sidecars.every(({ periods }) => periods >= 0) && main.periods >= 0;
  // Its quota is the sum of theirs, so it is throttled less often than they are.
  return Object.assign(main, {
    periods: hasLimit ? main.periods : NaN,
    throttledPeriods: hasLimit ? Math.floor(main.throttledPeriods / 2) : NaN,
  });
}

function podReadings(pod: Pod, hostNetwork: InterfaceReading[], now: number): PodReadings {
  const { uid, replica, workload, startedAt } = pod;
  const containers = workload.containers.flatMap((container) => containerReadings(pod, container, now));
  const cacheBytes = sumBy(containers, ({ isDead, reading }) => (isDead ? 0 : reading.cacheBytes));
  const [time, networkTime] = [podMeasuredAt(pod, now), networkMeasuredAt(pod, now)];
  const traffic = (flow: 'received' | 'sent') => 1 + bytesOf(replica, flow, startedAt, networkTime);
  return {
    pod,
    own: cgroupReading(
      { pod: uid, child: '', container: '' },
      [startedAt, time],
      podCounters(pod, time),
      cacheBytes,
    ),
    sandbox: cgroupReading(
      { pod: uid, child: containerId(pod, SANDBOX_POSITION, 0), container: '' },
      [startedAt, networkTime],
      NO_COUNTERS,
      0,
      workload.hostNetwork
        ? hostNetwork
        : [interfaceReading('eth0', workload.seed, traffic('received'), traffic('sent'))],
    ),
    containers,
  };
}

export function readingsOf(node: Node, now: number): NodeReadings {
  const { createdAt } = node.instanceAt(now);
  const time = nodeMeasuredAt(node, now);
  const interfaces = hostInterfaces(node, totalsOfPods(node, time), time).map(({ name, rxBytes, txBytes }) =>
    interfaceReading(name, node.seed, 1 + rxBytes, 1 + txBytes),
  );
  const pods = node.runningPods(now).map((pod) => podReadings(pod, interfaces, now));

  const work = node.demand.work(hash(node.seed, -13), createdAt, time);
  const disk = diskCounters(node.seed, SYSTEM.readsPerSecond * work, SYSTEM.writesPerSecond * work);
  for (const replica of node.replicas) {
    const contribution = contributionOf(node, replica, time);
    const own = diskCounters(
      replica.workload.seed,
      contribution.bytes('reads'),
      contribution.bytes('writes'),
    );
    disk.readBytes += own.readBytes;
    disk.writeBytes += own.writeBytes;
    disk.reads += own.reads;
    disk.writes += own.writes;
  }
  const cacheBytes = SYSTEM.cacheBytes + sumBy(pods, ({ own }) => own.cacheBytes);
  const identity = { pod: '', child: '', container: '' };
  return {
    root: cgroupReading(identity, [createdAt, time], { ...NO_COUNTERS, ...disk }, cacheBytes, interfaces),
    pods,
  };
}

/** Returns the readings as kubetide's parser would. */
export const flatten = ({ root, pods }: NodeReadings): CgroupReading[] => [
  root,
  ...pods.flatMap(({ own, sandbox, containers }) => [
    own,
    sandbox,
    ...containers.map(({ reading }) => reading),
  ]),
];
