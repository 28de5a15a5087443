import { ownLines } from '../charts/line.js';
import { Cpu, Inodes, Memory, Network, Storage } from './total-queries.js';
import { ownView } from './view.js';

const TOTAL = { id: 'total', label: 'Total' };

export const cpuTotal = ownView(TOTAL, Cpu, ({ cpu }) => ({
  headlines: { used: cpu.usageCores },
  lines: ownLines({
    Used: cpu.usageCores,
    Request: cpu.requestCores,
    Limit: cpu.limitCores,
    Allocatable: cpu.allocatableCores,
  }),
}));

export const memoryTotal = ownView(TOTAL, Memory, ({ memory }) => ({
  headlines: { used: memory.workingSetBytes },
  lines: ownLines({
    Used: memory.workingSetBytes,
    Request: memory.requestBytes,
    Limit: memory.limitBytes,
    Allocatable: memory.allocatableBytes,
  }),
}));

export const networkTotal = ownView(TOTAL, Network, ({ network }) => ({
  headlines: { received: network?.receiveBytesPerSecond, sent: network?.transmitBytesPerSecond },
  lines: ownLines({ Received: network?.receiveBytesPerSecond, Sent: network?.transmitBytesPerSecond }),
}));

export const storageTotal = ownView(TOTAL, Storage, ({ storage }) => ({
  headlines: { used: storage.usedBytes },
  lines: ownLines({ Used: storage.usedBytes, Limit: storage.limitBytes, Capacity: storage.capacityBytes }),
}));

export const inodesTotal = ownView(TOTAL, Inodes, ({ storage }) => ({
  headlines: { used: storage.inodesUsed, free: storage.inodesFree },
  lines: ownLines({ Used: storage.inodesUsed }),
}));
