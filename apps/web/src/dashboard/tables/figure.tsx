import type { ReactNode } from 'react';
import { Meter } from '../charts/meter.js';
import { Sparkline } from '../charts/sparkline.js';
import './figure.css';

interface FigureProps {
  text: string;
  trend?: (number | null)[];
  /** A fraction, to draw as a bar. */
  share?: number | null;
  /** Given when the figure is not current: how old it is. */
  age?: string;
}

/** A table's number, after its sparkline or bar. */
export function Figure({ text, trend, share, age }: FigureProps): ReactNode {
  return (
    <span className={age ? 'figure stale' : 'figure'} title={age && `Not current: measured ${age}`}>
      {trend?.some((value) => value !== null) && <Sparkline values={trend} />}
      {share != null && <Meter used={share} />}
      <span className={share === undefined ? 'amount' : 'share'}>{age ? `was ${text}` : text}</span>
    </span>
  );
}
