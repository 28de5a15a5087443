import { useState, type ReactNode } from 'react';
import { useMutation } from 'urql';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { refreshQueries } from '../api/refresh.js';
import { ReadOnlyBadge } from '../config-file/read-only.js';
import { formatAgo, formatDate } from '../format/time.js';
import { UNKNOWN } from '../format/units.js';
import { UserErrorsNotice } from '../forms/user-errors-notice.js';
import { pathOf } from '../navigation/paths.js';
import { Button, ButtonLink } from '../ui/button.js';
import { CollectionBadge } from '../ui/collection-badge.js';
import { Facts } from '../ui/facts.js';
import { Panel } from '../ui/panel.js';
import { ErrorNotice } from '../ui/states.js';
import './cluster-card.css';
import { ClusterNotices } from './cluster-notices.js';
import { ConnectionReport, Testing } from './connection-report.js';
import { DeleteClusterButton } from './delete-cluster-button.js';
import { TestConnection, UpdateCluster, type SavedCluster } from './operations.js';
import { RelaySetup } from './relay/relay-setup.js';
import { sources } from './sources.js';

const CREDENTIALS = {
  TOKEN: 'Token',
  CLIENT_CERTIFICATE: 'Client certificate',
  FILE: 'From the configuration file',
  RELAY: 'Its relay’s ServiceAccount',
  IN_CLUSTER: 'Its pod’s ServiceAccount',
};

function relayState({
  connectedReplicas,
  firstConnectedAt,
  tokenRevoked,
}: NonNullable<SavedCluster['relay']>): string {
  if (tokenRevoked) return 'Token revoked';
  if (connectedReplicas > 0)
    return connectedReplicas > 1 ? `Connected to ${connectedReplicas} replicas` : 'Connected';
  return firstConnectedAt ? 'Not connected' : 'Not connected yet';
}

function factsOf(cluster: SavedCluster): Record<string, ReactNode> {
  const { collection, credentialsExpireAt } = cluster;
  const nodes = collection.nodesCollected + collection.nodesFailed;
  const server = cluster.proxyUrl?.includes('://')
    ? `${cluster.server} through ${cluster.proxyUrl}`
    : cluster.server;
  const credentials = CREDENTIALS[cluster.authentication];
  return {
    'Nodes collected': cluster.enabled && nodes > 0 ? `${collection.nodesCollected} of ${nodes}` : UNKNOWN,
    'Last collected': collection.lastSuccessAt ? formatAgo(collection.lastSuccessAt) : 'Never',
    Source: sources[cluster.source].name,
    Credentials: credentialsExpireAt
      ? `${credentials}, until ${formatDate(credentialsExpireAt)}`
      : credentials,
    ...(cluster.relay ? { Relay: relayState(cluster.relay) } : { Server: server }),
  };
}

export function ClusterCard({ cluster }: { cluster: SavedCluster }): ReactNode {
  const { id, name, enabled, labels } = cluster;
  const { isAdmin } = usePermissions();
  const [testing, test] = useMutation(TestConnection);
  const [updating, update] = useMutation(UpdateCluster);
  const [showsTest, setShowsTest] = useState(false);

  function startTest(): void {
    setShowsTest(true);
    if (!testing.fetching) void test({ id });
  }

  return (
    <Panel
      title={
        <span className="cluster-title row">
          <Link href={pathOf({ level: 'CLUSTER', clusterId: id })}>{name}</Link>
          <CollectionBadge state={cluster.collection.state} />
        </span>
      }
      actions={
        isAdmin && (
          <>
            <Button onClick={startTest}>Test</Button>
            {cluster.inConfigFile ? (
              <ReadOnlyBadge />
            ) : (
              <>
                <ButtonLink href={`/clusters/${id}/edit`}>Edit</ButtonLink>
                <Button
                  onClick={() => void update({ id, input: { enabled: !enabled } }).then(refreshQueries)}
                >
                  {enabled ? 'Pause' : 'Resume'}
                </Button>
                <DeleteClusterButton cluster={cluster} />
              </>
            )}
          </>
        )
      }
    >
      <div className="cluster-facts">
        <Facts facts={factsOf(cluster)} />
      </div>
      {labels.length > 0 && (
        <ul className="cluster-labels" aria-label="Labels">
          {labels.map(({ key, value }) => (
            <li key={key}>{value ? `${key}=${value}` : key}</li>
          ))}
        </ul>
      )}
      <ClusterNotices cluster={cluster} />
      {isAdmin && cluster.relay && <RelaySetup cluster={cluster} />}
      {updating.error && <ErrorNotice error={updating.error} />}
      {testing.fetching && <Testing />}
      {showsTest && !testing.fetching && (
        <>
          {testing.error && <ErrorNotice error={testing.error} retry={startTest} />}
          <UserErrorsNotice userErrors={testing.data?.test.userErrors ?? []} />
          {testing.data?.test.report && (
            <ConnectionReport
              report={testing.data.test.report}
              source={cluster.source}
              close={() => setShowsTest(false)}
            />
          )}
        </>
      )}
    </Panel>
  );
}
