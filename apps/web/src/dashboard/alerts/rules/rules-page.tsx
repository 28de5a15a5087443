import type { ReactNode } from 'react';
import { useMutation } from 'urql';
import { Link } from 'wouter';
import { usePermissions } from '../../api/permissions.js';
import { refreshQueries } from '../../api/refresh.js';
import { useRefreshingQuery } from '../../api/use-refreshing-query.js';
import { ReadOnlyBadge } from '../../config-file/read-only.js';
import { DeleteButton } from '../../forms/delete-button.js';
import { UserErrorsNotice } from '../../forms/user-errors-notice.js';
import { ButtonLink } from '../../ui/button.js';
import { LoadingOrError } from '../../ui/loading-or-error.js';
import { Empty, ErrorNotice } from '../../ui/states.js';
import { Table, type Column } from '../../ui/table.js';
import { describeFilter } from '../alert-filter.js';
import { describeLabels } from '../describe-labels.js';
import { RunbookLink } from '../runbook-link.js';
import { SectionPage } from '../section-page.js';
import { SeverityBadge } from '../severity-badge.js';
import { DeleteRule, ListRules, UpdateRule, type Rule } from './operations.js';
import { describeCondition } from './signals.js';
import { OperatorScope } from '../operator-scope.js';

const describeScope = ({ clusterSelector, filter }: Rule): string =>
  [...(clusterSelector ? [`clusters ${clusterSelector}`] : []), ...describeFilter(filter)].join(', ');

export function RulesPage(): ReactNode {
  const query = useRefreshingQuery({ query: ListRules, variables: {} });
  const [updated, update] = useMutation(UpdateRule);
  const [, remove] = useMutation(DeleteRule);
  const { isLimited } = usePermissions();
  const rules = query.data?.alertRules;

  const columns: Column<Rule>[] = [
    {
      header: 'Rule',
      cell: ({ id, name, description, editable }) =>
        !editable ? (
          <span className="name" title={description ?? name}>
            {name}
          </span>
        ) : (
          <Link className="name" href={`/alerts/rules/${id}/edit`} title={description ?? name}>
            {name}
          </Link>
        ),
    },
    {
      header: 'On',
      cell: ({ id, name, enabled, editable }) =>
        !editable ? (
          enabled ? (
            'Yes'
          ) : (
            'No'
          )
        ) : (
          <input
            type="checkbox"
            aria-label={`Evaluate ${name}`}
            checked={enabled}
            onChange={() => void update({ id, input: { enabled: !enabled } }).then(refreshQueries)}
          />
        ),
    },
    { header: 'Severity', cell: ({ severity }) => <SeverityBadge severity={severity} /> },
    {
      header: 'Condition',
      wraps: true,
      cell: (rule) => (
        <>
          <div className={rule.enabled ? undefined : 'muted'}>{describeCondition(rule)}</div>
          {describeScope(rule) && <div className="muted">Only {describeScope(rule)}</div>}
          {rule.scope && <OperatorScope scope={rule.scope} />}
          {rule.labels.length > 0 && <div className="muted">Labeled {describeLabels(rule.labels)}</div>}
          {rule.runbookUrl && <RunbookLink url={rule.runbookUrl} />}
        </>
      ),
    },
    {
      header: 'Actions',
      numeric: true,
      cell: ({ id, name, editable, inConfigFile }) => (
        <div className="row row-actions">
          <ButtonLink href={`/alerts?rule=${id}`}>Alerts</ButtonLink>
          {inConfigFile && <ReadOnlyBadge />}
          {editable && (
            <>
              <ButtonLink href={`/alerts/rules/${id}/edit`}>Edit</ButtonLink>
              <DeleteButton name={name} remove={() => remove({ id })}>
                <p>Its alerts resolve, and stay in the history. To keep the rule, turn it off instead.</p>
              </DeleteButton>
            </>
          )}
        </div>
      ),
    },
  ];

  return (
    <SectionPage
      section="Rules"
      actions={
        <ButtonLink href="/alerts/rules/new" variant="primary">
          Add a rule
        </ButtonLink>
      }
    >
      {updated.error && <ErrorNotice error={updated.error} />}
      <UserErrorsNotice userErrors={updated.data?.saved.userErrors ?? []} />
      {!rules && <LoadingOrError query={query} />}
      {rules?.length === 0 &&
        (isLimited ? (
          <Empty title="You have no rules of your own">
            The rules that admins made still apply to your namespaces.
          </Empty>
        ) : (
          <Empty title="There are no rules">Nothing can fire until one is added.</Empty>
        ))}
      {rules && rules.length > 0 && (
        <div className="panel">
          <Table label="Rules" columns={columns} rows={rules} rowKey={({ id }) => id} />
        </div>
      )}
    </SectionPage>
  );
}
