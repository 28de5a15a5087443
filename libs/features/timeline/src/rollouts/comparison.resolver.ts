import { Args, ArgsType, Field, Float, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { sumBy } from 'es-toolkit';
import { DataSource } from 'typeorm';
import { Level, WHOLE } from '#core/processing';
import { metricEnum, type ClusterHistory } from '#core/query';
import { floorTo, Statistic, type ComponentEntity, type Span } from '#core/storage';
import { Access, AllFields, CostWeight, DurationScalar } from '#platform/api';
import { HOUR_MS, Settings } from '#platform/config';
import { Rollout } from './rollout.js';

/** Each side of a comparison averages at most this many pods. */
const MAX_PODS = 100;
const MAX_CANDIDATES = 1000;

const POD_METRICS = Object.values(metricEnum.type).filter((metric) => {
  const { resource, field } = metricEnum.of(metric);
  return resource.levelsOf(field).includes(Level.POD);
});

@ObjectType({
  description: "A metric's average for one pod, before and after a rollout, in the metric's unit.",
})
@AllFields('viewer')
class MetricComparison {
  @Field(() => metricEnum.type, { description: 'What was measured.' })
  metric!: string;

  @Field(() => Float, { nullable: true, description: 'Null if no pod had a value before the rollout.' })
  before!: number | null;

  @Field(() => Float, { nullable: true, description: 'Null if no pod that started after it had a value.' })
  after!: number | null;
}

@ArgsType()
class ComparisonArgs {
  @Field(() => DurationScalar, {
    nullable: true,
    defaultValue: HOUR_MS,
    description:
      "How much time to average on each side of the rollout. It stops at the workload's other rollouts.",
  })
  window!: number | null;
}

/** Returns the average of each of `POD_METRICS` over the pods, weighted by how long each pod was measured. */
async function averages(history: ClusterHistory, span: Span, pods: readonly ComponentEntity[]) {
  if (pods.length === 0) return [];
  const windowHistory = await history.inWindow({ range: span });
  history.budget.components.spend(pods.length);
  const averageOf = async (metric: string): Promise<number | null> => {
    const { resource, field } = metricEnum.of(metric);
    const results = await Promise.all(
      pods.map((component) =>
        windowHistory.series[resource.name]({ component, device: WHOLE, field, stepped: false }),
      ),
    );
    const seconds = sumBy(results, ({ whole }) => whole.seconds);
    const sum = sumBy(results, ({ whole }) => (whole.get(Statistic.AVERAGE) ?? 0) * whole.seconds);
    return seconds > 0 ? sum / seconds : null;
  };
  return Promise.all(POD_METRICS.map(averageOf));
}

@Resolver(() => Rollout)
export class ComparisonResolver {
  constructor(
    private readonly settings: Settings,
    private readonly dataSource: DataSource,
  ) {}

  @ResolveField(() => [MetricComparison], {
    nullable: true,
    description:
      'Compares the pods from before the rollout with those that started after it. Values are for one pod, so ' +
      'that scaling does not look like a change. A metric without a value on either side is left out.',
  })
  @Access('viewer')
  @CostWeight(2000)
  async comparison(
    @Parent() rollout: Rollout,
    @Args() { window }: ComparisonArgs,
  ): Promise<MetricComparison[]> {
    const { history, cluster, namespace, workloadKind, workload } = rollout;
    // The round in which the rollout happened may already have measured a new pod.
    const at = floorTo(rollout.at.getTime(), this.settings.intervalMs);
    const length = Math.max(window ?? HOUR_MS, this.settings.intervalMs);
    const { start, end } = await this.betweenOtherRollouts(rollout, at);
    const [earlier, later] = [
      { start: Math.max(start, at - length), end: at },
      { start: at, end: Math.min(end, at + length) },
    ];
    const podsDuring = (during: Span) =>
      history.services.catalog.inNameOrder(
        { cluster, level: Level.POD, namespace, workloadKind, workload, during },
        MAX_CANDIDATES,
      );
    const [podsBefore, podsAfter] = await Promise.all([podsDuring(earlier), podsDuring(later)]);
    const newPods = podsAfter.filter(({ firstSeenAt }) => firstSeenAt.getTime() >= at);
    // Under an operator, a rollout replaces the pods of only one role.
    const roles = new Set(newPods.map(({ role }) => role));
    const oldPods = podsBefore.filter(({ role }) => roles.size === 0 || roles.has(role));
    const [before, after] = await Promise.all([
      averages(history, earlier, oldPods.slice(0, MAX_PODS)),
      averages(history, later, newPods.slice(0, MAX_PODS)),
    ]);
    return POD_METRICS.map((metric, index) => ({
      metric,
      before: before[index] ?? null,
      after: after[index] ?? null,
    })).filter((each) => (each.before ?? each.after) !== null);
  }

  /** Returns the time between the previous rollout and the next, so that an undo does not hide a bad rollout. */
  private async betweenOtherRollouts(
    { cluster, namespace, workload, key }: Rollout,
    round: number,
  ): Promise<Span> {
    const { intervalMs } = this.settings;
    const [{ previous, next }] = await this.dataSource.query<[Record<'previous' | 'next', Date | null>]>(
      `SELECT max(at) FILTER (WHERE at < $5) AS previous, min(at) FILTER (WHERE at >= $6) AS next
       FROM rollout WHERE cluster_id = $1 AND namespace = $2 AND workload = $3 AND key = $4`,
      [cluster.id, namespace, workload, key, new Date(round), new Date(round + intervalMs)],
    );
    return {
      // The previous rollout's own round measured the pods that it replaced, so it is used only if there is no other.
      start: previous
        ? Math.min(floorTo(previous.getTime(), intervalMs) + intervalMs, round - intervalMs)
        : 0,
      end: next ? floorTo(next.getTime(), intervalMs) : Infinity,
    };
  }
}
