import {
  defaultFieldResolver,
  getNamedType,
  getNullableType,
  isLeafType,
  isListType,
  isObjectType,
  Kind,
  type FieldNode,
  type GraphQLFieldResolver,
  type GraphQLResolveInfo,
  type GraphQLSchema,
  type SelectionSetNode,
} from 'graphql';
import { outsideRequest } from '#platform/common';
import { noteSnapshot } from '#platform/database';
import { costDeclaredOn } from '../declarations/cost.js';
import { countListCost } from '../limits/cost-counter.js';
import { neverSettles } from './reply-pacer.js';
import { currentWork, type RequestWork } from './request-work.js';

type Resolver = GraphQLFieldResolver<unknown, unknown>;

/**
 * The heap that each part of a reply uses, including its JSON text, as measured. A nested field is usually resolved
 * through a promise, which takes far more.
 */
const BYTES = { number: 50, object: 150, ownField: 70, nestedField: 1400 };

/** What one item of a list adds to a reply, without the lists inside it. */
interface ItemSize {
  values: number;
  bytes: number;
}

/** graphql-js passes the same array of nodes for a field of every item in a list. */
const itemSizes = new WeakMap<readonly FieldNode[], ItemSize>();

function itemSizeOf({ fieldNodes, fragments }: GraphQLResolveInfo): ItemSize {
  const known = itemSizes.get(fieldNodes);
  if (known) return known;
  const size = { values: 1, bytes: fieldNodes[0]?.selectionSet ? BYTES.object : BYTES.number };
  const add = (selectionSet: SelectionSetNode | undefined, isNested: boolean): void => {
    for (const selection of selectionSet?.selections ?? []) {
      if (selection.kind === Kind.FIELD) {
        size.values += isNested ? 3 : 1;
        // An alias is repeated in the text of every item, and may be long.
        size.bytes +=
          (isNested ? BYTES.nestedField : BYTES.ownField) + 2 * (selection.alias?.value.length ?? 0);
        add(selection.selectionSet, true);
      } else {
        const fragment =
          selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments[selection.name.value];
        add(fragment?.selectionSet, isNested);
      }
    }
  };
  for (const { selectionSet } of fieldNodes) add(selectionSet, false);
  itemSizes.set(fieldNodes, size);
  return size;
}

function paceList(work: RequestWork, list: unknown, info: GraphQLResolveInfo): unknown {
  if (!Array.isArray(list)) return list;
  const refusal = countListCost(info, list.length);
  if (refusal) {
    work.stop('too_large', refusal);
    return neverSettles();
  }
  const { reply } = work;
  const { values, bytes } = itemSizeOf(info);
  const paced = (): unknown => reply.paceList(list, values);
  return reply.charge(list.length * bytes)?.then(paced) ?? paced();
}

function withinBudget(resolve: Resolver, isList: boolean): Resolver {
  return (source, args, context, info) => {
    const work = currentWork();
    if (!work) return resolve(source, args, context, info);
    if (work.signal.aborted) return neverSettles();
    const proceed = (value: unknown): unknown => (isList ? paceList(work, value, info) : value);
    const fail = (error: unknown): Promise<never> => {
      work.noteFailures(1, error);
      if (work.signal.aborted) return neverSettles();
      throw error;
    };
    try {
      const result = resolve(source, args, context, info);
      return result instanceof Promise ? result.then(proceed, fail) : proceed(result);
    } catch (error) {
      return fail(error);
    }
  };
}

function asReport(resolve: Resolver): Resolver {
  return (...given) => currentWork()?.runReport(() => resolve(...given)) ?? resolve(...given);
}

/** Runs a mutation outside its request, so that it finishes even if the request is stopped. */
function runToEnd(resolve: Resolver): Resolver {
  return (...given) => {
    currentWork()?.markMutationStarted();
    // The fields of its result must see what it commits.
    noteSnapshot(null);
    return outsideRequest(() => resolve(...given));
  };
}

/**
 * Wraps the schema's resolvers in place, so that replies are built within the request budget. graphql-js completes all
 * values that are ready without yielding, so each list is charged to the budget and delayed until the request's turn.
 */
export function paceSchema(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    // The introspection types belong to graphql-js and are shared by every schema, so they must not be changed.
    if (!isObjectType(type) || type.name.startsWith('__')) continue;
    for (const field of Object.values(type.getFields())) {
      const given = getNullableType(field.type);
      const { resolve = defaultFieldResolver } = field;
      if (type === schema.getMutationType()) field.resolve = withinBudget(runToEnd(resolve), false);
      else if (costDeclaredOn(getNamedType(given)).isReport)
        field.resolve = withinBudget(asReport(resolve), false);
      else if (!isLeafType(given) || field.args.length > 0)
        field.resolve = withinBudget(resolve, isListType(given));
    }
  }
  return schema;
}
