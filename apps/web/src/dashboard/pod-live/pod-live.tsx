import { useState, type ReactNode } from 'react';
import { Link } from 'wouter';
import { errorText } from '../api/page-wording.js';
import { usePermissions, allowedAt } from '../api/permissions.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import { Button } from '../ui/button.js';
import { Panel } from '../ui/panel.js';
import { ErrorNotice, Loading, Notice } from '../ui/states.js';
import { ContainerList } from './container-list.js';
import { DeletedPod } from './deleted-pod.js';
import { EventList } from './event-list.js';
import { LogsPanel } from './logs/logs-panel.js';
import { ReadLivePod, type LivePod, type PodAddress } from './operations.js';
import { PodStatus } from './pod-status.js';

/** How many successive pods with the same name keep their logs on the page. */
const MAX_LOGS = 4;

interface PodLiveProps extends PodAddress {
  /** True if the page is about an earlier pod with this name. The current pod's status and log are then hidden. */
  superseded: boolean;
}

function LiveParts({ superseded, ...address }: PodLiveProps): ReactNode {
  const { data, error, retry } = useRefreshingQuery({ query: ReadLivePod, variables: { ...address } });
  const permissions = usePermissions();
  const { isAdmin } = permissions;
  const { readsLogs } = allowedAt(permissions, address.clusterId, address.namespace);
  const pod = data?.cluster?.pod;
  // Pods that are deleted while the page is open keep their log panels, because those lines exist nowhere else.
  const [seen, setSeen] = useState<LivePod[]>([]);
  if (pod && pod !== seen.at(-1))
    setSeen([...seen.filter(({ uid }) => uid !== pod.uid), pod].slice(-MAX_LOGS));
  const isAbsent = pod === null && !error;
  const isDeleted = (each: LivePod): boolean => isAbsent || each !== seen.at(-1);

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
    return data ? data.cluster && <DeletedPod address={address} /> : <Loading />;
  }

  return (
    <>
      {!superseded && status()}
      {readsLogs &&
        seen
          .filter((each) => !superseded || isDeleted(each))
          .map((each) => (
            <LogsPanel key={each.uid} address={address} pod={each} isDeleted={isDeleted(each)} />
          ))}
    </>
  );
}

/** Shows a pod's current status, events and logs, whatever time range the charts show. */
export function PodLive(props: PodLiveProps): ReactNode {
  return <LiveParts key={`${props.clusterId}/${props.namespace}/${props.name}`} {...props} />;
}
