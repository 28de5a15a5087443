import { Args, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { Cluster, ClusterRegistry } from '#core/clusters';
import { Level } from '#core/processing';
import { Histories, spanCursor, toSpan, toComponentMatch } from '#core/query';
import { visibilityTerms, componentTerms } from '#core/storage';
import {
  Access,
  badInput,
  CurrentCaller,
  cutPage,
  decodeCursor,
  Execution,
  pageSize,
  selectorArgument,
  type Caller,
} from '#platform/api';
import { Clock } from '#platform/config';
import { FleetRolloutsArgs, Rollout, ROLLOUT_COLUMNS, RolloutPage, RolloutsArgs } from './rollout.js';

const cursorSchema = z.object({ span: spanCursor, at: spanCursor.shape.end, rollout: z.int() });

type Row = Pick<Rollout, 'id' | 'at'> & { clusterId: number };

@Resolver(() => Cluster)
export class RolloutsResolver {
  constructor(
    private readonly dataSource: DataSource,
    private readonly histories: Histories,
    private readonly registry: ClusterRegistry,
    private readonly clock: Clock,
  ) {}

  @Query(() => RolloutPage, {
    name: 'rollouts',
    description: "Changes to the pod templates of the fleet's workloads, the newest first.",
  })
  @Access('viewer')
  async fleetRollouts(
    @Args() args: FleetRolloutsArgs,
    @CurrentCaller() caller: Caller,
    @Execution() request: object,
  ): Promise<RolloutPage> {
    const clusters = await this.registry.visibleTo(
      caller,
      selectorArgument('clusterSelector', args.clusterSelector),
    );
    return this.page(clusters, args, request);
  }

  @ResolveField(() => RolloutPage, {
    nullable: true,
    description: "Changes to its workloads' pod templates, the newest first.",
  })
  @Access('viewer')
  rollouts(
    @Parent() cluster: Cluster,
    @Args() args: RolloutsArgs,
    @Execution() request: object,
  ): Promise<RolloutPage> {
    return this.page([cluster], args, request);
  }

  private async page(
    clusters: readonly Cluster[],
    args: RolloutsArgs,
    request: object,
  ): Promise<RolloutPage> {
    if (typeof args.filter?.alive === 'boolean') throw badInput('filter.alive does not apply to rollouts.');
    const byId = new Map(clusters.map((cluster) => [cluster.id, cluster]));
    const size = pageSize(args.first);
    const cursor = decodeCursor(args.after, cursorSchema);
    const span = cursor?.span ?? toSpan(args.range, this.clock.now());
    const values: unknown[] = [[...byId.keys()], new Date(span.start), new Date(span.end)];
    const terms = [
      ...visibilityTerms(clusters, values),
      ...componentTerms(toComponentMatch(args.filter, Level.WORKLOAD), values, { table: 'rollout' }),
    ];
    const matching = `FROM rollout WHERE ${['cluster_id = ANY($1) AND last_at >= $2 AND at < $3', ...terms].join(' AND ')}`;

    const found = await this.dataSource.query<Row[]>(
      `SELECT ${ROLLOUT_COLUMNS} ${matching}
         AND (at, id) < ($${values.length + 1}, $${values.length + 2})
       ORDER BY at DESC, id DESC LIMIT $${values.length + 3}`,
      [...values, new Date(cursor?.at ?? span.end), cursor?.rollout ?? 0, size + 1],
    );
    const { items, pageInfo } = cutPage(found, size, ({ at, id }) => ({
      span,
      at: at.getTime(),
      rollout: id,
    }));
    const count = () => this.dataSource.query<[{ count: number }]>(`SELECT count(*) ${matching}`, values);
    return {
      items: items.map(({ clusterId, ...row }) =>
        Object.assign(new Rollout(this.histories.of(request, byId.get(clusterId) as Cluster)), row),
      ),
      pageInfo,
      get totalCount() {
        return count().then(([row]) => row.count);
      },
    };
  }
}
