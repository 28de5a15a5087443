import type { ReactNode } from 'react';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { DownloadButton } from '../export/download-button.js';
import { formatDecimal } from '../format/units.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Select } from '../ui/select.js';
import { Empty, Notice } from '../ui/states.js';
import { Usage, type Period } from './operations.js';
import { parseReportOptions } from './report-options.js';
import { ReportTable } from './report-table.js';
import { SharesPanel } from './shares-panel.js';
import { UsageForm } from './usage-form.js';
import './usage.css';
import { formatCoverage } from './wording.js';

/** Coverage above this needs no warning, because the round in progress is always missing. */
const NEARLY_ALL = 0.99;

function Coverage({ period: { coverage, clusters } }: { period: Period }): ReactNode {
  const lacking = clusters.filter((each) => each.coverage < NEARLY_ALL);
  const collected = <strong>{formatCoverage(coverage)} of this period was collected</strong>;
  if (lacking.length === 0) return <p className="muted">{collected}.</p>;
  return (
    <Notice tone="warning">
      <p>
        {collected} (
        {lacking.map((each) => `${each.cluster.name} ${formatCoverage(each.coverage)}`).join(', ')}). The
        missing time is not counted or estimated.
      </p>
    </Notice>
  );
}

function Unpriced({ period: { total } }: { period: Period }): ReactNode {
  if (total.cost === null)
    return <p className="muted">No price applies to this period, so it has no costs.</p>;
  const amounts = [
    total.unpricedCoreHours && `${formatDecimal(total.unpricedCoreHours)} core-hours`,
    total.unpricedGpuHours && `${formatDecimal(total.unpricedGpuHours)} GPU-hours`,
  ].filter(Boolean);
  if (amounts.length === 0) return null;
  return (
    <Notice tone="warning">
      <p>{amounts.join(' and ')} had no price, and are in no cost.</p>
    </Notice>
  );
}

export function UsagePage(): ReactNode {
  const params = useParams();
  const options = parseReportOptions(params);
  const query = useRefreshingQuery({ query: Usage, variables: options, frozen: true });
  const periods = query.data?.usage.periods;
  const measured = periods?.filter(({ rows }) => rows.length > 0) ?? [];
  const period = measured.find(({ name }) => name === params.get('shown')) ?? measured.at(-1);
  const { groupBy, range, prices, ...rest } = options;

  const picker = period && measured.length > 1 && (
    <Select
      label="Which period"
      choices={measured.map(({ name }) => ({ id: name, label: name }))}
      value={period.name}
      onChange={(shown) => setParams({ shown })}
    />
  );
  return (
    <Page
      title="Usage"
      actions={
        <DownloadButton
          download={{ file: 'usage', params: { ...rest, ...range, ...prices, groupBy: groupBy?.join(',') } }}
        />
      }
    >
      {/* The key resets the form when the URL changes, such as on Back. */}
      <UsageForm key={JSON.stringify(options)} params={params} options={options} />
      {!periods || query.error ? (
        <LoadingOrError query={query} />
      ) : !period ? (
        <Empty title="Nothing was collected">Try a later time, or other clusters.</Empty>
      ) : (
        <div className="stack" aria-busy={query.outdated}>
          <SharesPanel periods={periods} />
          <Panel title={period.name.replace('/', ' to ')} actions={picker}>
            <Coverage period={period} />
            <Unpriced period={period} />
            <ReportTable period={period} />
          </Panel>
        </div>
      )}
    </Page>
  );
}
