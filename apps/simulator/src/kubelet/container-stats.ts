import type { Container } from '../model/container.js';
import { workOf } from '../model/counters.js';
import type { Pod, Run } from '../model/pod.js';
import { draw, drift, hash } from '../model/random.js';
import { inPages, MIB, MINUTE, PAGE, SECOND } from '../model/units.js';
import { logBytesOf, memoryOf } from '../model/usage.js';
import { cpuBlock, folderBlock, memoryBlock, NO_PRESSURE, type Consumption } from './blocks.js';
import type { ContainerStats, FilesystemStats } from './stats.js';
import { containerMeasuredAt, recentTimestamp } from './timing.js';

/** usageNanoCores is the mean over about this many seconds. */
const GAUGE_SECONDS = 12;
const MAJOR_SHARE_OF_FAULTS = 2e-5;
const NO_MEMORY = { rssBytes: 0, workingSetBytes: 0, usageBytes: 0 };

/** A container's usage as measured at `time`, with counters that started at `since`. */
export function consumptionOf(
  pod: Pod,
  container: Container,
  run: Run,
  since: number,
  time: number,
): Consumption {
  const { meanCores, faultsPerSecond, baseBytes, position } = container;
  const work = workOf(pod.replica, container, since, time);
  const recentWork = workOf(pod.replica, container, time - GAUGE_SECONDS * SECOND, time);
  const startUp = 0.5 + draw(pod.seed, position);
  const { rssBytes, workingSetBytes, usageBytes } = pod.pendingDeath(container, time)
    ? NO_MEMORY
    : memoryOf(pod, container, run, time);
  return {
    cores: (meanCores * recentWork) / GAUGE_SECONDS,
    coreSeconds: 0.06 * startUp + meanCores * work,
    rssBytes,
    workingSetBytes,
    usageBytes,
    pageFaults: (baseBytes / PAGE) * startUp + faultsPerSecond * work,
    majorPageFaults: 90 * startUp + faultsPerSecond * work * MAJOR_SHARE_OF_FAULTS,
  };
}

export function containerStats(
  pod: Pod,
  container: Container,
  disk: FilesystemStats,
  now: number,
): ContainerStats {
  const seed = hash(pod.seed, container.position);
  const run = pod.runAt(container, now);
  const measuredAt = containerMeasuredAt(pod, container, run, now);
  const time = recentTimestamp(measuredAt);
  const use = consumptionOf(pod, container, run, run.startedAt, measuredAt);
  const files = 7 + Math.floor(40 * draw(pod.workload.seed, container.position));
  const scratch = container.activity === 'busy' ? drift(seed, now, 7 * MINUTE) : 0;
  const logBytes = logBytesOf(container, workOf(pod.replica, container, run.startedAt, now));
  return {
    name: container.name,
    startTime: run.restarts === 0 ? pod.startTime : recentTimestamp(run.startedAt),
    cpu: cpuBlock(time, use),
    memory: memoryBlock(time, use, container.limitBytes),
    io: { time, psi: NO_PRESSURE },
    rootfs: folderBlock(
      disk.time,
      disk,
      files * PAGE + inPages(scratch * 24 * MIB),
      files + Math.floor(scratch * 30),
    ),
    logs: folderBlock(recentTimestamp(now), disk, logBytes, run.restarts === 0 ? 1 : 2),
    swap: { time, swapAvailableBytes: container.limitBytes === undefined ? undefined : 0, swapUsageBytes: 0 },
  };
}
