import type { ReactNode } from 'react';
import { StatusBadge, type Tone } from '../ui/status-badge.js';
import type { Recommendation } from './operations.js';

/** The risks, most serious first. */
const RISKS: Record<Recommendation['risks'][number], [tone: Tone, name: string, meaning: string]> = {
  OOM_KILLED: [
    'bad',
    'OOM killed',
    'It was killed for lack of memory, and its limit has not since been raised enough.',
  ],
  POSSIBLY_OOM_KILLED: [
    'bad',
    'Possibly OOM killed',
    'It exited with code 137, which no probe or stop explains.',
  ],
  MEMORY_NEAR_LIMIT: ['bad', 'Memory near limit', 'Its limit leaves less than the margin above its peak.'],
  CPU_THROTTLED: ['warning', 'CPU throttled', 'Its limit slows it, even on an idle node.'],
  MEMORY_ABOVE_REQUEST: ['warning', 'Memory above request', 'It is among the first to be evicted.'],
  CPU_ABOVE_REQUEST: ['warning', 'CPU above request', 'A busy node slows it.'],
};

export function Risks({
  risks,
  explained,
}: Pick<Recommendation, 'risks'> & { explained?: boolean }): ReactNode {
  return Object.entries(RISKS)
    .filter(([risk]) => risks.some((each) => each === risk))
    .map(([risk, [tone, name, meaning]]) => (
      <p key={risk}>
        <StatusBadge tone={tone} title={meaning}>
          {name}
        </StatusBadge>{' '}
        {explained && meaning}
      </p>
    ));
}
