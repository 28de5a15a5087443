// Pretty-printed JSON from templates, for objects whose shape is known. `depth` is in spaces.
import { pieceOf, type Filled, type Hole } from './print.js';

/** Stand-ins for the values of a template: text to be quoted, and anything that is JSON already. */
export const TEXT = '@';
export const JSON_TEXT = '#';

const NOTHING = pieceOf('');

export const holes = (...keys: string[]) => Object.fromEntries(keys.map((key) => [key, JSON_TEXT]));

export const indent = (value: unknown, depth: number): string =>
  JSON.stringify(value, null, 1).replaceAll('\n', `\n${' '.repeat(depth)}`);

/** Pretty-prints `shape` once, and returns a function that fills its holes in order. */
export function template(shape: object, depth: number): (...values: Hole[]) => Filled {
  const pieces = indent(shape, depth).split(/@|"#"/).map(pieceOf);
  return (...values) => ({ pieces, values });
}

/** A function that gives what goes between the brackets of a list, which must not be empty. */
export function list<Item>(depth: number, fill: (item: Item) => Hole): (items: Item[]) => Filled {
  const separator = pieceOf(`,\n${' '.repeat(depth)}`);
  return (items) => ({
    pieces: items.map((_, index) => (index === 0 ? NOTHING : separator)),
    values: items.map(fill),
  });
}
