import type { ReactNode } from 'react';
import { UNKNOWN, type Amount } from '../format/units.js';

interface ChangeProps {
  current: number | null;
  /** Null or undefined where there is no advice. */
  advised: Amount;
  format: (amount: Amount) => string;
}

export function Change({ current, advised, format }: ChangeProps): ReactNode {
  return (
    <>
      <span className="muted">{current === null ? 'none' : format(current)} → </span>
      {advised == null ? UNKNOWN : <strong>{format(advised)}</strong>}
    </>
  );
}

export function Freed({
  amount,
  format,
}: { amount: number | null } & Pick<ChangeProps, 'format'>): ReactNode {
  return amount !== null && amount < 0 ? (
    <span className="muted">needs {format(-amount)}</span>
  ) : (
    format(amount)
  );
}
