import { GraphQLScalarType, Kind } from 'graphql';
import { GraphQLJSON } from 'graphql-scalars';
import { z } from 'zod';
import { isoTime } from '#platform/common';
import { duration } from '#platform/config';
import { badInput } from './api-error.js';

const TIME_RULE = 'must be an RFC 3339 time with an offset, such as 2026-01-31T08:00:00Z';

const TIME = z.regexes.datetime({ offset: true });

// Parses an RFC 3339 time into milliseconds since the epoch. The RFC allows lower case, and a space for the T (as `date
// --rfc-3339` writes it).
export const dateTime = z.string(TIME_RULE).transform((given, context) => {
  const text = given.trim().toUpperCase().replace(' ', 'T');
  if (!TIME.test(text)) context.addIssue(TIME_RULE);
  return Date.parse(text);
});

function textScalar(
  name: string,
  description: string,
  schema: z.ZodType<number>,
  serialize: (value: unknown) => string,
): GraphQLScalarType<number, string> {
  const parseValue = (value: unknown): number => {
    const result = schema.safeParse(value);
    if (!result.success) throw badInput(`A ${name} ${result.error.issues[0]?.message ?? 'is invalid'}.`);
    return result.data;
  };
  return new GraphQLScalarType({
    name,
    description,
    serialize,
    parseValue,
    parseLiteral: (node) => parseValue(node.kind === Kind.STRING ? node.value : null),
  });
}

/** Resolvers receive milliseconds since the epoch, and may return those or a Date. */
export const DateTimeScalar = textScalar(
  'DateTime',
  'An RFC 3339 time. Any offset is accepted, and replies are in UTC.',
  dateTime,
  (time) => isoTime(new Date(time as number | Date).getTime()),
);

/** Resolvers receive and return milliseconds. */
export const DurationScalar = textScalar(
  'Duration',
  'A length of time such as 500ms, 90s, 15m, 1h30m, 7d or 2w.',
  duration,
  (ms) => `${(ms as number) / 1000}s`,
);

export const JsonScalar = new GraphQLScalarType({
  ...GraphQLJSON.toConfig(),
  description: 'Any JSON value.',
  specifiedByURL: null,
});
