import { standardLines } from '../charts/line.js';
import { componentView, type ChartView } from './chart-view.js';
import { Cpu, FullPressure, Inodes, Memory, Network, Pressure, Storage, Swap } from './total-queries.js';

const total = (...metrics: ChartView['metrics']) => ({ id: 'total', label: 'Total', metrics });

export const cpuTotal = componentView(
  total('CPU_USAGE_CORES', 'CPU_REQUEST_CORES', 'CPU_LIMIT_CORES', 'CPU_ALLOCATABLE_CORES'),
  Cpu,
  ({ cpu }) => ({
    summarySeries: { used: cpu.usageCores },
    lines: standardLines({
      Used: cpu.usageCores,
      Request: cpu.requestCores,
      Limit: cpu.limitCores,
      Allocatable: cpu.allocatableCores,
    }),
  }),
);

export const memoryTotal = componentView(
  total('MEMORY_WORKING_SET_BYTES', 'MEMORY_REQUEST_BYTES', 'MEMORY_LIMIT_BYTES', 'MEMORY_ALLOCATABLE_BYTES'),
  Memory,
  ({ memory }) => ({
    summarySeries: { used: memory.workingSetBytes },
    lines: standardLines({
      Used: memory.workingSetBytes,
      Request: memory.requestBytes,
      Limit: memory.limitBytes,
      Allocatable: memory.allocatableBytes,
    }),
  }),
);

export const networkTotal = componentView(
  total('NETWORK_RECEIVE_BYTES_PER_SECOND', 'NETWORK_TRANSMIT_BYTES_PER_SECOND'),
  Network,
  ({ network }) => ({
    summarySeries: { received: network?.receiveBytesPerSecond, sent: network?.transmitBytesPerSecond },
    lines: standardLines({ Received: network?.receiveBytesPerSecond, Sent: network?.transmitBytesPerSecond }),
  }),
);

export const storageTotal = componentView(
  total('STORAGE_USED_BYTES', 'STORAGE_LIMIT_BYTES', 'STORAGE_CAPACITY_BYTES'),
  Storage,
  ({ storage }) => ({
    summarySeries: { used: storage.usedBytes },
    fullAt: storage.fullAt,
    lines: standardLines({
      Used: storage.usedBytes,
      Limit: storage.limitBytes,
      Capacity: storage.capacityBytes,
    }),
  }),
);

export const inodesTotal = componentView(
  { id: 'inodes', label: 'Inodes', metrics: ['STORAGE_INODES_USED', 'STORAGE_INODES_FREE'] },
  Inodes,
  ({ storage }) => ({
    summarySeries: { used: storage.inodesUsed, free: storage.inodesFree },
    lines: standardLines({ Used: storage.inodesUsed }),
  }),
);

function pressure(
  name: Pick<ChartView, 'id' | 'label'>,
  query: typeof Pressure,
  measure: `${'' | 'FULL_'}PRESSURE_FRACTION`,
): ChartView {
  const metrics: ChartView['metrics'] = [`CPU_${measure}`, `MEMORY_${measure}`, `STORAGE_${measure}`];
  return componentView({ ...name, metrics }, query, ({ cpu, memory, storage }) => ({
    summarySeries: { CPU: cpu.waiting, memory: memory.waiting, IO: storage.waiting },
    lines: standardLines({ CPU: cpu.waiting, Memory: memory.waiting, IO: storage.waiting }),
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

export const swapTotal = componentView(total('MEMORY_SWAP_BYTES'), Swap, ({ memory }) => ({
  summarySeries: { used: memory.swapBytes },
  lines: standardLines({ Used: memory.swapBytes }),
}));
