import { json, type RequestHandler } from 'express';

export const MAX_BODY_BYTES = 2 * 1024 * 1024;
const parse = json({ limit: MAX_BODY_BYTES });

/** Reads a JSON body. The parser's own messages quote the body, which may hold credentials. */
export const graphqlBody: RequestHandler = (request, response, next) => {
  parse(request, response, (error?: unknown) => {
    if (!error) {
      next();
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
