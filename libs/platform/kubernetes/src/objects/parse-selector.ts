import { labelKeyProblem, labelValueProblem, plainText } from '#platform/common';
import { labelInteger, type LabelSelector, type SelectorRequirement } from './selector.js';

const MAX_SELECTOR_LENGTH = 4096;
const TOKEN = /[=!]=|[=!(),<>]|[^=!(),<> \t\r\n]+/g;
const SYMBOL = /^[=!(),<>]/;

/** A label selector that is not valid. The message says where and why. */
export class SelectorError extends Error {
  override readonly name = 'SelectorError';
}

const quoted = (text: string): string => `"${plainText(text, 80)}"`;

class Tokens {
  private readonly tokens: string[];
  private position = 0;

  constructor(text: string) {
    this.tokens = text.match(TOKEN) ?? [];
  }

  get next(): string | undefined {
    return this.tokens[this.position];
  }

  take(...wanted: string[]): boolean {
    const found = this.next !== undefined && wanted.includes(this.next);
    if (found) this.position++;
    return found;
  }

  /** The next key or value, or '' if a symbol or the end comes first. */
  takeWord(): string {
    const word = this.next;
    if (word === undefined || SYMBOL.test(word)) return '';
    this.position++;
    return word;
  }

  unexpected(expected: string): SelectorError {
    const previous = this.tokens[this.position - 1];
    const place = previous === undefined ? 'at the start' : `after ${quoted(previous)}`;
    const found = this.next === undefined ? 'the selector ends there' : `found ${quoted(this.next)}`;
    return new SelectorError(`Expected ${expected} ${place}, but ${found}.`);
  }
}

function valid(word: string, problem: string | null): string {
  if (problem) throw new SelectorError(`${quoted(word)} is not valid. ${problem}`);
  return word;
}

function readKey(tokens: Tokens): string {
  const key = tokens.takeWord();
  if (!key) throw tokens.unexpected('a label key');
  return valid(key, labelKeyProblem(key));
}

function readValue(tokens: Tokens): string {
  const value = tokens.takeWord();
  return valid(value, labelValueProblem(value));
}

function readInteger(tokens: Tokens): string {
  if (labelInteger(tokens.next) === null) throw tokens.unexpected('a whole number from 0 to 2^63 - 1');
  return readValue(tokens);
}

/** As in Kubernetes, `()` is the set that holds the empty value. */
function readSet(tokens: Tokens): string[] {
  if (!tokens.take('(')) throw tokens.unexpected('"("');
  const values = new Set<string>();
  do values.add(readValue(tokens));
  while (tokens.take(','));
  if (!tokens.take(')')) throw tokens.unexpected('"," or ")"');
  return [...values];
}

function readRequirement(tokens: Tokens): SelectorRequirement {
  if (tokens.take('!')) return { key: readKey(tokens), operator: 'absent', values: [] };
  const key = readKey(tokens);
  if (tokens.next === undefined || tokens.next === ',') return { key, operator: 'exists', values: [] };
  if (tokens.take('=', '==')) return { key, operator: 'in', values: [readValue(tokens)] };
  if (tokens.take('!=')) return { key, operator: 'notin', values: [readValue(tokens)] };
  if (tokens.take('in')) return { key, operator: 'in', values: readSet(tokens) };
  if (tokens.take('notin')) return { key, operator: 'notin', values: readSet(tokens) };
  if (tokens.take('>')) return { key, operator: 'gt', values: [readInteger(tokens)] };
  if (tokens.take('<')) return { key, operator: 'lt', values: [readInteger(tokens)] };
  throw tokens.unexpected('=, ==, !=, in, notin, >, < or a comma');
}

/** Parses a selector as `kubectl -l` takes it, such as `app=web,tier in (a,b),!canary`. */
export function parseLabelSelector(text: string): LabelSelector {
  if (text.length > MAX_SELECTOR_LENGTH) {
    throw new SelectorError(`A label selector may have at most ${MAX_SELECTOR_LENGTH} characters.`);
  }
  const tokens = new Tokens(text);
  const requirements: SelectorRequirement[] = [];
  if (tokens.next !== undefined) {
    do requirements.push(readRequirement(tokens));
    while (tokens.take(','));
  }
  if (tokens.next !== undefined) throw tokens.unexpected('a comma or the end');
  return requirements;
}
