import { parser } from '@prometheus-io/lezer-promql';
import { position, PromqlError } from '../errors.js';
import { quote } from '../formatting.js';
import { experimental } from './type-checks.js';

const MAX_QUERY_LENGTH = 100_000;
/** These two bound the work of parsing, and the depth of all recursion over the tree. */
const MAX_NODES = 10_000;
const MAX_DEPTH = 400;

const strictParser = parser.configure({ strict: true });

/** A node of the grammar, without comments. */
export interface Syntax {
  readonly name: string;
  readonly from: number;
  readonly text: string;
  readonly children: readonly Syntax[];
}

export function parseError(query: string, offset: number, message: string): PromqlError {
  return new PromqlError('bad_data', `${position(query, offset)}: parse error: ${message}`);
}

function unexpected(query: string, offset: number): PromqlError {
  // The grammar's parser gives up on a very deep query as if it had a mistake.
  const symbols = query.slice(0, offset).replace(/"[^"]*"|[\w\s]+/g, '').length;
  if (symbols > 2 * MAX_DEPTH)
    return parseError(query, offset, 'the query has a mistake here, or is nested too deeply');
  const name = /(?<![\w:])[a-z_]\w*(?=\s*$)/i.exec(query.slice(Math.max(0, offset - 100), offset).trimEnd());
  const token = /^\s*([\w:]{1,40}|\S)/u.exec(query.slice(offset))?.[1];
  if (token === '(' && name) {
    const isExperimental = name[0] === 'min_of' || name[0] === 'max_of';
    const message = isExperimental
      ? experimental(`function "${name[0]}"`)
      : `unknown function with name "${name[0]}"`;
    return parseError(query, query.lastIndexOf(name[0], offset), message);
  }
  return parseError(query, offset, `unexpected ${token === undefined ? 'end of input' : quote(token)}`);
}

function parseStrictly(query: string): ReturnType<typeof parser.parse> {
  try {
    // The grammar lacks numbers such as `2.`. It is given a digit for the point, and nodes take their text from the query.
    return strictParser.parse(
      query.replace(/(?<![\w:.])(\d+)\.(?=e[-+]?\d|[^\w.]|$)/gi, (_, digits: string) => `${digits}0`),
    );
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw unexpected(query, Number(/\d+/.exec(error.message)?.[0] ?? 0));
  }
}

export function readSyntax(query: string): Syntax {
  if (query.length > MAX_QUERY_LENGTH) {
    throw new PromqlError('bad_data', `the query is longer than ${MAX_QUERY_LENGTH} characters`);
  }
  if (query.trim() === '') throw parseError(query, 0, 'no expression found in input');
  const cursor = parseStrictly(query).cursor();
  let nodes = 0;
  const read = (depth: number): Syntax => {
    const { name, from, to } = cursor;
    if (depth > MAX_DEPTH) throw parseError(query, from, 'the query is nested too deeply');
    if (++nodes > MAX_NODES) throw parseError(query, from, 'the query has too many parts');
    if (cursor.type.isError) throw unexpected(query, from);
    const children: Syntax[] = [];
    if (cursor.firstChild()) {
      do if (cursor.name !== 'LineComment') children.push(read(depth + 1));
      while (cursor.nextSibling());
      cursor.parent();
    }
    return { name, from, text: query.slice(from, to), children };
  };
  return read(0).children[0] as Syntax;
}
