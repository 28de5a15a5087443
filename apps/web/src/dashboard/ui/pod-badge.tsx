import type { ReactNode } from 'react';
import type { graphql } from '../api/graphql.js';
import { StatusBadge, type Tone } from './status-badge.js';

interface PodState {
  status: string;
  phase: ReturnType<typeof graphql.scalar<'PodPhase'>>;
  ready: boolean;
}

function toneOf({ status, phase, ready }: PodState): Tone {
  if (phase === 'SUCCEEDED') return 'neutral';
  if (phase === 'FAILED' || /BackOff|Err|OOMKilled|Invalid/.test(status)) return 'bad';
  return ready && status === 'Running' ? 'good' : 'warning';
}

export function PodBadge({ pod }: { pod: PodState }): ReactNode {
  const unready = pod.status === 'Running' && !pod.ready;
  return <StatusBadge tone={toneOf(pod)}>{unready ? 'Running, not ready' : pod.status}</StatusBadge>;
}
