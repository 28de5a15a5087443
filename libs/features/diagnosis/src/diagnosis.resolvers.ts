import { applyDecorators } from '@nestjs/common';
import { Args, ArgsType, Field, Int, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { Component, Histories, TimeRange, toSpan } from '#core/query';
import { Alert } from '#features/alerting';
import { Incident } from '#features/incidents';
import { Access, CostWeight, Execution, pageSize } from '#platform/api';
import { MINUTE_MS } from '#platform/config';
import { Diagnoser } from './diagnoser.js';
import { Finding } from './finding.js';

const DEFAULT_FINDINGS = 10;

@ArgsType()
class FindingsArgs {
  @Field(() => Int, {
    nullable: true,
    defaultValue: DEFAULT_FINDINGS,
    description: 'The most findings to return.',
  })
  first!: number | null;
}

@ArgsType()
class DiagnoseArgs extends FindingsArgs {
  @Field(() => TimeRange, { nullable: true, description: 'The time to explain. The last hour, if omitted.' })
  range?: TimeRange | null;
}

const Diagnosis = (description: string) =>
  applyDecorators(
    ResolveField(() => [Finding], { nullable: true, description }),
    Access('viewer'),
    CostWeight(50_000),
  );

@Resolver(() => Component)
export class ComponentDiagnosisResolver {
  constructor(private readonly diagnoser: Diagnoser) {}

  @Diagnosis(
    'What was unusual in the range, compared with the time before it. The most likely cause is first. Empty if nothing was.',
  )
  async diagnose(@Parent() component: Component, @Args() { range, first }: DiagnoseArgs): Promise<Finding[]> {
    const size = pageSize(first, DEFAULT_FINDINGS);
    return (await this.diagnoser.diagnose(component, toSpan(range, component.history.now))).slice(0, size);
  }
}

@Resolver(() => Alert)
export class AlertDiagnosisResolver {
  constructor(
    private readonly diagnoser: Diagnoser,
    private readonly histories: Histories,
  ) {}

  @Diagnosis(
    "A diagnosis of the alert's component, from 10 minutes before its condition was met until it resolved, or at most 30 minutes after it fired. Null if it has no component.",
  )
  async diagnose(
    @Parent() { cluster, key, since, firedAt, resolvedAt }: Alert,
    @Args() { first }: FindingsArgs,
    @Execution() request: object,
  ): Promise<Finding[] | null> {
    const size = pageSize(first, DEFAULT_FINDINGS);
    const history = this.histories.of(request, cluster);
    const stored = await history.componentByKey(key);
    if (!stored) return null;
    // The list of alerts is read without TypeORM's transformers, so its times are Dates.
    const msOf = (time: number | Date | null): number => (time === null ? Infinity : Number(time));
    const range = {
      start: msOf(since) - 10 * MINUTE_MS,
      end: Math.min(msOf(resolvedAt), msOf(firedAt) + 30 * MINUTE_MS),
    };
    return (await this.diagnoser.diagnose(new Component(history, stored), range)).slice(0, size);
  }
}

@Resolver(() => Incident)
export class IncidentDiagnosisResolver {
  constructor(private readonly diagnoser: Diagnoser) {}

  @Diagnosis(
    "A diagnosis of the incident's component, from 30 minutes before the incident until 2 minutes after it, without the incident itself. Null if the component has expired.",
  )
  async diagnose(
    @Parent() { history, stored, id }: Incident,
    @Args() { first }: FindingsArgs,
  ): Promise<Finding[] | null> {
    const size = pageSize(first, DEFAULT_FINDINGS);
    const component = await history.component(stored.componentId);
    if (!component) return null;
    const range = { start: stored.at.getTime() - 30 * MINUTE_MS, end: stored.at.getTime() + 2 * MINUTE_MS };
    const findings = await this.diagnoser.diagnose(new Component(history, component), range);
    return findings.filter(({ change }) => change?.id !== `incident-${id}`).slice(0, size);
  }
}
