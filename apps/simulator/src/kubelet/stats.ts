// The kubelet's stats/summary, as Kubernetes 1.34 writes it. A key whose value is undefined is left out.

export interface Stall {
  total: number;
  avg10: number;
  avg60: number;
  avg300: number;
}

export interface Pressure {
  full: Stall;
  some: Stall;
}

export interface CpuStats {
  time: string;
  usageNanoCores: number;
  usageCoreNanoSeconds: number;
  psi: Pressure;
}

export interface MemoryStats {
  time: string;
  availableBytes: number | undefined;
  usageBytes: number;
  workingSetBytes: number;
  rssBytes: number;
  pageFaults: number;
  majorPageFaults: number;
  psi: Pressure;
}

export interface SwapStats {
  time: string;
  swapAvailableBytes: number | undefined;
  swapUsageBytes: number;
}

/** What every cgroup reports. */
export interface GroupStats {
  startTime: string;
  cpu: CpuStats;
  memory: MemoryStats;
  io: { time: string; psi: Pressure };
  swap: SwapStats;
}

export interface InterfaceStats {
  name: string;
  rxBytes: number;
  rxErrors: number;
  txBytes: number;
  txErrors: number;
}

export interface NetworkStats extends InterfaceStats {
  time: string;
  interfaces: InterfaceStats[];
}

export interface FilesystemStats {
  time: string;
  availableBytes: number;
  capacityBytes: number;
  usedBytes: number;
  inodesFree: number;
  inodes: number;
  inodesUsed: number;
}

export interface VolumeStats extends FilesystemStats {
  name: string;
  pvcRef: { name: string; namespace: string } | undefined;
}

export interface ContainerStats extends GroupStats {
  name: string;
  rootfs: FilesystemStats;
  logs: FilesystemStats;
}

export interface PodStats extends GroupStats {
  podRef: { name: string; namespace: string; uid: string };
  containers: ContainerStats[];
  network: NetworkStats;
  volume: VolumeStats[];
  'ephemeral-storage': FilesystemStats;
  process_stats: { process_count: number };
}

export interface NodeStats extends GroupStats {
  nodeName: string;
  systemContainers: (GroupStats & { name: string })[];
  network: NetworkStats;
  fs: FilesystemStats;
  runtime: { imageFs: FilesystemStats; containerFs: FilesystemStats };
  rlimit: { time: string; maxpid: number; curproc: number };
}

export interface Summary {
  node: NodeStats;
  pods: PodStats[];
}
