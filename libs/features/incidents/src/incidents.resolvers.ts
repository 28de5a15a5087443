import { Args, ID, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Cluster, ClusterRegistry } from '#core/clusters';
import { LogLine } from '#core/live';
import { Component, Metrics } from '#core/query';
import { UNMEASURED } from '#core/storage';
import {
  Access,
  ApiError,
  batched,
  CurrentCaller,
  Execution,
  parseId,
  selectorArgument,
  type Caller,
} from '#platform/api';
import { MAX_EVENTS_KEPT } from './evidence/evidence-reader.js';
import { LAST_LINES } from './evidence/last-lines.js';
import { IncidentPages } from './incident-pages.js';
import { Incident, IncidentEvent, placeOf, IncidentPage } from './schema/incident.js';
import { DEFAULT_BEFORE_MS, FleetIncidentsArgs, IncidentsArgs, LeadUpArgs } from './schema/inputs.js';
import { IncidentReader } from './storage/incident-reader.js';
import type { Evidence } from './storage/incident.entity.js';

const INCIDENT_ID = /^\d{1,15}$/;
const MAX_EVIDENCE_FIELDS = 500;

/** Serves incidents from the database, whether or not the cluster can be reached. */
@Resolver(() => Cluster)
export class ClusterIncidentsResolver {
  constructor(
    private readonly pages: IncidentPages,
    private readonly registry: ClusterRegistry,
  ) {}

  @Query(() => IncidentPage, { name: 'incidents', description: "The fleet's incidents, the newest first." })
  @Access('viewer')
  async fleetIncidents(
    @Args() args: FleetIncidentsArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<IncidentPage> {
    const clusters = await this.registry.visibleTo(
      caller,
      selectorArgument('clusterSelector', args.clusterSelector),
    );
    const wanted = args.clusterId
      ? clusters.filter(({ id }) => id === parseId(args.clusterId ?? ''))
      : clusters;
    return this.pages.page(request, wanted, args, caller);
  }

  @Query(() => Incident, { nullable: true, description: 'One incident. Null once it has expired.' })
  @Access('viewer')
  async incident(
    @Args('id', { type: () => ID, description: "The incident's id." }) id: string,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<Incident | null> {
    return INCIDENT_ID.test(id.trim())
      ? this.pages.one(request, await this.registry.visibleTo(caller), Number(id))
      : null;
  }

  @ResolveField(() => IncidentPage, { nullable: true, description: 'Its incidents, the newest first.' })
  @Access('viewer')
  incidents(
    @Parent() cluster: Cluster,
    @Args() args: IncidentsArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<IncidentPage> {
    return this.pages.page(request, [cluster], args, caller);
  }
}

@Resolver(() => Incident)
export class IncidentResolver {
  /** How many `logs` and `events` fields each request has resolved. */
  private readonly evidenceFields = new WeakMap<object, number>();

  constructor(private readonly log: IncidentReader) {}

  @ResolveField(() => Component, {
    description:
      'The affected component: the container, the pod for an eviction, or the node for an outage. It may never have been measured.',
  })
  @Access('viewer')
  async component(@Parent() { history, stored }: Incident): Promise<Component> {
    const { clusterId, componentId: id, subject, at } = stored;
    // A component that was last measured before it died can expire before its incident does.
    const expired = {
      ...subject,
      clusterId,
      id,
      shard: UNMEASURED,
      firstSeenAt: at,
      lastSeenAt: at,
      goneAt: at,
      idleSince: null,
      status: null,
    };
    return new Component(history, (await history.component(id)) ?? expired);
  }

  @ResolveField(() => Metrics, {
    nullable: true,
    description:
      'Usage and limits leading up to the incident. Null if no round had measured the component by then.',
  })
  @Access('viewer')
  async metrics(@Parent() incident: Incident, @Args() { before }: LeadUpArgs): Promise<Metrics | null> {
    const component = await this.component(incident);
    if (component.stored.shard === UNMEASURED || component.firstSeenAt > incident.at) return null;
    const timeline = await incident.history.inWindowBefore(
      incident.at.getTime(),
      before ?? DEFAULT_BEFORE_MS,
    );
    return new Metrics(component, timeline);
  }

  @ResolveField(() => [IncidentEvent], {
    nullable: true,
    description: `The pod's or node's latest ${MAX_EVENTS_KEPT} events, the latest first. Null if they were not read, or not kept.`,
  })
  @Access('viewer')
  async events(@Parent() incident: Incident, @Execution() request: object): Promise<IncidentEvent[] | null> {
    const place = placeOf(incident);
    return (await this.evidence(incident, request))?.events?.map((event) => ({ ...event, place })) ?? null;
  }

  @ResolveField(() => [LogLine], {
    nullable: true,
    description: `The container's last ${LAST_LINES} lines, kept even after its pod is deleted. If null, whyNoLogs gives the reason.`,
  })
  @Access('logs')
  async logs(
    @Parent() incident: Incident,
    @Execution() request: object,
  ): Promise<Omit<LogLine, 'order'>[] | null> {
    const log = (await this.evidence(incident, request))?.log;
    const names = { pod: incident.stored.subject.pod ?? '', container: incident.container ?? '' };
    return (
      log?.lines.map((line, index) => ({ ...line, ...names, afterGap: log.truncated && index === 0 })) ?? null
    );
  }

  private evidence({ history, id }: Incident, request: object): Promise<Evidence | null> {
    const asked = (this.evidenceFields.get(request) ?? 0) + 1;
    this.evidenceFields.set(request, asked);
    if (asked > MAX_EVIDENCE_FIELDS) {
      throw new ApiError(
        'LIMIT_EXCEEDED',
        `A reply may hold at most ${MAX_EVIDENCE_FIELDS} lists of incidents' logs or events. Use a smaller page.`,
      );
    }
    const load = history.memoize(['evidence'], () =>
      batched((ids: readonly number[]) => this.log.evidence(history.cluster.id, ids)),
    );
    return load(id);
  }
}
