import type { ReactNode } from 'react';
import { BASE_PATH } from '../../../base-path.js';
import type { Metric } from '../../api/graphql.js';
import { formatAge, formatDateTime } from '../../format/time.js';
import { formatCount } from '../../format/units.js';
import { addressOf, distinguishingId } from '../../history/component-identity.js';
import { pathOf } from '../../navigation/paths.js';
import { changeQueryString } from '../../navigation/query-string.js';
import { Table, type Column } from '../../ui/table.js';
import { rangeAround } from '../../navigation/range-around.js';
import type { Preview } from './operations.js';
import { formatMeasured } from './threshold.js';

const WEEK_MS = 7 * 86_400_000;
const MAX_ROWS = 10;

type Firing = Preview['alerts'][number];

function verdict({ firings, complete, start, end }: Preview): string {
  if (!start) return 'No cluster that it applies to has any history yet.';
  const short = Date.parse(end) - Date.parse(start) < WEEK_MS;
  const period = short ? `in the ${formatAge(start, Date.parse(end))} of stored history` : 'in the last week';
  if (firings === 0)
    return complete
      ? `Would not have fired ${period}.`
      : `Would not have fired ${period} for the components that came closest.`;
  const times = firings === 1 ? 'once' : `${formatCount(firings)} times`;
  return `Would have fired ${complete ? '' : 'at least '}${times} ${period}.`;
}

export function PreviewResult({ preview, metric }: { preview: Preview; metric: Metric }): ReactNode {
  function linkOf({ component, since, resolvedAt }: Firing): string {
    const params = {
      ...rangeAround(since, resolvedAt ?? preview.end),
      id: distinguishingId(component) ?? null,
    };
    return pathOf(addressOf(component.cluster.id, component)) + changeQueryString('', params);
  }

  const columns: Column<Firing>[] = [
    {
      header: 'About',
      cell: (firing) => {
        const { cluster, namespace, pod, name } = firing.component;
        const place = [cluster.name, namespace, pod].filter((part) => part && part !== name).join(' / ');
        return (
          <>
            {/* Opens in a new tab, because leaving the page would discard the form. */}
            <a className="name" href={BASE_PATH + linkOf(firing)} target="_blank">
              {name}
            </a>
            <div>
              <span className="name muted" title={place}>
                {place}
              </span>
            </div>
          </>
        );
      },
    },
    { header: 'Fired', cell: ({ firedAt }) => formatDateTime(firedAt) },
    {
      header: 'For',
      numeric: true,
      cell: ({ firedAt, resolvedAt }) => (resolvedAt ? formatAge(firedAt, Date.parse(resolvedAt)) : 'still'),
    },
    { header: 'Worst', numeric: true, cell: ({ worstValue }) => formatMeasured(metric, worstValue) },
  ];
  const rows = preview.alerts.slice(0, MAX_ROWS);

  return (
    <>
      <p role="status">
        <strong>{verdict(preview)}</strong>
      </p>
      {rows.length > 0 && (
        <Table
          label="The latest times that it would have fired"
          columns={columns}
          rows={rows}
          rowKey={({ component, firedAt }) => `${component.cluster.id} ${component.id} ${firedAt}`}
        />
      )}
      {preview.firings > rows.length && <p className="muted">These are the latest {rows.length}.</p>}
    </>
  );
}
