import type { Node } from '../model/node.js';
import { NO_PRESSURE, STALLED_SHARE } from './blocks.js';
import type { Stall, Summary } from './stats.js';

function withAverages({ total }: Stall, share: number): Stall {
  const percent = Math.min(100, Math.round(share * 10_000) / 100);
  return { total, avg10: percent, avg60: percent, avg300: percent };
}

/** Fills in the averages of CPU pressure. The daytime pool's kernel has no PSI, so its kubelets report only zeros. */
export function addPressure({ pool }: Node, { node, pods }: Summary): void {
  const groups = [node, ...node.systemContainers, ...pods, ...pods.flatMap(({ containers }) => containers)];
  for (const { cpu } of groups) {
    const cores = cpu.usageNanoCores / 1e9;
    cpu.psi =
      pool === 'daytime'
        ? NO_PRESSURE
        : {
            full: withAverages(cpu.psi.full, cores * STALLED_SHARE.some * STALLED_SHARE.fullOfSome),
            some: withAverages(cpu.psi.some, cores * STALLED_SHARE.some),
          };
  }
}
