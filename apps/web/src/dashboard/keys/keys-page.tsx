import { useState, type ReactNode } from 'react';
import { useMutation } from 'urql';
import { Link } from 'wouter';
import { hasSingleSignOn } from '../../auth/single-sign-on.js';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { formatDate } from '../format/time.js';
import { Checkbox } from '../forms/checkbox.js';
import { DeleteButton } from '../forms/delete-button.js';
import { Ago } from '../ui/ago.js';
import { Button } from '../ui/button.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Panel } from '../ui/panel.js';
import { Empty } from '../ui/states.js';
import { StatusBadge } from '../ui/status-badge.js';
import { Table, type Column } from '../ui/table.js';
import { describeRole } from './describe-role.js';
import { GrafanaPanel } from './grafana-panel.js';
import { KeyDialog } from './key-dialog.js';
import { NewSecrets, useForgetSecret } from './key-secrets.js';
import { ListKeys, RevokeKey, type ApiKey } from './operations.js';
import { SessionsPanel } from './sessions-panel.js';

function expiryOf({ expiresAt }: ApiKey): ReactNode {
  if (!expiresAt) return 'Never';
  return Date.parse(expiresAt) > Date.now() ? (
    formatDate(expiresAt)
  ) : (
    <StatusBadge tone="warning">Expired</StatusBadge>
  );
}

export function KeysPage(): ReactNode {
  const [revoked, setRevoked] = useState(false);
  const query = useRefreshingQuery({ query: ListKeys, variables: { revoked } });
  const [, revoke] = useMutation(RevokeKey);
  const [creating, setCreating] = useState(false);
  const forgetSecret = useForgetSecret();
  const { keyId: ownKeyId } = usePermissions();
  const { apiKeys, clusters = [] } = query.data ?? {};
  const clusterName = (id: string): string => clusters.find((each) => each.id === id)?.name ?? '(deleted)';

  const columns: Column<ApiKey>[] = [
    {
      header: 'Name',
      cell: ({ id, name }) => (
        <Link className="name" href={`/keys/audit?key=${id}`}>
          {name}
        </Link>
      ),
    },
    { header: 'Secret', cell: ({ hint }) => <code>{hint}</code> },
    { header: 'Role', cell: describeRole },
    {
      header: 'Clusters',
      wraps: true,
      cell: ({ clusterIds }) => clusterIds?.map(clusterName).join(', ') ?? 'All',
    },
    { header: 'Namespaces', wraps: true, cell: ({ namespaces }) => namespaces?.join(', ') ?? 'All' },
    { header: 'Last used', cell: ({ lastUsedAt }) => (lastUsedAt ? <Ago time={lastUsedAt} /> : 'Never') },
    { header: 'Expires', cell: expiryOf },
    {
      header: 'Actions',
      numeric: true,
      cell: ({ id, name, revokedAt }) =>
        revokedAt ? (
          `Revoked ${formatDate(revokedAt)}`
        ) : (
          <DeleteButton
            verb="Revoke"
            name={name}
            remove={async () => {
              const result = await revoke({ id });
              if (!result.error) forgetSecret(id);
              return result;
            }}
          >
            <p>
              {id === ownKeyId
                ? 'You are signed in with this key. Revoking it signs you out, and you will need another key to sign in again.'
                : 'Anyone who uses this key loses access. This cannot be undone.'}
            </p>
          </DeleteButton>
        ),
    },
  ];

  return (
    <Page
      title="Keys"
      actions={
        <Button variant="primary" onClick={() => setCreating(true)}>
          Create a key
        </Button>
      }
    >
      <NewSecrets />
      <Panel
        title="API keys"
        actions={<Checkbox label="Show revoked" value={revoked} onChange={setRevoked} />}
      >
        {!apiKeys ? (
          <LoadingOrError query={query} />
        ) : apiKeys.length === 0 ? (
          <Empty title="There are no API keys">
            Give each person and program its own. The server’s admin key is not listed here.
          </Empty>
        ) : (
          <Table label="Keys" columns={columns} rows={apiKeys} rowKey={({ id }) => id} />
        )}
      </Panel>
      <GrafanaPanel />
      {hasSingleSignOn && <SessionsPanel />}
      {creating && <KeyDialog clusters={clusters} onClose={() => setCreating(false)} />}
    </Page>
  );
}
