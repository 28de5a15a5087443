import { Fragment, useMemo, type ReactNode } from 'react';
import { formatDecimal, formatPercent } from '../format/units.js';
import { findChoice } from '../navigation/query-string.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import type { Period } from './operations.js';
import { sharesOf, type ShareBasis } from './shares.js';
import { formatCoverage } from './wording.js';

const COST = { id: 'cost', label: 'Cost', basis: 'cost' } as const;
const ALLOCATED = [
  { id: 'cpu', label: 'Allocated core-hours', basis: 'allocatedCoreHours' },
  { id: 'memory', label: 'Allocated GiB-hours', basis: 'allocatedGibHours' },
] as const;
const GPUS = { id: 'gpu', label: 'GPU-hours', basis: 'gpuHours' } as const;

const sum = (amounts: number[]): number => amounts.reduce((total, amount) => total + amount, 0);

/** Shows a stacked bar for each period, all on the same scale. */
export function SharesPanel({ periods }: { periods: Period[] }): ReactNode {
  const has = (basis: ShareBasis): boolean => periods.some(({ total }) => total[basis] !== null);
  const amounts = [...ALLOCATED, ...(has('gpuHours') ? [GPUS] : [])] as const;
  const choices = has('cost') ? ([COST, ...amounts] as const) : amounts;
  const { id, basis } = findChoice(choices, useParams().get('shares'));
  const shares = useMemo(() => sharesOf(periods, basis), [periods, basis]);
  const wholes = periods.map((_, index) => sum(shares.map(({ amounts }) => amounts[index] ?? 0)));
  const longest = Math.max(...wholes) || 1;

  return (
    <Panel
      title="Shares"
      actions={
        <Select label="Shares of" choices={choices} value={id} onChange={(shares) => setParams({ shares })} />
      }
    >
      <div className="share-bars">
        {periods.map(({ name, total, coverage }, index) => (
          <Fragment key={name}>
            <span>{name.replace('/', ' to ')}</span>
            <span className="share-bar">
              {shares.map(({ id, label, color, amounts }) => (
                <span
                  key={id}
                  title={`${label}: ${formatDecimal(amounts[index])}`}
                  style={{
                    width: `${(100 * (amounts[index] ?? 0)) / longest}%`,
                    background: `var(${color})`,
                  }}
                />
              ))}
            </span>
            <span>{formatDecimal(total[basis])}</span>
            <span className="muted">{formatCoverage(coverage)} collected</span>
          </Fragment>
        ))}
      </div>
      <ul className="share-key row">
        {shares.map(({ id, label, color, amounts }) => (
          <li key={id}>
            <i style={{ background: `var(${color})` }} /> {label}{' '}
            <span className="muted">{formatPercent(sum(amounts) / sum(wholes))}</span>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
