import type { ReactNode } from 'react';
import { useParams } from '../navigation/use-params.js';
import { PoolPage } from './pool-page.js';
import { PoolsPage } from './pools-page.js';

export function CapacityPage(): ReactNode {
  const params = useParams();
  const [clusterId, name] = [params.get('cluster') || null, params.get('pool')?.trim()];
  // The key prevents one pool's data from showing under another's name.
  if (clusterId && name) return <PoolPage key={`${clusterId} ${name}`} clusterId={clusterId} name={name} />;
  return <PoolsPage clusterId={clusterId} />;
}
