import { getNamedType, isInputObjectType, type GraphQLNamedType, type GraphQLSchema } from 'graphql';
import { z } from 'zod';
import { fileSchema } from './reading/file-schema.js';

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** The GraphQL input whose fields the entries of each section have. */
export const SECTION_INPUTS = {
  clusters: 'ClusterCreateInput',
  alertRules: 'AlertRuleInput',
  receivers: 'ReceiverCreateInput',
  prices: 'PriceInput',
};

function describe({ properties = {} }: JsonSchema, input: GraphQLNamedType | null | undefined): void {
  if (!isInputObjectType(input)) return;
  for (const [name, property] of Object.entries(properties)) {
    const field = input.getFields()[name];
    if (!field || typeof property === 'boolean') continue;
    property.description ??= field.description ?? undefined;
    describe(property, getNamedType(field.type));
  }
}

/** The text of config.schema.json. The descriptions come from the GraphQL inputs. */
export function configJsonSchema(graphql: GraphQLSchema): string {
  const schema = z.toJSONSchema(fileSchema, { io: 'input', target: 'draft-7' });
  for (const [section, input] of Object.entries(SECTION_INPUTS))
    describe((schema.properties?.[section] as JsonSchema).items as JsonSchema, graphql.getType(input));
  return `${JSON.stringify({ title: 'kubetide configuration file', ...schema }, null, 2)}\n`;
}
