import { Args, Int, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { InjectRepository } from '@nestjs/typeorm';
import { IsNull, Repository } from 'typeorm';
import { ClusterRegistry } from '#core/clusters';
import {
  Access,
  Execution,
  parseId,
  CurrentCaller,
  InputErrors,
  isOperator,
  WithheldIf,
  type Caller,
} from '#platform/api';
import { TimeSlice } from '#platform/common';
import { confine, seesWhole, normalizeFilter } from '#features/notifications';
import { AlertEntity } from '../alerts/alert.entity.js';
import { Silence, SilenceConditionArgs } from './silence.js';
import { matcherOf, type SilenceConditions } from './silences.js';

/** A malformed id becomes 0, which matches no alert. */
const toId = (text: string | null | undefined): number | null =>
  typeof text === 'string' ? (parseId(text) ?? 0) : null;

/** Counts matches with the same code that applies silences, so the two always agree. */
@Resolver(() => Silence)
export class SilenceCountsResolver {
  /** All the silences of one reply share one read of the alerts. */
  private readonly active = new WeakMap<object, Promise<AlertEntity[]>>();

  constructor(
    @InjectRepository(AlertEntity) private readonly alerts: Repository<AlertEntity>,
    private readonly registry: ClusterRegistry,
  ) {}

  @ResolveField(() => Int, {
    nullable: true,
    description:
      'How many firing or pending alerts it matches, including those that another silence matches too.',
  })
  @Access('rules')
  @WithheldIf((caller, silence: Silence) => !seesWhole(caller, silence))
  alertCount(@Parent() silence: Silence, @Execution() request: object): Promise<number> {
    return this.count(silence, request);
  }

  @Query(() => Int, {
    description: 'How many firing or pending alerts a silence with these conditions would match.',
  })
  @Access('rules')
  silenceAlertCount(
    @Args() { ruleId, clusterId, filter }: SilenceConditionArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<number> {
    const conditions = {
      ruleId: toId(ruleId),
      clusterId: toId(clusterId),
      filter: normalizeFilter(filter, undefined, new InputErrors()),
    };
    const scope = isOperator(caller) ? confine(caller, conditions, null, new InputErrors()) : null;
    return this.count({ ...conditions, scope }, request);
  }

  private async count(conditions: SilenceConditions, request: object): Promise<number> {
    const matches = matcherOf(conditions);
    const active = this.active.get(request) ?? this.alerts.findBy({ resolvedAt: IsNull() });
    this.active.set(request, active);
    const alerts = await active;
    const clusters = new Map((await this.registry.list(undefined, 'request')).map((each) => [each.id, each]));
    // One reply can count up to 1,000 silences, so each count yields to the event loop.
    await new TimeSlice().yield();
    return alerts.filter((alert) => {
      const cluster = clusters.get(alert.clusterId);
      return cluster && matches(alert, cluster);
    }).length;
  }
}
