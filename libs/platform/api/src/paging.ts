import type { Type } from '@nestjs/common';
import { ArgsType, Field, Int, ObjectType } from '@nestjs/graphql';
import type { z } from 'zod';
import { ApiError, badInput } from './api-error.js';
import { AllFields } from './declarations/access.js';

export const MAX_PAGE_SIZE = 1000;
/** A client that asks for a page this large is probably reading all the pages. */
export const BULK_PAGE_SIZE = 500;

@ObjectType({ description: 'Where a page ends.' })
@AllFields('viewer')
export class PageInfo {
  @Field(() => Boolean, { description: 'Whether more items follow.' })
  hasNextPage!: boolean | Promise<boolean>;

  @Field(() => String, {
    nullable: true,
    description:
      'Pass this as `after`, with the same arguments, to get the next page. Null on an empty page.',
  })
  endCursor!: string | null;
}

@ArgsType()
export class PageArgs {
  @Field(() => Int, {
    nullable: true,
    defaultValue: 100,
    description: `The maximum number of items to return, up to ${MAX_PAGE_SIZE}.`,
  })
  first!: number | null;

  @Field(() => String, { nullable: true, description: 'The `endCursor` of the previous page.' })
  after?: string | null;
}

export interface Page<Item> {
  items: Item[];
  /** Implement this as a getter, so that the count runs only if the field is selected. */
  readonly totalCount: number | null | Promise<number>;
  pageInfo: PageInfo;
}

/** The base class of a GraphQL page of `item`. */
export function PageOf<Item>(item: Type<Item>): Type<Page<Item>> {
  @ObjectType({ isAbstract: true })
  class PageBase implements Page<Item> {
    @Field(() => [item], { description: 'The items on this page.' })
    items!: Item[];

    @Field(() => Int, { nullable: true, description: 'The number of matching items on all pages.' })
    totalCount!: Page<Item>['totalCount'];

    @Field(() => PageInfo, { description: 'Where this page ends.' })
    pageInfo!: PageInfo;
  }
  return PageBase;
}

/** Validates the `first` argument, and returns the number of items for the page. */
export function pageSize(first: number | null, fallback = 100): number {
  const size = first ?? fallback;
  if (size < 0) throw badInput('first must not be negative.');
  if (size > MAX_PAGE_SIZE) {
    throw new ApiError(
      'LIMIT_EXCEEDED',
      `first may be at most ${MAX_PAGE_SIZE}. Ask for fewer. If the field has pages, use pageInfo.endCursor to get the rest.`,
    );
  }
  return size;
}

export function pageOffset(offset: number | null | undefined): number {
  if (offset && offset < 0) throw badInput('offset must not be negative.');
  return offset ?? 0;
}

/** Builds a page from the first `size` candidates. Pass more than `size` if another page follows. */
export function cutPage<Item>(
  candidates: readonly Item[],
  size: number,
  cursorOf: (item: Item) => unknown,
): Pick<Page<Item>, 'items' | 'pageInfo'> {
  const items = candidates.slice(0, size);
  const last = items.at(-1);
  const endCursor =
    last === undefined ? null : Buffer.from(JSON.stringify(cursorOf(last))).toString('base64url');
  return { items, pageInfo: { hasNextPage: candidates.length > size, endCursor } };
}

/** Decodes an `after` argument that `cutPage` produced. Returns null for the first page. */
export function decodeCursor<Cursor>(after: PageArgs['after'], schema: z.ZodType<Cursor>): Cursor | null {
  if (!after) return null;
  try {
    return schema.parse(JSON.parse(Buffer.from(after, 'base64url').toString()));
  } catch {
    const error = badInput(
      'after is not a cursor of this query. Pass pageInfo.endCursor, with the same arguments.',
    );
    error.extensions.argument = 'after';
    throw error;
  }
}
