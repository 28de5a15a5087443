// In the API, a root field that fails is null. The dashboard treats that as a failed operation, so that no page has
// to check each root field, and none can mistake a failure for an empty result.
import { mapExchange } from 'urql';
import type { introspection } from './schema-types.js';

/** Removes the data of a reply in which a root field failed. */
export const failedRootExchange = mapExchange({
  onResult(result) {
    const data = result.data as Record<string, unknown> | null | undefined;
    const hasFailedRoot = result.error?.graphQLErrors.some(
      ({ path }) => path && data?.[path[0] ?? ''] === null,
    );
    return hasFailedRoot ? { ...result, data: undefined } : result;
  },
});

/** The root fields that are also null when there is no such object. */
type Lookup = 'cluster' | 'configFile' | 'incident';

type NonNullField<Field> = Field extends { name: infer Name; type: infer Type }
  ? Type extends { kind: 'NON_NULL' }
    ? Field
    : { name: Name; type: { kind: 'NON_NULL'; name: never; ofType: Type } }
  : never;

type Types = introspection['types'];

type NonNullRoot<Root extends 'Query' | 'Mutation', Fields = Types[Root]['fields']> = {
  kind: 'OBJECT';
  name: Root;
  fields: { [Name in keyof Fields]: Name extends Lookup ? Fields[Name] : NonNullField<Fields[Name]> };
};

/** The schema as it looks after `failedRootExchange`. */
export type SchemaWithNonNullRoots = Omit<introspection, 'types'> & {
  types: { [Name in keyof Types]: Name extends 'Query' | 'Mutation' ? NonNullRoot<Name> : Types[Name] };
};
