import { setImmediate } from 'node:timers/promises';
import type { KubernetesObject } from '@kubernetes/client-node';
import { isRecord, TimeSlice } from '#platform/common';
import { MIB } from '../client/body.js';
import { refuseTooManyObjects } from '../client/heap.js';
import type { KubeClient, RequestOptions } from '../client/kube-client.js';
import { followPages, PAGE_SIZE, readPage, type UnparsedPage } from './list-pages.js';

/** Each page is a round trip that must wait for the one before, so a long list gets larger pages. */
const WANTED_PAGES = 20;
const LARGE_PAGE_BYTES = 16 * MIB;

type ListOptions = Omit<RequestOptions, 'query'> & { fieldSelector?: string };

/** Returns a function that reads the pages of one list. If a large page fails, the rest have the usual size. */
function pageReader(client: KubeClient, path: string, { fieldSelector, ...options }: ListOptions) {
  let limit = PAGE_SIZE;
  let wantedLimit: number | undefined;
  return async function read(token: string | null): Promise<UnparsedPage> {
    try {
      const query = { fieldSelector, limit, continue: token };
      const page = await readPage(client, path, { ...options, query });
      wantedLimit ??= (page.remaining ?? 0) / WANTED_PAGES;
      limit = Math.max(PAGE_SIZE, Math.ceil(Math.min(wantedLimit, (limit * LARGE_PAGE_BYTES) / page.length)));
      return page;
    } catch (error) {
      if (limit === PAGE_SIZE) throw error;
      limit = wantedLimit = PAGE_SIZE;
      return read(token);
    }
  };
}

/**
 * Visits every object of a list, and returns the list's version. `timeoutMs` and `maxBytes` apply to each page. If the
 * list expires partway, the error's kind is 'gone', and the objects so far must be discarded.
 */
export async function listEach(
  client: KubeClient,
  path: string,
  options: ListOptions,
  visit: (object: KubernetesObject) => void,
): Promise<string | null> {
  const pages = followPages(path, pageReader(client, path, options));
  let version: string | null = null;
  let objects = 0;
  let { value: page } = await pages.next();
  while (page) {
    const nextPage = pages.next();
    nextPage.catch(() => undefined); // It is awaited below, unless this page fails first.
    // The request for the next page goes out first, so that the server prepares it meanwhile.
    await setImmediate();
    await new TimeSlice().forEach(page.items, (item) => {
      refuseTooManyObjects(++objects, path);
      if (isRecord(item)) visit(item);
    });
    version = page.resourceVersion;
    ({ value: page } = await nextPage);
  }
  return version;
}
