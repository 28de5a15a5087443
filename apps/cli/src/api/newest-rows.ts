import { z } from 'zod';
import type { ApiClient, Operation } from './api-client.js';

const MAX_PAGE_SIZE = 1000;

const pageInfo = z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() });

export const pageOf = <Row>(row: z.ZodType<Row>) => z.object({ items: z.array(row), pageInfo });

interface Page<Row> {
  items: Row[];
  pageInfo: z.output<typeof pageInfo>;
}

/** Reads up to `limit` rows of a list that has the newest first. `note` is set if the list has more. */
export async function newestRows<Row>(
  api: ApiClient,
  operation: Operation<Page<Row>>,
  variables: object,
  limit: number,
): Promise<{ rows: Row[]; note: string | null }> {
  const rows: Row[] = [];
  let page: Page<Row> | undefined;
  do {
    const first = Math.min(limit - rows.length, MAX_PAGE_SIZE);
    page = await api.run(operation, { ...variables, first, after: page?.pageInfo.endCursor });
    rows.push(...page.items);
  } while (page.pageInfo.hasNextPage && rows.length < limit);
  const note = page.pageInfo.hasNextPage ? `These are the newest ${limit}. For more, raise --limit.` : null;
  return { rows, note };
}
