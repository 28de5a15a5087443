import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { Component, Histories } from '#core/query';
import { Access, CurrentCaller, Execution, Label, toLabelList, type Caller } from '#platform/api';
import { Settings } from '#platform/config';
import { AlertList } from './alert-list.js';
import { Alert, AlertPage, AlertsArgs } from './alert.js';

@Resolver(() => Alert)
export class AlertsResolver {
  constructor(
    private readonly list: AlertList,
    private readonly histories: Histories,
    private readonly settings: Settings,
  ) {}

  @Query(() => AlertPage, { description: "The fleet's alerts, silenced ones included." })
  @Access('viewer')
  alerts(@Args() args: AlertsArgs, @CurrentCaller() caller: Caller): Promise<AlertPage> {
    return this.list.page(args, caller);
  }

  @ResolveField(() => [Label], {
    description:
      "Its rule's labels, and those of its component that KUBETIDE_EXPORTED_LABELS names, inherited as in usage reports.",
  })
  @Access('viewer')
  labels(@Parent() { labelMap, ruleLabels }: Alert): Label[] {
    return toLabelList(labelMap ?? {}).filter(
      ({ key, value }) =>
        value !== '' && (Object.hasOwn(ruleLabels, key) || this.settings.exportedLabels.includes(key)),
    );
  }

  @ResolveField(() => Component, {
    nullable: true,
    description:
      'The component that the alert is about. Null if it has never been measured, such as a Pending pod.',
  })
  @Access('viewer')
  async component(
    @Parent() { cluster, key }: Alert,
    @Execution() request: object,
  ): Promise<Component | null> {
    const history = this.histories.of(request, cluster);
    const stored = await history.componentByKey(key);
    return stored ? new Component(history, stored) : null;
  }
}
