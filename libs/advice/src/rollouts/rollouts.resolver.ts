import { Args, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { DataSource } from 'typeorm';
import { z } from 'zod';
import { badInput, cutPage, decodeCursor, Execution, pageSize } from '#api';
import { Cluster } from '#clusters';
import { Level } from '#processing';
import { Histories, spanCursor, toSpan, toSubjectMatch } from '#query';
import { namespaceTerms, subjectTerms } from '#storage';
import { Rollout, RolloutPage, RolloutsArgs } from './rollout.js';

const cursorSchema = z.object({ span: spanCursor, rollout: z.int() });

@Resolver(() => Cluster)
export class RolloutsResolver {
  constructor(
    private readonly dataSource: DataSource,
    private readonly histories: Histories,
  ) {}

  @ResolveField(() => RolloutPage, {
    nullable: true,
    description: "When its workloads' images or resources changed.",
  })
  async rollouts(
    @Parent() cluster: Cluster,
    @Args() args: RolloutsArgs,
    @Execution() request: object,
  ): Promise<RolloutPage> {
    if (typeof args.filter?.alive === 'boolean') throw badInput('filter.alive makes no sense for rollouts.');
    const history = this.histories.of(request, cluster);
    const size = pageSize(args.first);
    const cursor = decodeCursor(args.after, cursorSchema);
    const span = cursor?.span ?? toSpan(args.range, history.now);
    const values: unknown[] = [cluster.id, new Date(span.start), new Date(span.end)];
    const terms = [
      ...namespaceTerms(cluster.visibleNamespaces, values),
      ...subjectTerms(toSubjectMatch(args.filter, Level.WORKLOAD), values),
    ];
    const matching = `FROM rollout WHERE ${['cluster_id = $1 AND at >= $2 AND at < $3', ...terms].join(' AND ')}`;

    const found = await this.dataSource.query<Pick<Rollout, 'id'>[]>(
      `SELECT id, at, key, namespace, workload_kind AS "workloadKind", workload, changes ${matching}
         AND id < $${values.length + 1} ORDER BY id DESC LIMIT $${values.length + 2}`,
      [...values, cursor?.rollout ?? Number.MAX_SAFE_INTEGER, size + 1],
    );
    const { items, pageInfo } = cutPage(found, size, ({ id }) => ({ span, rollout: id }));
    const count = () => this.dataSource.query<[{ count: number }]>(`SELECT count(*) ${matching}`, values);
    return {
      items: items.map((row) => Object.assign(new Rollout(history), row)),
      pageInfo,
      get totalCount() {
        return count().then(([row]) => row.count);
      },
    };
  }
}
