import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { useRefreshingQuery, type QueryState } from '../api/use-refreshing-query.js';
import { formatDateTime, formatSpan } from '../format/time.js';
import { setParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { ChangeDetails } from '../timeline/change-table.js';
import { linkToChange } from '../timeline/links.js';
import { Button } from '../ui/button.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import './diagnosis.css';
import { DiagnoseComponent, DiagnoseIncident, type Finding } from './operations.js';

const KIND_NAMES: Record<Finding['kind'], string> = {
  SATURATION: 'Saturation',
  NOISY_NEIGHBOR: 'Noisy neighbor',
  CHANGE: 'Change',
  METRIC_SHIFT: 'Unusual metric',
};

function FindingItem({ finding: { kind, summary, since, path, change } }: { finding: Finding }): ReactNode {
  return (
    <li>
      <p>{summary}</p>
      <div className="row muted">
        <span>
          {KIND_NAMES[kind]}
          {since && `, ${change ? 'at' : 'since'} ${formatDateTime(since)}`}
        </span>
        <Link href={path}>Show the chart</Link>
        {change && <ChangeDetails change={change} />}
        {change && <Link href={linkToChange(change)}>Timeline</Link>}
      </div>
    </li>
  );
}

interface DiagnosisPanelProps {
  /** Says which time was diagnosed. */
  when: string;
  query: QueryState<unknown>;
  findings: readonly Finding[] | null | undefined;
}

function DiagnosisPanel({ when, query, findings }: DiagnosisPanelProps): ReactNode {
  const close = (
    <Button variant="quiet" onClick={() => setParams({ diagnose: null })}>
      Close
    </Button>
  );
  return (
    // The key brings the panel into view again when another range is selected.
    <Panel
      key={when}
      title={
        <>
          Diagnosis <span className="diagnosis-time muted">{when}</span>
        </>
      }
      actions={close}
      highlighted
    >
      {!query.data || query.error || query.outdated ? (
        <LoadingOrError query={query} />
      ) : findings?.length ? (
        <>
          <ol className="findings" aria-label="Findings">
            {findings.map((finding, index) => (
              <FindingItem key={index} finding={finding} />
            ))}
          </ol>
          <p className="muted">
            The most likely cause is first. A finding shows what coincides, which is not proof of a cause.
          </p>
        </>
      ) : (
        <Empty title="Nothing was unusual">
          No limit was reached, no change stood out, and its metrics stayed as they were before. Drag over a
          chart to try another range.
        </Empty>
      )}
    </Panel>
  );
}

/** Diagnoses a component over the page's range. */
export function ComponentDiagnosis({
  clusterId,
  componentId,
}: {
  clusterId: string;
  componentId: string;
}): ReactNode {
  const { range, input } = useRange();
  const query = useRefreshingQuery({
    query: DiagnoseComponent,
    variables: { clusterId, componentId, range: input },
    frozen: true,
  });
  const when = 'last' in range ? `Last ${range.last}` : formatSpan(range.from, range.to);
  return <DiagnosisPanel when={when} query={query} findings={query.data?.cluster?.component?.diagnose} />;
}

export function IncidentDiagnosis({ id }: { id: string }): ReactNode {
  const query = useRefreshingQuery({ query: DiagnoseIncident, variables: { id }, frozen: true });
  return (
    <DiagnosisPanel
      when="Leading up to this incident"
      query={query}
      findings={query.data?.incident?.diagnose}
    />
  );
}
