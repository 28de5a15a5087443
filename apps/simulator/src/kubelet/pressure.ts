import type { Node } from '../model/node.js';
import { drift } from '../model/random.js';
import type { Script } from '../model/script.js';
import { MINUTE } from '../model/units.js';
import { NO_PRESSURE, STALLED_SHARE } from './blocks.js';
import type { GroupStats, Pressure, Summary } from './stats.js';

/** In a cluster with faults, tasks ordinarily wait for the disk for up to this share of their wait for CPU. */
const IO_SHARE_OF_STALLS = 0.3;
/** In a cluster with faults, a group that uses every core of its node waits for this share of the time. */
const STALLED_WHEN_FULL = 0.12;

function pressureOf({ full, some }: Pressure, share: number): Pressure {
  const stall = (total: number, stalled: number) => {
    const percent = Math.min(100, Math.round(stalled * 10_000) / 100);
    return { total, avg10: percent, avg60: percent, avg300: percent };
  };
  return { full: stall(full.total, share * STALLED_SHARE.fullOfSome), some: stall(some.total, share) };
}

/** Fills in the averages of pressure. A kernel without PSI makes its kubelet report only zeros. */
export function addPressure(node: Node, summary: Summary, now: number): void {
  const { hasPressure, world, machine } = node;
  const ioShare = IO_SHARE_OF_STALLS * drift(node.seed + 3, now, 3 * MINUTE) ** 2;
  function fill({ cpu, memory, io }: GroupStats, script: Script | undefined): void {
    const cores = cpu.usageNanoCores / 1e9;
    if (!hasPressure) cpu.psi = NO_PRESSURE;
    else if (!world.faultWindow) cpu.psi = pressureOf(cpu.psi, cores * STALLED_SHARE.some);
    else {
      // Faults fill whole nodes, so here pressure must depend on how full the node is.
      const ordinary =
        Math.min(1, cores) * STALLED_SHARE.some + STALLED_WHEN_FULL * (cores / machine.cores) ** 2;
      cpu.psi = pressureOf(cpu.psi, ordinary + (script?.levelOf('cpuStall', now) ?? 0));
      memory.psi = pressureOf(cpu.psi, script?.levelOf('memoryStall', now) ?? 0);
      io.psi = pressureOf(cpu.psi, ordinary * ioShare + (script?.levelOf('ioStall', now) ?? 0));
    }
  }

  for (const group of [summary.node, ...summary.node.systemContainers]) fill(group, node.script);
  const scripts = new Map(node.runningPods(now).map(({ uid, replica }) => [uid, replica.script]));
  for (const pod of summary.pods) {
    for (const group of [pod, ...pod.containers]) fill(group, scripts.get(pod.podRef.uid));
  }
}
