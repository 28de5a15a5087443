import { getNamedType, isLeafType, isUnionType } from 'graphql';

/**
 * One query for each field that a schema's queries can reach, along each of the shortest `pathsTo(type)` ways to its type.
 * `argumentsOf(type, field)` gives the argument lists to try, as text.
 */
export function everyQuery(schema, argumentsOf, pathsTo) {
  const queries = [];
  const visits = new Map();
  const leavesOf = (type) =>
    Object.values(type.getFields())
      .filter((field) => isLeafType(getNamedType(field.type)) && field.args.length === 0)
      .map(({ name }) => name);
  // A page is shown with its items, so that a list is one step.
  const shown = (type) => {
    if (isUnionType(type))
      return type
        .getTypes()
        .map((member) => `... on ${member.name} { name }`)
        .join(' ');
    const items = type.getFields().items;
    return [
      '__typename',
      ...leavesOf(type),
      items ? `items { ${shown(getNamedType(items.type))} }` : '',
    ].join(' ');
  };

  const waiting = [{ type: schema.getQueryType(), wrap: (inner) => `{ ${inner} }` }];
  for (const { type, wrap } of waiting) {
    for (const field of Object.values(type.getFields())) {
      const result = getNamedType(field.type);
      if (isLeafType(result)) continue;
      for (const args of argumentsOf(type, field)) {
        const around = (inner) => wrap(`${field.name}${args && `(${args})`} { ${inner} }`);
        queries.push({ field: `${type.name}.${field.name}`, text: around(shown(result)) });
        if (isUnionType(result)) continue;
        visits.set(result, (visits.get(result) ?? 0) + 1);
        if (visits.get(result) <= pathsTo(result)) waiting.push({ type: result, wrap: around });
      }
    }
  }
  return queries;
}
