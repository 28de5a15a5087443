import { initGraphQLTada } from 'gql.tada';
import type { SchemaWithNonNullRoots } from './root-fields.js';

/** Types a document from schema.graphql. `npm run schema:types` regenerates what it reads. */
export const graphql = initGraphQLTada<{
  introspection: SchemaWithNonNullRoots;
  disableMasking: true;
  scalars: { ID: string; DateTime: string; Duration: string; JSON: unknown };
}>();

export type { ResultOf, VariablesOf } from 'gql.tada';
