import { Field, Float, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import type { LastRound, Round } from '#core/storage';
import { AllFields, DateTimeScalar } from '#platform/api';

enum CollectionState {
  PENDING = 'PENDING',
  HEALTHY = 'HEALTHY',
  DEGRADED = 'DEGRADED',
  FAILING = 'FAILING',
  PAUSED = 'PAUSED',
}

registerEnumType(CollectionState, {
  name: 'CollectionState',
  description: 'How the last round went.',
  valuesMap: {
    PENDING: { description: 'No round has finished yet.' },
    HEALTHY: { description: 'Every node was collected.' },
    DEGRADED: { description: 'Some nodes were collected, and some were not.' },
    FAILING: { description: 'No node was collected, or rounds are not being stored.' },
    PAUSED: { description: 'The cluster is not enabled.' },
  },
});

@ObjectType({ description: 'Why a node, or the whole cluster, was not collected.' })
@AllFields('viewer')
class CollectionProblem {
  @Field(() => String, { nullable: true, description: 'Null when the problem concerns the whole cluster.' })
  node!: string | null;

  @Field({ description: 'The cause.' })
  message!: string;

  @Field(() => DateTimeScalar, { description: 'When the first of the consecutive failed rounds started.' })
  since!: number;
}

@ObjectType({ description: "The outcome of a cluster's last finished round." })
@AllFields('viewer')
export class CollectionStatus {
  @Field(() => CollectionState, { description: 'The overall outcome.' })
  state!: CollectionState;

  @Field(() => DateTimeScalar, { nullable: true, description: 'When the round finished.' })
  lastRoundAt!: Date | null;

  @Field(() => DateTimeScalar, { nullable: true, description: 'When a round last collected any node.' })
  lastSuccessAt!: Date | null;

  @Field(() => Float, { nullable: true, description: 'How long the round took, in seconds.' })
  roundSeconds!: number | null;

  @Field(() => Int, { description: 'The number of nodes read and stored.' })
  nodesCollected!: number;

  @Field(() => Int, { description: 'The number of nodes that were not collected in the round.' })
  nodesFailed!: number;

  @Field(() => [CollectionProblem], {
    description:
      'Why the last round did not collect every node: for the whole cluster (node is null) or per node.',
  })
  problems!: CollectionProblem[];

  @Field(() => [String], {
    description:
      'Data that is missing or stale, such as owners or limits, because a kind of object cannot be listed.',
  })
  warnings!: string[];

  /** Why rounds are not being stored, or null if they are. A round that reaches no node is still stored. */
  storageProblem!: CollectionProblem | null;
}

function stateOf(enabled: boolean, round: Round | undefined): CollectionState {
  if (!enabled) return CollectionState.PAUSED;
  if (!round) return CollectionState.PENDING;
  if (round.problems.length === 0) return CollectionState.HEALTHY;
  return round.nodesCollected > 0 ? CollectionState.DEGRADED : CollectionState.FAILING;
}

export function toCollectionStatus(enabled: boolean, last: LastRound | undefined): CollectionStatus {
  const round = last?.round;
  return {
    state: stateOf(enabled, round),
    lastRoundAt: round?.finishedAt ?? null,
    lastSuccessAt: last?.lastSuccessAt ?? null,
    roundSeconds: round?.finishedAt
      ? Math.max(0, round.finishedAt.getTime() - round.startedAt.getTime()) / 1000
      : null,
    nodesCollected: round?.nodesCollected ?? 0,
    nodesFailed: round ? round.nodesExpected - round.nodesCollected : 0,
    problems: round?.problems ?? [],
    warnings: round?.warnings ?? [],
    storageProblem: null,
  };
}

/** Turns the last stored status into FAILING, for when later rounds have not been stored. */
export function withStorageProblem(
  last: Readonly<CollectionStatus>,
  problem: CollectionProblem,
): CollectionStatus {
  const nodesFailed = last.nodesCollected + last.nodesFailed;
  return {
    ...last,
    state: CollectionState.FAILING,
    nodesCollected: 0,
    nodesFailed,
    problems: [problem],
    storageProblem: problem,
  };
}

/** Turns a status into PENDING, for a cluster whose rounds begin when its relay connects. */
export function awaitingRelay(
  last: Readonly<CollectionStatus>,
  problem: CollectionProblem,
): CollectionStatus {
  return { ...last, state: CollectionState.PENDING, problems: [problem] };
}
