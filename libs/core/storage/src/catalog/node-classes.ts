import { nodeClassIdOf, ShareKind, sizeInClassId, USAGE_SHARE, type NodeClass } from '#core/processing';
import type { Span } from '../rounds/slot.js';
import type { Catalog } from './catalog.js';
import type { ComponentEntity } from './entities.js';

export interface StoredNodeClass extends NodeClass {
  /** Has the sums of its nodes' series, like a cluster. Its nodes number `allocatableCores / size.cores`. */
  total: ComponentEntity;
}

/** Returns the node classes that had nodes in a span. It ignores API key scopes, so the caller must apply them. */
export async function findNodeClasses(
  catalog: Pick<Catalog, 'inNameOrder'>,
  clusterId: number,
  during: Span,
): Promise<StoredNodeClass[]> {
  const cluster = { id: clusterId, visibleNamespaces: null };
  const totals = await catalog.inNameOrder(
    { cluster, level: USAGE_SHARE, name: ShareKind.NODES, during },
    Number.MAX_SAFE_INTEGER,
  );
  return totals.map((total) => {
    const id = nodeClassIdOf(total) ?? '';
    return { id, labels: total.labels ?? {}, size: sizeInClassId(id), total };
  });
}
