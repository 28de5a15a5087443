import { Injectable } from '@nestjs/common';
import {
  defaultFieldResolver,
  getNamedType,
  getNullableType,
  isLeafType,
  isListType,
  isObjectType,
  isUnionType,
  type GraphQLField,
  type GraphQLFieldResolver,
  type GraphQLNamedType,
  type GraphQLSchema,
} from 'graphql';
import {
  accessDeclaredOn,
  accessOfField,
  ApiError,
  isLimited,
  logScope,
  readsLogsOf,
  type AccessLevel,
  type Caller,
  type CallerContext,
  type ScopeFilter,
  isOperator,
} from '#platform/api';
import { AuditTrail } from './audit/audit-trail.js';

type Field = GraphQLField<unknown, CallerContext, Record<string, unknown>>;
type Resolver = GraphQLFieldResolver<unknown, CallerContext, Record<string, unknown>>;

const LEVELS: Record<AccessLevel, { allows: (caller: Caller) => boolean; key: string }> = {
  viewer: { allows: () => true, key: 'a key' },
  logs: { allows: (caller) => logScope(caller).grants.length > 0, key: 'a key that may read logs' },
  fleet: {
    allows: (caller) => !isLimited(caller),
    key: 'a key that is not limited to some clusters or namespaces',
  },
  rules: {
    allows: (caller) => !isLimited(caller) || isOperator(caller),
    key: 'the role OPERATOR, or a key that is not limited to some clusters or namespaces',
  },
  operator: { allows: isOperator, key: 'an admin key, or the role OPERATOR' },
  admin: { allows: ({ isAdmin }) => isAdmin, key: 'an admin key' },
};

function requireLevel(caller: Caller, level: AccessLevel, what: string): void {
  const { allows, key } = LEVELS[level];
  if (!allows(caller)) throw new ApiError('FORBIDDEN', `${what} needs ${key}.`);
}

/**
 * The one place that enforces what a key may do. It wraps the schema's fields, for HTTP and WebSockets alike, according
 * to the access that each type and field declares. Whatever declares none needs an admin key.
 */
@Injectable()
export class Gate {
  constructor(private readonly audit: AuditTrail) {}

  /** Throws unless the caller has this level. It is for routes outside the schema. */
  demand(caller: Caller, level: AccessLevel, what: string): void {
    requireLevel(caller, level, what);
  }

  /** Changes the schema in place. */
  guard(schema: GraphQLSchema): GraphQLSchema {
    for (const type of Object.values(schema.getTypeMap())) {
      if (!isObjectType(type) || type.name.startsWith('__')) continue;
      const isMutation = type === schema.getMutationType();
      const isRoot = type === schema.getQueryType() || type === schema.getSubscriptionType();
      for (const field of Object.values(type.getFields()) as Field[]) {
        if (isMutation) field.resolve = this.audit.wrapMutation(field);
        if (!isRoot && accessDeclaredOn(field).access === 'logs') requireLogsOfParent(field);
        const level = accessOfField(type, field) ?? 'admin';
        guardField(field, isMutation && level !== 'operator' ? 'admin' : level);
      }
    }
    return schema;
  }
}

/** The types of the objects that a field can return. */
function resultTypes(field: Field): readonly GraphQLNamedType[] {
  const type = getNamedType(field.type);
  if (isLeafType(type)) return [];
  return isUnionType(type) ? type.getTypes() : [type];
}

function scopeFilterOf(types: readonly GraphQLNamedType[]): ScopeFilter | undefined {
  if (types.length <= 1) return types[0] && accessDeclaredOn(types[0]).scopeFilter;
  // A member of a union is recognized by the name of its class. One that has no filter is hidden.
  const filters = new Map(types.map((type) => [type.name, accessDeclaredOn(type).scopeFilter]));
  return (scope, value) => filters.get(value.constructor.name)?.(scope, value) ?? null;
}

/**
 * A single object outside the caller's scope becomes null, as if it did not exist. In a list it is an error: the resolver
 * should have left it out, and dropping it here would still reveal it in the list's count.
 */
function withinScope(field: Field, filter: ScopeFilter, caller: Caller, result: unknown): unknown {
  if (typeof result !== 'object' || result === null) return result;
  if (!isListType(getNullableType(field.type))) return filter(caller, result);
  return (result as object[]).map((item) => {
    const visible = filter(caller, item);
    if (!visible) throw new Error(`${field.name} listed what the caller may not see`);
    return visible;
  });
}

function requireLogsOfParent(field: Field): void {
  const { resolve = defaultFieldResolver as Resolver } = field;
  field.resolve = (source, args, context, info) => {
    if (readsLogsOf(context.caller, info.parentType, source)) return resolve(source, args, context, info);
    throw new ApiError('FORBIDDEN', `${field.name} needs permission to read logs in that namespace.`);
  };
}

function guardField(field: Field, fieldLevel: AccessLevel): void {
  const types = resultTypes(field);
  const levels = [fieldLevel, ...types.map((type) => accessDeclaredOn(type).access ?? 'admin')].filter(
    (level) => level !== 'viewer',
  );
  const restrictedArguments = field.args.flatMap((argument) => {
    const { access } = accessDeclaredOn(argument);
    return access ? { name: argument.name, level: access } : [];
  });
  const filter = scopeFilterOf(types);
  const { isWithheld } = accessDeclaredOn(field);
  if (levels.length + restrictedArguments.length === 0 && !filter && !isWithheld) return;

  const checkAccess = (caller: Caller, args: Record<string, unknown>): void => {
    for (const { name, level } of restrictedArguments) if (args[name]) requireLevel(caller, level, name);
    for (const level of levels) requireLevel(caller, level, field.name);
  };

  const { resolve = defaultFieldResolver as Resolver, subscribe } = field;
  field.resolve = (source, args, context, info) => {
    const { caller } = context;
    checkAccess(caller, args);
    if (isWithheld?.(caller, source)) return null;
    const result = resolve(source, args, context, info);
    if (!filter || !isLimited(caller)) return result;
    return Promise.resolve(result).then((value) => withinScope(field, filter, caller, value));
  };
  if (!subscribe) return;
  field.subscribe = (source, args, context, info) => {
    checkAccess(context.caller, args);
    return subscribe(source, args, context, info);
  };
}
