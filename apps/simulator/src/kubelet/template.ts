// Pretty-printed JSON from templates, for objects whose shape is known. `depth` is in spaces.

export const indent = (value: unknown, depth: number): string =>
  JSON.stringify(value, null, 1).replaceAll('\n', `\n${' '.repeat(depth)}`);

export type Hole = string | number;

/** Stand-ins for the values of a template: text to be quoted, and anything that is JSON already. */
export const TEXT = '@';
export const JSON_TEXT = '#';

/** Pretty-prints `shape` once, and returns a function that fills its holes in order. */
export function template(shape: object, depth: number): (...values: Hole[]) => string {
  const [first = '', ...pieces] = indent(shape, depth).split(/@|"#"/);
  return (...values) => {
    let text = first;
    for (let hole = 0; hole < pieces.length; hole++)
      text = `${text}${values[hole] ?? ''}${pieces[hole] ?? ''}`;
    return text;
  };
}

export const holes = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, JSON_TEXT]));

/** What goes between the brackets of a list. Concatenation copies nothing, where join would at each level. */
export function list<Item>(items: Item[], depth: number, write: (item: Item) => string): string {
  const separator = `,\n${' '.repeat(depth)}`;
  return items.reduce((text, item) => (text ? text + separator + write(item) : write(item)), '');
}
