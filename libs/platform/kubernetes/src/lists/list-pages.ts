import type { KubernetesObject } from '@kubernetes/client-node';
import { isRecord, textOrNull } from '#platform/common';
import { MIB } from '../client/body.js';
import { refuseTooManyObjects } from '../client/heap.js';
import type { KubeClient, RequestOptions } from '../client/kube-client.js';
import { KubeError } from '../client/kube-error.js';
import { splitList } from './split-list.js';

export const PAGE_SIZE = 500;
const MAX_PAGE_BYTES = 128 * MIB;
/** Pages may be empty, so a limit on objects would not end every list. */
const MAX_PAGES = 10_000;

export interface ListPage<Item = KubernetesObject> {
  items: Item[];
  /** The version of the whole list, from which a watch can start. */
  resourceVersion: string | null;
  /** The `continue` token of the next page, if there is one. */
  next: string | null;
  /** How many items follow. The server reports this only for a list without selectors. */
  remaining: number | null;
}

/** The Accept header that asks for only the objects' metadata, and falls back to whole objects. */
export const acceptMetadata = (as: 'PartialObjectMetadata' | 'PartialObjectMetadataList'): string =>
  `application/json;as=${as};g=meta.k8s.io;v=v1,application/json`;

/** A page whose items are parsed as they are iterated, which can be done once. */
export interface UnparsedPage extends Omit<ListPage, 'items'> {
  items: Iterable<unknown>;
  /** The length of its JSON. */
  length: number;
}

export async function readPage(
  client: KubeClient,
  path: string,
  options: RequestOptions,
): Promise<UnparsedPage> {
  const query = { limit: PAGE_SIZE, ...options.query };
  const json = await client.getText(path, { maxBytes: MAX_PAGE_BYTES, ...options, query });
  const list = splitList(json, (text) => client.parse(text));
  if (!list) throw new KubeError('malformed', `The reply for ${path} is not a Kubernetes list.`);
  const metadata: Record<string, unknown> = isRecord(list.metadata) ? list.metadata : {};
  return {
    items: list.items,
    length: json.length,
    resourceVersion: textOrNull(metadata.resourceVersion),
    next: textOrNull(metadata.continue),
    remaining: typeof metadata.remainingItemCount === 'number' ? metadata.remainingItemCount : null,
  };
}

/** Fetches one page of a list: the first, or the one that `query.continue` names. */
export async function listPage<Item = KubernetesObject>(
  client: KubeClient,
  path: string,
  options: RequestOptions,
): Promise<ListPage<Item>> {
  const { length, ...page } = await readPage(client, path, options);
  const items = [...page.items];
  refuseTooManyObjects(items.length, path);
  return { ...page, items: items.filter(isRecord) as Item[] };
}

/** Calls `read` with each page's `continue` token, and yields the pages. Throws if the list seems endless. */
export async function* followPages<Page extends Pick<ListPage, 'next'>>(
  path: string,
  read: (token: string | null) => Promise<Page>,
): AsyncGenerator<Page, void> {
  const followed = new Set<string>();
  let next: string | null = null;
  do {
    const page: Page = await read(next);
    ({ next } = page);
    if (next !== null) {
      if (followed.has(next))
        throw new KubeError('malformed', `The list of ${path} repeats a page endlessly.`);
      if (followed.add(next).size >= MAX_PAGES)
        throw new KubeError(
          'too-large',
          `The list of ${path} has over ${MAX_PAGES.toLocaleString('en')} pages.`,
        );
    }
    yield page;
  } while (next !== null);
}

/**
 * Yields each page of a list. `timeoutMs` and `maxBytes` apply to each page, and `query.limit` sets its size. If the
 * list expires partway, the error's kind is 'gone', and the pages so far must be discarded.
 */
export function listPages<Item = KubernetesObject>(
  client: KubeClient,
  path: string,
  options: RequestOptions,
): AsyncGenerator<ListPage<Item>, void> {
  let objects = 0;
  return followPages(path, async (token) => {
    const page = await listPage<Item>(client, path, {
      ...options,
      query: { ...options.query, continue: token },
    });
    objects += page.items.length;
    refuseTooManyObjects(objects, path);
    return page;
  });
}
