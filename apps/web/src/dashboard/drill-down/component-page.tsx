import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions, namespacesIn } from '../api/permissions.js';
import { SelectionAction } from '../charts/time-chart.js';
import { DiagnoseButton, useIsDiagnosing } from '../diagnosis/diagnose-button.js';
import { ComponentDiagnosis } from '../diagnosis/diagnosis-panel.js';
import { formatSpan } from '../format/time.js';
import { overlayLink } from '../groups/grouping.js';
import { collectionTimesOf, timesForComponent } from '../history/collection-times.js';
import { levelNames } from '../history/component-identity.js';
import { childLevels } from '../history/filters.js';
import { ComponentIncidents } from '../incidents/component-incidents.js';
import { pathOf, type ComponentAddress } from '../navigation/paths.js';
import { RangePicker } from '../navigation/range-picker.js';
import { rangeParams, spanOf } from '../navigation/range.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { PodLive } from '../pod-live/pod-live.js';
import { WorkloadRecommendations } from '../recommendations/workload-recommendations.js';
import { ResourceCharts } from '../resources/resource-charts.js';
import { ChildrenPanel } from '../tables/children-panel.js';
import { ComponentStatus } from '../tables/component-status.js';
import { ChangeMarkers } from '../timeline/change-markers.js';
import { ComponentChanges } from '../timeline/component-changes.js';
import { CollectionBadge } from '../ui/collection-badge.js';
import { LoadingOrError } from '../ui/loading-or-error.js';
import { Page } from '../ui/page.js';
import { Select } from '../ui/select.js';
import { Empty, ErrorNotice, Loading, Notice } from '../ui/states.js';
import { ancestorsOf } from './ancestors.js';
import { ClusterFacts } from './cluster-facts.js';
import { CollectionNotice } from './collection-notice.js';
import { ComponentFacts } from './component-facts.js';
import './component-page.css';
import { NoSamplesPanel } from './no-samples-panel.js';
import { NotReadyPodsButton } from './not-ready-pods-button.js';
import { useComponent } from './use-component.js';
import { useLiveObject } from './use-live-object.js';

/** The page of a cluster, node, namespace, workload, pod, container or PVC. */
export function ComponentPage({ address }: { address: ComponentAddress }): ReactNode {
  const { clusterId, level } = address;
  const { range, input, linkTo, past } = useRange();
  const { query, sameName, component, searching } = useComponent(address);
  const { live, liveKnown, nameReused } = useLiveObject(clusterId, component);
  const namespaces = namespacesIn(usePermissions(), clusterId);
  const chosenId = useParams().get('id');
  const isDiagnosing = useIsDiagnosing();

  const cluster = query.data?.cluster;
  if (cluster === null && !query.error) {
    return (
      <Empty title="There is no such cluster">
        It may have been deleted. Choose another from the <Link href="/">fleet</Link>.
      </Empty>
    );
  }
  if (!cluster) return <LoadingOrError query={query} />;

  const { state } = cluster.collection;
  const inRange = component !== undefined && sameName.includes(component);
  const shown = { ...address, id: inRange || chosenId ? component?.id : undefined };
  const scope = {
    address: shown,
    clusterName: cluster.name,
    collectionTimes: collectionTimesOf(cluster),
    reachable: state === 'HEALTHY' || state === 'DEGRADED',
  };
  // If a newer pod has this name, its status and logs must not be shown as this pod's.
  const superseded = inRange && nameReused;
  const holdsPods = childLevels[level].includes('POD');
  const crumbs = [
    { label: 'Fleet', href: linkTo() },
    ...(level === 'CLUSTER' ? [] : [{ label: cluster.name, href: linkTo({ clusterId, level: 'CLUSTER' }) }]),
    ...ancestorsOf(address, component).map((each) => ({ label: each.name, href: linkTo(each, each.id) })),
  ];
  // The range is fixed, so that a link to the diagnosis gives the same findings later.
  const diagnose = inRange && <DiagnoseButton params={() => rangeParams(spanOf(range, Date.now()))} />;
  const badges = (
    <>
      <span className="component-kind muted">
        {level === 'WORKLOAD' ? address.kind : levelNames[level].one}
      </span>
      {level === 'CLUSTER' && <CollectionBadge state={state} />}
      {component && live && <ComponentStatus component={{ ...live, ...component }} liveKnown={liveKnown} />}
      {holdsPods && !past && <NotReadyPodsButton address={address} />}
    </>
  );

  return (
    <Page
      title={level === 'CLUSTER' ? cluster.name : address.name}
      crumbs={crumbs}
      badges={badges}
      actions={
        <>
          <RangePicker />
          {diagnose}
        </>
      }
    >
      {query.error && <ErrorNotice error={query.error} retry={query.retry} />}
      {!past && <CollectionNotice cluster={cluster} address={address} />}
      {superseded && (
        <Notice tone="neutral">
          <p>
            This pod was deleted, and a new pod has the same name.{' '}
            <Link href={pathOf(address)}>Show the current one</Link>.
          </p>
        </Notice>
      )}
      <div className="component-details row">
        {level === 'CLUSTER' ? (
          <ClusterFacts clusterId={clusterId} cluster={cluster} />
        ) : (
          component && <ComponentFacts clusterId={clusterId} component={component} live={live} />
        )}
        {address.level === 'WORKLOAD' && <Link href={overlayLink(address, range)}>Across clusters</Link>}
        {inRange && sameName.length > 1 && (
          <Select
            label="Which one of this name"
            choices={sameName.map(({ id, firstSeenAt, lastSeenAt }) => ({
              id,
              label: `Ran ${formatSpan(firstSeenAt, lastSeenAt)}`,
            }))}
            value={component.id}
            onChange={(id) => setParams({ id })}
          />
        )}
      </div>
      {inRange && isDiagnosing && <ComponentDiagnosis clusterId={clusterId} componentId={component.id} />}
      {inRange && (
        <ChangeMarkers clusterId={clusterId} componentId={component.id} range={input} frozen={past}>
          <SelectionAction value={diagnose}>
            <ResourceCharts
              scope={{ ...scope, collectionTimes: timesForComponent(component, scope.collectionTimes) }}
              componentId={component.id}
            />
          </SelectionAction>
        </ChangeMarkers>
      )}
      {level === 'CLUSTER' && namespaces ? (
        <p className="muted">You can see only these namespaces: {namespaces.join(', ')}.</p>
      ) : (
        !inRange && (searching ? <Loading /> : <NoSamplesPanel level={level} component={component} />)
      )}
      {component && <ComponentChanges clusterId={clusterId} componentId={component.id} />}
      {/* The pod that now has this name may die before it is measured. It then has no id, so incidents are found by name. */}
      <ComponentIncidents address={nameReused && !chosenId ? address : shown} />
      {level === 'WORKLOAD' && <WorkloadRecommendations address={address} />}
      {(inRange || holdsPods) && <ChildrenPanel scope={scope} />}
      {level === 'POD' && (
        <PodLive
          clusterId={clusterId}
          namespace={address.namespace}
          name={address.name}
          superseded={superseded}
        />
      )}
    </Page>
  );
}
