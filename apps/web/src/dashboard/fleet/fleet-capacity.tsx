import type { ReactNode } from 'react';
import { Meter } from '../charts/meter.js';
import { formatBytes, formatCores, formatIn, formatPercent } from '../format/units.js';
import { useRange } from '../navigation/use-range.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { capacityOf, fractionsOfAllocatable } from './capacity.js';
import type { FleetCluster } from './fleet-query.js';

const resources = [
  { resource: 'cpu', title: 'CPU cores', format: formatCores },
  { resource: 'memory', title: 'Memory', format: formatBytes },
  { resource: 'gpu', title: 'GPUs', format: formatIn.gpus },
] as const;

export function FleetCapacity({ clusters }: { clusters: FleetCluster[] }): ReactNode {
  const { past } = useRange();
  const counted = (resource: 'cpu' | 'memory' | 'gpu', part: 'used' | 'allocatable'): number =>
    clusters.filter((each) => capacityOf([each], resource, past)[part] !== null).length;
  return (
    <div className="fleet-capacity pairs">
      {resources.map(({ resource, title, format }) => {
        const capacity = capacityOf(clusters, resource, past);
        const isGpu = resource === 'gpu';
        if (isGpu && !capacity.allocatable) return null;
        const shares = fractionsOfAllocatable(capacity);
        const count = counted(resource, isGpu ? 'allocatable' : 'used');
        const basis = `${past ? 'Average' : 'Now'}${count < clusters.length ? `, in ${count} of ${clusters.length} clusters` : ''}`;
        const withShare = (part: keyof typeof shares): ReactNode => (
          <>
            {format(capacity[part])}{' '}
            {shares[part] !== null && <small className="muted">{formatPercent(shares[part])}</small>}
          </>
        );
        return (
          <Panel key={resource} title={title} actions={<small className="muted">{basis}</small>}>
            <Facts
              facts={{
                ...(!isGpu && { Used: withShare('used') }),
                Requested: withShare('requested'),
                Allocatable: format(capacity.allocatable),
              }}
            />
            {isGpu ? (
              <small className="muted">This is allocation. GPU utilization is not measured.</small>
            ) : (
              <Meter {...shares} />
            )}
          </Panel>
        );
      })}
    </div>
  );
}
