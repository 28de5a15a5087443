import {
  getNamedType,
  getNullableType,
  isInterfaceType,
  isListType,
  isObjectType,
  Kind,
  SchemaMetaFieldDef,
  TypeMetaFieldDef,
  valueFromASTUntyped,
  type DirectiveNode,
  type DocumentNode,
  type FieldNode,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  type OperationDefinitionNode,
  type SelectionNode,
  type SelectionSetNode,
} from 'graphql';
import { MAX_PAGE_SIZE } from '../paging.js';
import { fragmentsOf } from './shape.js';
import { weightOf } from './weights.js';

/** A list without `first` has a length that only its resolver knows, so the limits on a reply bound it. */
const ASSUMED_LENGTH = 5;

type Field = GraphQLField<unknown, unknown>;
type Type = GraphQLNamedType | null | undefined;

export interface Operation {
  schema: GraphQLSchema;
  /** From parseQuery, and valid. */
  document: DocumentNode;
  operation: OperationDefinitionNode;
  /** As they were sent. */
  variables?: Readonly<Record<string, unknown>> | null;
}

function fieldOf(parent: Type, name: string): Field | undefined {
  if (name === '__schema') return SchemaMetaFieldDef;
  if (name === '__type') return TypeMetaFieldDef;
  return isObjectType(parent) || isInterfaceType(parent) ? parent.getFields()[name] : undefined;
}

/** About how many values the reply would have if every page were full, with more for those that are dear to find. */
export function costOf({ schema, document, operation, variables }: Operation): number {
  const fragments = new Map(fragmentsOf(document).map((fragment) => [fragment.name.value, fragment]));
  const defaults = new Map(
    operation.variableDefinitions?.map(({ variable, defaultValue }) => [variable.name.value, defaultValue]),
  );

  function argumentOf(node: FieldNode | DirectiveNode, argument: string): unknown {
    let value = node.arguments?.find(({ name }) => name.value === argument)?.value;
    if (value?.kind === Kind.VARIABLE) {
      const name = value.name.value;
      if (variables && Object.hasOwn(variables, name)) return variables[name];
      value = defaults.get(name);
    }
    return value && valueFromASTUntyped(value);
  }

  const isSkipped = ({ directives = [] }: SelectionNode): boolean =>
    directives.some((directive) => argumentOf(directive, 'if') === (directive.name.value === 'skip'));

  /** A `first` out of range is for the field itself to refuse. */
  function firstOf(field: Field, node: FieldNode): number | undefined {
    const argument = field.args.find(({ name }) => name === 'first');
    // Readings are points, like the values of a series, and a reply has its own limit on those.
    if (!argument || field.name === 'readings') return undefined;
    const first = argumentOf(node, 'first') ?? argument.defaultValue;
    return typeof first === 'number' ? Math.max(0, Math.min(first, MAX_PAGE_SIZE)) : MAX_PAGE_SIZE;
  }

  function ofField(node: FieldNode, parent: Type, pageSize: number | undefined): number {
    const field = fieldOf(parent, node.name.value);
    if (!field || !parent || !node.selectionSet) return 1;
    const weight = weightOf(parent.name, field, node);
    const first = firstOf(field, node);
    const each = ofSelections(node.selectionSet, getNamedType(field.type), first);
    if (!isListType(getNullableType(field.type))) return weight + each;
    const isEveryType = parent.name === '__Schema' && field.name === 'types';
    const length = isEveryType ? Object.keys(schema.getTypeMap()).length : (first ?? pageSize);
    return weight + (length ?? ASSUMED_LENGTH) * (1 + each);
  }

  /** `pageSize` is the `first` of the field that these are selected from, which a page passes on to its items. */
  function ofSelections({ selections }: SelectionSetNode, parent: Type, pageSize?: number): number {
    let cost = 0;
    for (const selection of selections) {
      if (isSkipped(selection)) continue;
      if (selection.kind === Kind.FIELD) {
        cost += ofField(selection, parent, selection.name.value === 'items' ? pageSize : undefined);
        continue;
      }
      const fragment =
        selection.kind === Kind.INLINE_FRAGMENT ? selection : fragments.get(selection.name.value);
      if (!fragment) continue;
      const type = fragment.typeCondition ? schema.getType(fragment.typeCondition.name.value) : parent;
      cost += ofSelections(fragment.selectionSet, type, pageSize);
    }
    return cost;
  }

  return ofSelections(operation.selectionSet, schema.getRootType(operation.operation));
}
