import { useState, type ReactNode } from 'react';
import { useMutation } from 'urql';
import { usePermissions } from '../../api/permissions.js';
import { refreshQueries } from '../../api/refresh.js';
import { useRefreshingQuery } from '../../api/use-refreshing-query.js';
import { formatDateTime } from '../../format/time.js';
import { formatCount } from '../../format/units.js';
import { choicesWithAll } from '../../forms/choices.js';
import { Ago } from '../../ui/ago.js';
import { Button } from '../../ui/button.js';
import { LoadingOrError } from '../../ui/loading-or-error.js';
import { Empty, ErrorNotice } from '../../ui/states.js';
import { Table, type Column } from '../../ui/table.js';
import { describeFilter } from '../alert-filter.js';
import { ListChoices } from '../operations.js';
import { SectionPage } from '../section-page.js';
import { EndSilence, ListSilences, type Silence } from './operations.js';
import { SilenceDialog } from './silence-dialog.js';
import { OperatorScope } from '../operator-scope.js';

const nameIn = (items: Parameters<typeof choicesWithAll>[1], id: string | null) =>
  choicesWithAll('Any', items, id).find((choice) => choice.id === (id ?? ''))?.label;

export function SilencesPage(): ReactNode {
  const query = useRefreshingQuery({ query: ListSilences, variables: {} });
  const { isAdmin, isOperator, seesRules } = usePermissions();
  const choices = useRefreshingQuery({ query: ListChoices, variables: { isAdmin, seesRules } }).data;
  const [{ error }, endSilence] = useMutation(EndSilence);
  const [adding, setAdding] = useState(false);
  const silences = query.data?.silences;

  const columns: Column<Silence>[] = [
    { header: 'Rule', cell: ({ ruleId, ruleName }) => ruleName ?? nameIn([], ruleId) },
    { header: 'Cluster', cell: ({ clusterId }) => nameIn(choices?.clusters, clusterId) },
    {
      header: 'About',
      wraps: true,
      cell: ({ filter, scope }) => (
        <>
          {describeFilter(filter).join(', ') || 'Anything'}
          {scope && <OperatorScope scope={scope} />}
        </>
      ),
    },
    { header: 'Matching alerts', numeric: true, cell: ({ alertCount }) => formatCount(alertCount) },
    { header: 'Comment', wraps: true, cell: ({ comment }) => comment },
    { header: 'Began', cell: ({ createdAt }) => <Ago time={createdAt} /> },
    { header: 'Ends', cell: ({ endsAt }) => formatDateTime(endsAt) },
  ];
  const actions: Column<Silence> = {
    header: 'Actions',
    numeric: true,
    cell: ({ id, editable }) =>
      editable && <Button onClick={() => void endSilence({ id }).then(refreshQueries)}>End now</Button>,
  };

  return (
    <SectionPage
      section="Silences"
      actions={
        <Button variant="primary" onClick={() => setAdding(true)}>
          Add a silence
        </Button>
      }
    >
      {error && <ErrorNotice error={error} />}
      {!silences && <LoadingOrError query={query} />}
      {silences?.length === 0 && (
        <Empty title="Nothing is silenced">
          A silence stops alerts from being sent to receivers for a time, such as during maintenance.
        </Empty>
      )}
      {silences && silences.length > 0 && (
        <div className="panel">
          <Table
            label="Silences"
            columns={isOperator ? [...columns, actions] : columns}
            rows={silences}
            rowKey={({ id }) => id}
          />
        </div>
      )}
      {adding && <SilenceDialog choices={choices} onClose={() => setAdding(false)} />}
    </SectionPage>
  );
}
