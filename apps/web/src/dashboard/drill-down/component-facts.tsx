import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { linkToPool } from '../capacity/links.js';
import { formatAge, formatSpan } from '../format/time.js';
import type { ComponentIdentity } from '../history/component-identity.js';
import { NodeLink } from '../history/node-link.js';
import { useRange } from '../navigation/use-range.js';
import { Facts } from '../ui/facts.js';
import type { LiveObject } from './use-live-object.js';

const listed = (texts: (string | null)[] | undefined): string | null => texts?.join(', ') || null;

interface ComponentFactsProps {
  clusterId: string;
  component: ComponentIdentity;
  live: LiveObject | undefined;
}

export function ComponentFacts({ clusterId, component, live }: ComponentFactsProps): ReactNode {
  const { linkTo } = useRange();
  const { level, name, alive, firstSeenAt, lastSeenAt } = component;
  const { pod, node, workload, claim } = live ?? {};
  const container = level === 'CONTAINER' ? pod?.containers.find((each) => each.name === name) : undefined;
  const createdAt = (node ?? workload ?? claim)?.createdAt;

  function links(linked: 'POD' | 'CLAIM', names: string[] = []): ReactNode {
    if (names.length === 0) return null;
    const namespace = component.namespace ?? '';
    return (
      <span className="row">
        {names.map((each) => (
          <Link key={each} href={linkTo({ clusterId, level: linked, namespace, name: each })}>
            {each}
          </Link>
        ))}
      </span>
    );
  }

  return (
    <Facts
      facts={{
        Node:
          level !== 'NODE' && component.node ? (
            <NodeLink clusterId={clusterId} name={component.node} />
          ) : null,
        PVCs: links('CLAIM', pod?.claimNames),
        Pool: node?.pool && <Link href={linkToPool(clusterId, node.pool)}>{node.pool}</Link>,
        Roles: listed(node?.roles),
        Pods: node?.podCount == null ? null : `${node.podCount} of ${node.podCapacity ?? '?'}`,
        Kubelet: node?.kubeletVersion,
        System: node && listed([node.osImage, node.architecture].filter(Boolean)),
        Address: node?.internalIp,
        Schedule: workload?.schedule,
        Image: container?.image ?? listed(workload?.containers.map(({ image }) => image)),
        Restarts: container?.restarts,
        'Storage class': claim?.storageClass,
        Access: listed(claim?.accessModes),
        Volume: claim?.volume,
        'Mounted by': links(
          'POD',
          claim?.pods?.items.map((each) => each.name),
        ),
        Age: createdAt && formatAge(createdAt),
        Measured: alive ? null : formatSpan(firstSeenAt, lastSeenAt),
      }}
    />
  );
}
