import { ownLines } from '../charts/line.js';
import { Cpu, FullPressure, Inodes, Memory, Network, Pressure, Storage, Swap } from './total-queries.js';
import { ownView, type Metric, type View } from './view.js';

const total = (...metrics: Metric[]) => ({ id: 'total', label: 'Total', metrics });

export const cpuTotal = ownView(
  total('CPU_USAGE_CORES', 'CPU_REQUEST_CORES', 'CPU_LIMIT_CORES', 'CPU_ALLOCATABLE_CORES'),
  Cpu,
  ({ cpu }) => ({
    headlines: { used: cpu.usageCores },
    lines: ownLines({
      Used: cpu.usageCores,
      Request: cpu.requestCores,
      Limit: cpu.limitCores,
      Allocatable: cpu.allocatableCores,
    }),
  }),
);

export const memoryTotal = ownView(
  total('MEMORY_WORKING_SET_BYTES', 'MEMORY_REQUEST_BYTES', 'MEMORY_LIMIT_BYTES', 'MEMORY_ALLOCATABLE_BYTES'),
  Memory,
  ({ memory }) => ({
    headlines: { used: memory.workingSetBytes },
    lines: ownLines({
      Used: memory.workingSetBytes,
      Request: memory.requestBytes,
      Limit: memory.limitBytes,
      Allocatable: memory.allocatableBytes,
    }),
  }),
);

export const networkTotal = ownView(
  total('NETWORK_RECEIVE_BYTES_PER_SECOND', 'NETWORK_TRANSMIT_BYTES_PER_SECOND'),
  Network,
  ({ network }) => ({
    headlines: { received: network?.receiveBytesPerSecond, sent: network?.transmitBytesPerSecond },
    lines: ownLines({ Received: network?.receiveBytesPerSecond, Sent: network?.transmitBytesPerSecond }),
  }),
);

export const storageTotal = ownView(
  total('STORAGE_USED_BYTES', 'STORAGE_LIMIT_BYTES', 'STORAGE_CAPACITY_BYTES'),
  Storage,
  ({ storage }) => ({
    headlines: { used: storage.usedBytes },
    fullAt: storage.fullAt,
    lines: ownLines({ Used: storage.usedBytes, Limit: storage.limitBytes, Capacity: storage.capacityBytes }),
  }),
);

export const inodesTotal = ownView(
  total('STORAGE_INODES_USED', 'STORAGE_INODES_FREE'),
  Inodes,
  ({ storage }) => ({
    headlines: { used: storage.inodesUsed, free: storage.inodesFree },
    lines: ownLines({ Used: storage.inodesUsed }),
  }),
);

function pressure(
  name: Pick<View, 'id' | 'label'>,
  query: typeof Pressure,
  measure: `${'' | 'FULL_'}PRESSURE_FRACTION`,
): View {
  const metrics: Metric[] = [`CPU_${measure}`, `MEMORY_${measure}`, `STORAGE_${measure}`];
  return ownView({ ...name, metrics }, query, ({ cpu, memory, storage }) => ({
    headlines: { CPU: cpu.waiting, memory: memory.waiting, IO: storage.waiting },
    lines: ownLines({ CPU: cpu.waiting, Memory: memory.waiting, IO: storage.waiting }),
  }));
}

export const somePressure = pressure(
  { id: 'some', label: 'Some tasks waiting' },
  Pressure,
  'PRESSURE_FRACTION',
);
export const fullPressure = pressure(
  { id: 'full', label: 'All tasks waiting' },
  FullPressure,
  'FULL_PRESSURE_FRACTION',
);

export const swapTotal = ownView(total('MEMORY_SWAP_BYTES'), Swap, ({ memory }) => ({
  headlines: { used: memory.swapBytes },
  lines: ownLines({ Used: memory.swapBytes }),
}));
