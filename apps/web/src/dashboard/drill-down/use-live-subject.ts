import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import type { Identity } from '../history/identity.js';
import { LiveStatus, liveSwitches } from '../tables/live-status.js';

const LiveSubject = graphql(
  `
    query LiveSubject(
      $clusterId: ID!
      $id: ID!
      $namespace: String!
      $name: String!
      $isPod: Boolean!
      $withPod: Boolean!
      $withNode: Boolean!
      $withNamespace: Boolean!
      $withWorkload: Boolean!
      $withClaim: Boolean!
    ) {
      cluster(id: $clusterId) {
        namesake: pod(namespace: $namespace, name: $name) @include(if: $isPod) {
          uid
        }
        component(id: $id) {
          ...LiveStatus
          pod: livePod @include(if: $withPod) {
            claimNames
            containers {
              name
              image
              restarts
            }
          }
          node: liveNode @include(if: $withNode) {
            roles
            kubeletVersion
            osImage
            architecture
            internalIp
            podCount
            podCapacity
            createdAt
          }
          workload: liveWorkload @include(if: $withWorkload) {
            schedule
            createdAt
            containers {
              image
            }
          }
          claim: liveClaim @include(if: $withClaim) {
            storageClass
            accessModes
            volume
            createdAt
            pods(first: 10) {
              items {
                name
              }
            }
          }
        }
      }
    }
  `,
  [LiveStatus],
);

export type LiveSubject = NonNullable<NonNullable<ResultOf<typeof LiveSubject>['cluster']>['component']>;

/** Asked apart from the history, which must not wait for a cluster that is down. */
export function useLiveSubject(
  clusterId: string,
  component: Identity | undefined,
): { live: LiveSubject | undefined; liveKnown: boolean; nameReused: boolean } {
  const { data, error, outdated } = useRefreshingQuery({
    query: LiveSubject,
    variables: {
      clusterId,
      id: component?.id ?? '',
      namespace: component?.namespace ?? '',
      name: component?.name ?? '',
      isPod: component?.level === 'POD',
      ...liveSwitches(component?.level ?? null),
    },
    pause: !component || component.level === 'CLUSTER',
  });
  const live = outdated ? undefined : (data?.cluster?.component ?? undefined);
  const liveKnown = live !== undefined && !error;
  return { live, liveKnown, nameReused: liveKnown && !live.livePod && Boolean(data?.cluster?.namesake) };
}
