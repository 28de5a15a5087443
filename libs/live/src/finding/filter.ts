import { badInput, selectorArgument } from '#api';
import { kinds, type KindName } from '#kubernetes';
import type { Search } from '../reading/scan.js';
import { fieldsEqual } from '../reading/selection.js';
import type { ObjectFilter } from '../schema/inputs.js';

type Test<Item> = ((object: Item) => boolean) | undefined;

export const given = (text: string | null | undefined): string | undefined => text?.trim();

function both<Item>(a: Test<Item>, b: Test<Item>): Test<Item> {
  return a && b ? (object) => a(object) && b(object) : (a ?? b);
}

/** What passes both. */
export function narrowed<Kind extends KindName>(
  search: Search<Kind>,
  by: Partial<Search<Kind>>,
): Search<Kind> {
  const namespace = search.namespace ?? by.namespace;
  const elsewhere = by.namespace !== undefined && by.namespace !== namespace;
  return {
    kind: search.kind,
    namespace,
    labels: [...(search.labels ?? []), ...(by.labels ?? [])],
    fields: [...(search.fields ?? []), ...(by.fields ?? [])],
    byMetadata: elsewhere ? () => false : both(search.byMetadata, by.byMetadata),
    byContent: both(search.byContent, by.byContent),
  };
}

export function filtered<Kind extends KindName>(
  search: Search<Kind>,
  filter: ObjectFilter | null | undefined,
): Search<Kind> {
  const namespace = given(filter?.namespace);
  if (namespace !== undefined && search.kind === 'Node') {
    throw badInput('filter.namespace makes no sense for nodes, which are in no namespace.');
  }
  const { namespaced } = kinds[search.kind];
  const part = given(filter?.search)?.toLowerCase();
  return narrowed(search, {
    namespace: namespaced ? namespace : undefined,
    labels: selectorArgument('filter.labelSelector', filter?.labelSelector),
    fields: [
      ...fieldsEqual({ 'metadata.name': given(filter?.name) }),
      ...fieldsEqual({ 'metadata.name': namespaced ? undefined : namespace }),
    ],
    byMetadata: part === undefined ? undefined : ({ metadata }) => metadata?.name?.includes(part) ?? false,
  });
}
