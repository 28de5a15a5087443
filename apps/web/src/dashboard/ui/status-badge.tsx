import type { ReactNode } from 'react';
import './status-badge.css';

export type Tone = 'good' | 'warning' | 'bad' | 'neutral';

interface StatusBadgeProps {
  tone: Tone;
  title?: string;
  children: ReactNode;
}

export function StatusBadge({ tone, ...props }: StatusBadgeProps): ReactNode {
  return <span className={`status-badge ${tone}`} {...props} />;
}
