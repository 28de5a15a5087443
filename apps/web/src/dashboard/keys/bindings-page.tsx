import type { ReactNode } from 'react';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';
import { describeRole } from './describe-role.js';

const ListBindings = graphql(`
  query ListBindings {
    roleBindings {
      groups
      emails
      role
      logs
      clusters
      clusterSelector
      namespaces
      matchingClusters {
        id
        name
      }
    }
  }
`);

type Binding = ResultOf<typeof ListBindings>['roleBindings'][number];

function clustersOf({ clusters, clusterSelector, matchingClusters }: Binding): ReactNode {
  if (!clusters && !clusterSelector) return 'All';
  const matching = matchingClusters.map(({ name }) => name).join(', ') || 'no cluster';
  return (
    <>
      {clusters?.join(', ') ?? <code>{clusterSelector}</code>}
      {clusters?.length !== matchingClusters.length && <div className="muted">Now matches {matching}</div>}
    </>
  );
}

const COLUMNS: Column<Binding>[] = [
  { header: 'Groups', wraps: true, cell: ({ groups }) => groups.join(', ') },
  { header: 'Emails', wraps: true, cell: ({ emails }) => emails.join(', ') },
  { header: 'Role', cell: describeRole },
  { header: 'Clusters', wraps: true, cell: clustersOf },
  { header: 'Namespaces', wraps: true, cell: ({ namespaces }) => namespaces?.join(', ') ?? 'All' },
];

export function BindingsPage(): ReactNode {
  const query = useRefreshingQuery({ query: ListBindings, variables: {} });
  const rows = query.data?.roleBindings.map((binding, index) => ({ ...binding, key: String(index) }));
  return (
    <Page title="Role bindings">
      <Panel title="What people may do after they sign in">
        {!rows ? (
          <LoadingOrError query={query} />
        ) : rows.length === 0 ? (
          <Empty title="There are no role bindings">
            Until <code>roleBindings</code> in the configuration file has one, only keys give access.
          </Empty>
        ) : (
          <>
            <p className="muted">
              A person gets every binding that matches, each only for its own clusters and namespaces. Change
              them under <code>roleBindings</code> in the configuration file.
            </p>
            <Table label="Role bindings" columns={COLUMNS} rows={rows} rowKey={({ key }) => key} />
          </>
        )}
      </Panel>
    </Page>
  );
}
