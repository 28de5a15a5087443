import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { usePermissions } from '../api/permissions.js';
import { formatSpan } from '../format/time.js';
import { clockFor, clockOf } from '../history/clock.js';
import { childLevels } from '../history/filters.js';
import { levelNames } from '../history/identity.js';
import { IncidentMarkers } from '../incidents/incident-markers.js';
import { SubjectIncidents } from '../incidents/subject-incidents.js';
import { pathOf, type Subject } from '../navigation/paths.js';
import { RangePicker } from '../navigation/range-picker.js';
import { setParams, useParams } from '../navigation/use-params.js';
import { useRange } from '../navigation/use-range.js';
import { PodLive } from '../pod-live/pod-live.js';
import { WorkloadRecommendations } from '../recommendations/workload-recommendations.js';
import { ResourceCharts } from '../resources/resource-charts.js';
import { RolloutMarkers } from '../rollouts/rollout-markers.js';
import { RolloutsPanel } from '../rollouts/rollouts-panel.js';
import { useRollouts } from '../rollouts/use-rollouts.js';
import { ChildrenPanel } from '../tables/children-panel.js';
import { ComponentStatus } from '../tables/component-status.js';
import { CollectionBadge } from '../ui/collection-badge.js';
import { NoAnswer } from '../ui/no-answer.js';
import { Page } from '../ui/page.js';
import { Select } from '../ui/select.js';
import { Empty, ErrorNotice, Loading, Notice } from '../ui/states.js';
import { ancestorsOf } from './ancestors.js';
import { ClusterFacts } from './cluster-facts.js';
import { CollectionNotice } from './collection-notice.js';
import { ComponentFacts } from './component-facts.js';
import './subject-page.css';
import { TroubledPodsButton } from './troubled-pods-button.js';
import { Unmeasured } from './unmeasured.js';
import { useLiveSubject } from './use-live-subject.js';
import { useSubject } from './use-subject.js';

/** The page of a cluster, or of anything in one. */
export function SubjectPage({ subject }: { subject: Subject }): ReactNode {
  const { clusterId, level } = subject;
  const { input, linkTo, past } = useRange();
  const { query, namesakes, component, searching } = useSubject(subject);
  const { live, liveKnown, nameReused } = useLiveSubject(clusterId, component);
  const { namespaces } = usePermissions();
  const chosenId = useParams().get('id');
  const rollouts = useRollouts(clusterId, component);

  const cluster = query.data?.cluster;
  if (cluster === null && !query.error) {
    return (
      <Empty title="There is no such cluster">
        It may have been deleted. Choose another from the <Link href="/">fleet</Link>.
      </Empty>
    );
  }
  if (!cluster) return <NoAnswer query={query} />;

  const { state } = cluster.collection;
  const inRange = component !== undefined && namesakes.includes(component);
  const shown = { ...subject, id: inRange || chosenId ? component?.id : undefined };
  const scope = {
    subject: shown,
    clusterName: cluster.name,
    clock: clockOf(cluster),
    reachable: state === 'HEALTHY' || state === 'DEGRADED',
  };
  // The status and logs of a later pod of the same name would pass for this one's.
  const superseded = inRange && nameReused;
  const holdsPods = childLevels[level].includes('POD');
  const crumbs = [
    { label: 'Fleet', href: linkTo() },
    ...(level === 'CLUSTER' ? [] : [{ label: cluster.name, href: linkTo({ clusterId, level: 'CLUSTER' }) }]),
    ...ancestorsOf(subject, component).map((each) => ({ label: each.name, href: linkTo(each, each.id) })),
  ];
  const badges = (
    <>
      <span className="subject-kind muted">
        {level === 'WORKLOAD' ? subject.kind : levelNames[level].one}
      </span>
      {level === 'CLUSTER' && <CollectionBadge state={state} />}
      {component && live && <ComponentStatus component={{ ...live, ...component }} liveKnown={liveKnown} />}
      {holdsPods && !past && <TroubledPodsButton subject={subject} />}
    </>
  );

  return (
    <Page
      title={level === 'CLUSTER' ? cluster.name : subject.name}
      crumbs={crumbs}
      badges={badges}
      actions={<RangePicker />}
    >
      {query.error && <ErrorNotice error={query.error} retry={query.retry} />}
      {!past && <CollectionNotice cluster={cluster} subject={subject} />}
      {superseded && (
        <Notice tone="neutral">
          <p>
            This pod has gone, and another has its name.{' '}
            <Link href={pathOf(subject)}>Show the current one</Link>.
          </p>
        </Notice>
      )}
      <div className="subject-details row">
        {level === 'CLUSTER' ? (
          <ClusterFacts clusterId={clusterId} cluster={cluster} />
        ) : (
          component && <ComponentFacts clusterId={clusterId} component={component} live={live} />
        )}
        {inRange && namesakes.length > 1 && (
          <Select
            label="Which one of this name"
            choices={namesakes.map(({ id, firstSeenAt, lastSeenAt }) => ({
              id,
              label: `Ran ${formatSpan(firstSeenAt, lastSeenAt)}`,
            }))}
            value={component.id}
            onChange={(id) => setParams({ id })}
          />
        )}
      </div>
      {inRange && (
        <IncidentMarkers subject={shown} range={input} frozen={past}>
          <RolloutMarkers rollouts={rollouts}>
            <ResourceCharts
              scope={{ ...scope, clock: clockFor(component, scope.clock) }}
              componentId={component.id}
            />
          </RolloutMarkers>
        </IncidentMarkers>
      )}
      {level === 'CLUSTER' && namespaces ? (
        <p className="muted">Your key shows only these namespaces: {namespaces.join(', ')}.</p>
      ) : (
        !inRange && (searching ? <Loading /> : <Unmeasured level={level} component={component} />)
      )}
      <RolloutsPanel rollouts={rollouts} />
      {/* The pod that now has the name may die before it is ever measured, and then has no id to ask for. */}
      <SubjectIncidents subject={nameReused && !chosenId ? subject : shown} />
      {level === 'WORKLOAD' && <WorkloadRecommendations subject={subject} />}
      {(inRange || holdsPods) && <ChildrenPanel scope={scope} />}
      {level === 'POD' && (
        <PodLive
          clusterId={clusterId}
          namespace={subject.namespace}
          name={subject.name}
          superseded={superseded}
        />
      )}
    </Page>
  );
}
