import type { ReactNode } from 'react';
import type { graphql } from '../../api/graphql.js';
import { StatusBadge, type Tone } from '../../ui/status-badge.js';

export type Severity = ReturnType<typeof graphql.scalar<'Severity'>>;

export const severityNames: Record<Severity, string> = {
  INFO: 'Info',
  WARNING: 'Warning',
  CRITICAL: 'Critical',
};
const tones: Record<Severity, Tone> = { INFO: 'neutral', WARNING: 'warning', CRITICAL: 'bad' };

export function SeverityBadge({ severity }: { severity: Severity }): ReactNode {
  return <StatusBadge tone={tones[severity]}>{severityNames[severity]}</StatusBadge>;
}
