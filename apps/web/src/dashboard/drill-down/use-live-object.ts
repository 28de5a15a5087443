import { graphql, type ResultOf } from '../api/graphql.js';
import { useRefreshingQuery } from '../api/use-refreshing-query.js';
import type { ComponentIdentity } from '../history/component-identity.js';
import { LiveStatus, liveStatusVariables } from '../tables/live-status.js';

const LiveObject = graphql(
  `
    query LiveObject(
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
        currentPod: pod(namespace: $namespace, name: $name) @include(if: $isPod) {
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
            pool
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

export type LiveObject = NonNullable<NonNullable<ResultOf<typeof LiveObject>['cluster']>['component']>;

/**
 * Reads the component's Kubernetes object. This is a separate query, so that the charts never wait for a cluster that
 * is down.
 */
export function useLiveObject(
  clusterId: string,
  component: ComponentIdentity | undefined,
): { live: LiveObject | undefined; liveKnown: boolean; nameReused: boolean } {
  const { data, error, outdated } = useRefreshingQuery({
    query: LiveObject,
    variables: {
      clusterId,
      id: component?.id ?? '',
      namespace: component?.namespace ?? '',
      name: component?.name ?? '',
      isPod: component?.level === 'POD',
      ...liveStatusVariables(component?.level ?? null),
    },
    pause: !component || component.level === 'CLUSTER',
  });
  const live = outdated ? undefined : (data?.cluster?.component ?? undefined);
  const liveKnown = live !== undefined && !error;
  return { live, liveKnown, nameReused: liveKnown && !live.livePod && Boolean(data?.cluster?.currentPod) };
}
