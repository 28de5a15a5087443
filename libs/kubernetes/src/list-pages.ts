import type { KubernetesObject } from '@kubernetes/client-node';
import { MIB } from './body.js';
import { isRecord, textOrNull } from './json.js';
import type { KubeClient, RequestOptions } from './kube-client.js';
import { KubeError } from './kube-error.js';

const PAGE_SIZE = 500;
const MAX_PAGE_BYTES = 128 * MIB;

export interface ListPage<Item = KubernetesObject> {
  items: Item[];
  /** The version of the whole list, from which a watch can start. */
  resourceVersion: string | null;
}

/**
 * Each page of a collection; `timeoutMs` and `maxBytes` hold per page, and `query.limit` sets its size.
 * If the list expires on the way, the error's kind is 'gone' and the pages so far must be discarded.
 */
export async function* listPages<Item = KubernetesObject>(
  client: KubeClient,
  path: string,
  options: RequestOptions,
): AsyncGenerator<ListPage<Item>, void> {
  const followed = new Set<string>();
  let next: string | null = null;
  do {
    const query = { limit: PAGE_SIZE, ...options.query, continue: next };
    const list = await client.get(path, { maxBytes: MAX_PAGE_BYTES, ...options, query });
    // Go writes an empty list as null.
    if (!isRecord(list) || !(Array.isArray(list.items) || list.items === null)) {
      throw new KubeError('malformed', `The reply for ${path} is not a Kubernetes list.`);
    }
    const metadata: Record<string, unknown> = isRecord(list.metadata) ? list.metadata : {};
    next = textOrNull(metadata.continue);
    if (next !== null) {
      if (followed.has(next))
        throw new KubeError('malformed', `The list of ${path} repeats a page without end.`);
      followed.add(next);
    }
    yield {
      items: (list.items ?? []).filter(isRecord) as Item[],
      resourceVersion: textOrNull(metadata.resourceVersion),
    };
  } while (next !== null);
}
