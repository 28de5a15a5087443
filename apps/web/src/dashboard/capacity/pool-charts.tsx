import { useMemo, type ReactNode } from 'react';
import { standardLines, type ChartLine } from '../charts/line.js';
import { TimeChart } from '../charts/time-chart.js';
import type { Unit } from '../format/units.js';
import type { CollectionTimes } from '../history/collection-times.js';
import '../resources/resource-charts.css';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import type { PoolWithHistory } from './operations.js';

type PoolMetrics = PoolWithHistory['metrics'];

function chartsOf({ cpu, memory, gpu }: PoolMetrics): { title: string; unit: Unit; lines: ChartLine[] }[] {
  const gpus = standardLines({ Request: gpu.requestGpus, Allocatable: gpu.allocatableGpus });
  return [
    {
      title: 'CPU',
      unit: 'cores',
      lines: standardLines({
        Used: cpu.usageCores,
        Request: cpu.requestCores,
        Allocatable: cpu.allocatableCores,
      }),
    },
    {
      title: 'Memory',
      unit: 'bytes',
      lines: standardLines({
        Used: memory.workingSetBytes,
        Request: memory.requestBytes,
        Allocatable: memory.allocatableBytes,
      }),
    },
    ...(gpu.allocatableGpus.average ? [{ title: 'GPU allocation', unit: 'gpus' as const, lines: gpus }] : []),
  ];
}

interface PoolChartsProps {
  metrics: PoolMetrics;
  collectionTimes: CollectionTimes;
  busy: boolean;
}

export function PoolCharts({ metrics, collectionTimes, busy }: PoolChartsProps): ReactNode {
  const charts = useMemo(() => chartsOf(metrics), [metrics]);
  return (
    <div className="resource-charts pairs" aria-busy={busy}>
      {charts.map(({ title, unit, lines }) => (
        <Panel key={title} title={title}>
          <div className="chart-body">
            {lines.length === 0 ? (
              <Empty title="No samples">The pool was not measured in this range.</Empty>
            ) : (
              <TimeChart
                label={title}
                unit={unit}
                window={metrics.window}
                lines={lines}
                collectionTimes={collectionTimes}
              />
            )}
          </div>
        </Panel>
      ))}
    </div>
  );
}
