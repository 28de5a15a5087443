import type { ReactNode } from 'react';
import './sparkline.css';

export const SPARKLINE_POINTS = 30;

const WIDTH = 60;
const HEIGHT = 18;

/**
 * A small chart scaled from zero to its own peak. A faint bar under each value fills the area and makes isolated
 * values visible.
 */
export function Sparkline({ values }: { values: readonly (number | null)[] }): ReactNode {
  const peak = Math.max(...values.map((value) => value ?? 0)) || 1;
  const spacing = WIDTH / values.length;
  let line = '';
  let fill = '';
  for (const [index, value] of values.entries()) {
    if (value === null) continue;
    const point = `${(index + 0.5) * spacing} ${HEIGHT - 1 - (value / peak) * (HEIGHT - 3)}`;
    line += values[index - 1] == null ? `M${point}m-0.5 0h1` : `L${point}`;
    fill += `M${point}V${HEIGHT}`;
  }
  return (
    <svg
      className="sparkline"
      width={WIDTH}
      height={HEIGHT}
      viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
      preserveAspectRatio="none"
      aria-hidden
    >
      <line x2={WIDTH} y1={HEIGHT - 0.5} y2={HEIGHT - 0.5} />
      <path className="fill" d={fill} strokeWidth={spacing} />
      <path className="line" d={line} />
    </svg>
  );
}
