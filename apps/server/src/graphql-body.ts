import { json, type Request, type RequestHandler } from 'express';
import { GraphQLError } from 'graphql';
import { LRUCache } from 'lru-cache';
import { ApiError, parseQuery } from '#api';

export const MAX_BODY_BYTES = 2 * 1024 * 1024;
const parse = json({ limit: MAX_BODY_BYTES });

/** Queries that are within the limits. Clients send the same few again and again. */
const accepted = new LRUCache<string, true>({
  max: 1000,
  maxSize: 2_000_000,
  sizeCalculation: (_, query) => query.length,
});

/** From where Apollo will take it. */
function queryOf({ method, url, body }: Request): unknown {
  if (method !== 'GET') return (body as { query?: unknown } | undefined)?.query;
  return new URLSearchParams(/\?[^#]*/.exec(url)?.[0]).get('query');
}

/** Apollo has no hook that can refuse a query before it is parsed and validated. */
function screen(request: Request): ApiError | null {
  const query = queryOf(request);
  if (typeof query !== 'string' || accepted.get(query)) return null;
  try {
    const text = parseQuery(query).loc?.source.body;
    if (text === query) accepted.set(query, true);
    // Its tail was left off. No URL is long enough for that.
    else Object.assign(request.body as object, { query: text });
  } catch (error) {
    if (error instanceof ApiError) return error;
    // Apollo reports bad syntax.
    if (!(error instanceof GraphQLError)) throw error;
  }
  return null;
}

/** Reads a JSON body, and screens the query. The parser's own messages quote the body, which may hold credentials. */
export const graphqlBody: RequestHandler = (request, response, next) => {
  parse(request, response, (error?: unknown) => {
    if (!error) {
      const refusal = screen(request);
      if (refusal) response.status(400).json({ errors: [refusal] });
      else next();
      return;
    }
    const tooLarge = (error as { status?: number }).status === 413;
    const [status, code, message] = tooLarge
      ? [413, 'LIMIT_EXCEEDED', `A request may be at most ${MAX_BODY_BYTES / 1024 / 1024} MiB.`]
      : [
          400,
          'BAD_REQUEST',
          'The body is not valid JSON in UTF-8. Line breaks in a string must be written \\n.',
        ];
    response.status(status).json({ errors: [{ message, extensions: { code } }] });
  });
};
