import { randomUUID } from 'node:crypto';
import { unwrapResolverError } from '@apollo/server/errors';
import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { Log } from '#config';
import { ApiError } from './api-error.js';

/** graphql-js quotes the offending input in these messages, and that input may hold a token or a key. */
const QUOTED_INPUT: [pattern: RegExp, replacement: string][] = [
  [/^(Variable "\$\w+") got invalid value .*?( at "[\w.[\]]+")?; (?=[A-Z])/s, '$1 got an invalid value$2: '],
  [/(cannot represent [^:]*):.*/s, '$1.'],
  [/^(Expected value of type "[^"]+"), found .*/s, '$1.'],
  [/^(Syntax Error: .*?\b(?:String|BlockString|Name)) ".*/s, '$1.'],
];

function withoutQuotedInput(message: string): string {
  return QUOTED_INPUT.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), message);
}

/** The one place that decides what a caller learns of a failure. */
export function createErrorFormatter(log: Log, isDatabaseOutage: (error: unknown) => boolean) {
  const references = new WeakMap<object, string>();

  // A failed batch hands the same error to each of its fields, so it is logged once.
  function logOnce(error: unknown): string {
    const key = Object(error) as object;
    let reference = references.get(key);
    if (!reference) {
      reference = randomUUID();
      references.set(key, reference);
      log.error({ err: error, reference }, 'A GraphQL field failed');
    }
    return reference;
  }

  return (formatted: GraphQLFormattedError, error: unknown): GraphQLFormattedError => {
    const cause = unwrapResolverError(error);
    if (cause instanceof ApiError) return formatted;
    if (cause instanceof GraphQLError)
      return { ...formatted, message: withoutQuotedInput(formatted.message) };
    if (isDatabaseOutage(cause)) {
      const message = "kubetide's database cannot be reached just now. Try again shortly.";
      return { ...formatted, message, extensions: { code: 'DATABASE_UNAVAILABLE' } };
    }
    const reference = logOnce(cause);
    return {
      ...formatted,
      message: `Internal error. The server's log has the cause, under the reference ${reference}.`,
      extensions: { code: 'INTERNAL_SERVER_ERROR', reference },
    };
  };
}
