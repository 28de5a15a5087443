// Decorators that say who may read each type and field of the schema. The gate in the auth feature enforces them.
// A type or field without a declaration needs an admin key.
import type { Type } from '@nestjs/common';
import { Extensions, getFieldsAndDecoratorForType } from '@nestjs/graphql';
import { memoize } from 'es-toolkit';
import type { GraphQLField, GraphQLObjectType } from 'graphql';
import type { Caller } from '../caller.js';
import { logScope, seesPlace, type Place, type Rights, type Scope } from '../scope.js';

/**
 * The API key that is needed.
 * - `viewer`: any key.
 * - `logs`: a key that may read logs. On a field of an object, it must be able to where that object is. A root field or
 *   an argument must keep to `logScope` itself.
 * - `fleet`: a key that is not limited to some clusters or namespaces.
 * - `rules`: a `fleet` key, or an operator. The resolver must show a limited operator only what it manages.
 * - `operator`: an operator anywhere, or an admin. The resolver must keep to `operatorScope`.
 * - `admin`: an admin key.
 */
export type AccessLevel = 'viewer' | 'logs' | 'fleet' | 'rules' | 'operator' | 'admin';

/** Returns the object as a key with this scope may see it, or null if the object is outside the scope. */
export type ScopeFilter<Value = object> = (rights: Rights, value: Value) => Value | null;

interface AccessExtensions {
  access?: AccessLevel;
  /** The class that has `@AllFields`. */
  openClass?: Type;
  scopeFilter?: ScopeFilter;
  locate?: (value: unknown) => Place;
  isWithheld?: (caller: Caller, source: unknown) => boolean;
}

type DecoratorOfClass<Instance> = (target: abstract new (...args: never[]) => Instance) => void;

/**
 * Declares the key that is needed for a field, a type, or an argument in an `@ArgsType` class. A caller needs the level
 * of the field and also that of the type that it returns. On a type, it opens none of the type's fields.
 *
 * An argument without it is open to whoever may read the field. A mutation needs an admin key, unless it
 * declares `operator`.
 */
export const Access = (level: AccessLevel) => Extensions({ access: level } satisfies AccessExtensions);

/**
 * Declares the key that is needed for a type, and opens every `@Field` of the class and its base classes to that key.
 * A field that a resolver adds is not covered, and needs its own `@Access`.
 */
export const AllFields =
  (level: AccessLevel): ClassDecorator =>
  (target) =>
    Extensions({ access: level, openClass: target })(target);

/** Declares how objects of this type are narrowed for a limited key. Most types need only `@LocatedBy`. */
export const FilteredByScope = <Value>(filter: ScopeFilter<Value>): DecoratorOfClass<Value> =>
  Extensions({ scopeFilter: filter });

/**
 * Declares which cluster and namespace an object is in, so that the gate hides it from keys that are limited to others.
 * A type may go without it only if it holds nothing that its parent object may not show.
 *
 * This is the second line of defense. A resolver that reads from several clusters must start from
 * `ClusterRegistry.visibleTo`, and one that reads from a cluster must keep to that cluster's `visibleNamespaces`.
 */
export const LocatedBy = <Value>(locate: (value: Value) => Place): DecoratorOfClass<Value> =>
  Extensions({
    locate,
    scopeFilter: (scope: Scope, value: Value) => (seesPlace(scope, locate(value)) ? value : null),
  });

/** Whether the caller may read logs where an object is. Its type must have `@LocatedBy`. */
export function readsLogsOf(caller: Caller, type: GraphQLObjectType, value: unknown): boolean {
  const { locate } = accessDeclaredOn(type);
  if (!locate) throw new Error(`${type.name} has logs, so it needs @LocatedBy`);
  return seesPlace(logScope(caller), locate(value));
}

/** Makes a field null, without an error, when the condition holds. */
export const WithheldIf = (isWithheld: (caller: Caller, source: never) => boolean) =>
  Extensions({ isWithheld });

/** Returns the access declarations of a type, field or argument. */
export const accessDeclaredOn = ({ extensions }: { extensions: object }): AccessExtensions => extensions;

const fieldNamesOf = memoize((openClass: Type) => {
  // Without overrideFields, the list would also have the fields that resolvers have added.
  const { fields } = getFieldsAndDecoratorForType(openClass, { overrideFields: true });
  return fields.map(({ schemaName }) => schemaName);
});

/** The level that a field has by its own `@Access` or its type's `@AllFields`. Undefined if neither covers it. */
export function accessOfField<Context>(
  type: GraphQLObjectType,
  field: GraphQLField<unknown, Context>,
): AccessLevel | undefined {
  const { access } = accessDeclaredOn(field);
  const { openClass } = accessDeclaredOn(type);
  if (access || !openClass) return access;
  // The type's own level was checked by the field that returned the object.
  return fieldNamesOf(openClass).includes(field.name) ? 'viewer' : undefined;
}
