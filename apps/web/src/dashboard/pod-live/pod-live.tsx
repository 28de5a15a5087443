import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Button } from '../ui/button.js';
import { Panel } from '../ui/panel.js';
import { ErrorNotice, errorText, Loading, Notice } from '../ui/states.js';
import { ContainerList } from './container-list.js';
import { EventList } from './event-list.js';
import { GonePod } from './gone-pod.js';
import { LogsPanel } from './logs/logs-panel.js';
import { ReadLivePod, type LivePod, type PodAddress } from './operations.js';
import { PodStatus } from './pod-status.js';

function LiveParts(address: PodAddress): ReactNode {
  const { data, error, retry } = useRefreshingQuery({ query: ReadLivePod, variables: { ...address } });
  const { isAdmin, readsLogs } = usePermissions();
  const pod = data?.cluster?.pod;
  // The last lines of a pod that goes while it is watched can be had nowhere else.
  const [lastSeen, setLastSeen] = useState<LivePod>();
  if (pod && pod !== lastSeen) setLastSeen(pod);

  function status(): ReactNode {
    if (error?.networkError) return <ErrorNotice error={error} retry={retry} />;
    if (pod) {
      return (
        <>
          <PodStatus clusterId={address.clusterId} pod={pod} />
          <Panel title="Containers now">
            <ContainerList address={address} containers={pod.containers} />
          </Panel>
          <Panel title="Events">
            {pod.events ? (
              <EventList events={pod.events} />
            ) : (
              error && <ErrorNotice error={error} retry={retry} />
            )}
          </Panel>
        </>
      );
    }
    if (error) {
      return (
        <Notice tone="warning">
          <div className="row">
            <p>
              <strong>Status, events and logs cannot be read from the cluster.</strong> {errorText(error)}{' '}
              {isAdmin && (
                <>
                  <Link href="/clusters">Test its connection</Link> for a remedy.
                </>
              )}
            </p>
            <Button onClick={retry}>Try again</Button>
          </div>
        </Notice>
      );
    }
    return data ? data.cluster && <GonePod address={address} /> : <Loading />;
  }

  return (
    <>
      {status()}
      {readsLogs && lastSeen && (
        <LogsPanel key={lastSeen.uid} address={address} containers={lastSeen.containers} />
      )}
    </>
  );
}

/** What the cluster says of a pod now, whatever time the charts show. */
export function PodLive({ clusterId, namespace, name }: PodAddress): ReactNode {
  return (
    <LiveParts
      key={`${clusterId}/${namespace}/${name}`}
      clusterId={clusterId}
      namespace={namespace}
      name={name}
    />
  );
}
