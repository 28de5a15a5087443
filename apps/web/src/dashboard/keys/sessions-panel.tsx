import type { ReactNode } from 'react';
import { useMutation } from 'urql';
import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatDate, formatTime } from '../format/time.js';
import { DeleteButton } from '../forms/delete-button.js';
import { useParams } from '../navigation/use-params.js';
import { SearchBox } from '../tables/search-box.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { Table, type Column } from '../ui/table.js';

const ListSessions = graphql(`
  query ListSessions($search: String) {
    sessions(search: $search) {
      id
      name
      email
      emailVerified
      groups
      createdAt
    }
  }
`);

const RevokeSession = graphql(`
  mutation RevokeSession($id: ID!) {
    sessionRevoke(id: $id) {
      userErrors {
        field
        message
      }
    }
  }
`);

type Session = ResultOf<typeof ListSessions>['sessions'][number];

export function SessionsPanel(): ReactNode {
  const search = useParams().get('search');
  const query = useRefreshingQuery({ query: ListSessions, variables: { search } });
  const [, revoke] = useMutation(RevokeSession);
  const sessions = query.data?.sessions;

  const columns: Column<Session>[] = [
    { header: 'Person', wraps: true, cell: ({ name }) => name },
    {
      header: 'Email',
      wraps: true,
      cell: ({ email, emailVerified }) => (email && !emailVerified ? `${email} (not verified)` : email),
    },
    {
      header: 'Groups',
      wraps: true,
      cell: ({ groups }) =>
        groups.length <= 3 ? (
          groups.join(', ')
        ) : (
          <details>
            <summary>{groups.length} groups</summary>
            {groups.join(', ')}
          </details>
        ),
    },
    { header: 'Signed in', cell: ({ createdAt }) => `${formatDate(createdAt)}, ${formatTime(createdAt)}` },
    {
      header: 'Actions',
      numeric: true,
      cell: ({ id, name }) => (
        <DeleteButton
          verb="Sign out"
          name={name}
          remove={async () => {
            const { data, error } = await revoke({ id });
            return { error, userErrors: data?.sessionRevoke.userErrors };
          }}
        >
          <p>
            This ends all of their sessions. To keep them out, first disable their account at the identity
            provider.
          </p>
        </DeleteButton>
      ),
    },
  ];

  return (
    <Panel title="Newest sessions" actions={<SearchBox label="Search people" />}>
      {!sessions ? (
        <LoadingOrError query={query} />
      ) : sessions.length === 0 ? (
        <Empty title={search ? 'Nobody matches' : 'Nobody is signed in'}>
          Only single sign-on is listed here.
        </Empty>
      ) : (
        <Table label="Sessions" columns={columns} rows={sessions} rowKey={({ id }) => id} />
      )}
    </Panel>
  );
}
