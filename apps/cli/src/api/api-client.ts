import { z } from 'zod';
import { parseJson } from '#platform/common';
import { EXIT, CommandError } from '../command-error.js';
import type { Server } from './find-server.js';
import { post } from './post.js';
import { retryWhenBusy } from './retry-when-busy.js';

const TIMEOUT_SECONDS = 120;
const SAME_VERSION = 'Check that this command and the server are the same version.';

/** A GraphQL document, with the schema that its reply must match. */
export interface Operation<Data> {
  query: string;
  data: z.ZodType<Data>;
}

const envelope = z.object({
  data: z.unknown().optional(),
  errors: z
    .array(
      z.object({
        message: z.string(),
        extensions: z.looseObject({ code: z.string().optional() }).optional(),
      }),
    )
    .optional(),
});

function describeNetworkError({ code, message }: NodeJS.ErrnoException, timeout: AbortSignal): string {
  if (timeout.aborted) return `no answer within ${TIMEOUT_SECONDS} s`;
  return code === 'ECONNREFUSED' ? 'the connection was refused' : message || String(code);
}

/** A client for a kubetide server's GraphQL API. It throws every error as a CommandError. */
export class ApiClient {
  // This is a # field, so that printing a client cannot reveal its key.
  readonly #server: Server;

  constructor(server: Server) {
    this.#server = server;
  }

  get url(): string {
    return this.#server.url;
  }

  async run<Data>({ query, data }: Operation<Data>, variables: object = {}): Promise<Data> {
    const secrets = [this.#server.key];
    const body = JSON.stringify({ query, variables }, (field, value: unknown) => {
      if (['token', 'clientKey'].includes(field) && typeof value === 'string') secrets.push(value);
      return value;
    });
    const reply = await retryWhenBusy(() => this.send(body));

    const [error] = reply.errors ?? [];
    if (error) {
      // GraphQL quotes a variable that it rejects.
      const message = secrets.reduce((text, secret) => text.replaceAll(secret, '[redacted]'), error.message);
      const code = error.extensions?.code;
      if (code === 'GRAPHQL_VALIDATION_FAILED') throw new CommandError(`${message} ${SAME_VERSION}`);
      // The server names the GraphQL field that it refused, which means nothing to someone who typed a command.
      if (code === 'FORBIDDEN') throw this.forbidden(message.replace(/^\w+ needs/, 'It needs'));
      throw new CommandError(message, code === 'BAD_USER_INPUT' ? EXIT.usage : EXIT.failed);
    }
    const parsed = data.safeParse(reply.data);
    if (!parsed.success)
      throw new CommandError(`The reply from ${this.url} is not as expected. ${SAME_VERSION}`);
    return parsed.data;
  }

  forbidden(reason: string): CommandError {
    return new CommandError(`The key in ${this.#server.keyOrigin} may not do this. ${reason}`, EXIT.noServer);
  }

  private async send(body: string): Promise<z.output<typeof envelope>> {
    const { url, key, keyOrigin, certificate } = this.#server;
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const { status, text } = await post(new URL(`${url}/graphql`), {
      headers: { authorization: `Bearer ${key}`, 'content-type': 'application/json' },
      body,
      signal,
      certificate,
    }).catch((error: unknown) => {
      throw new CommandError(
        `Cannot reach ${url}: ${describeNetworkError(error as Error, signal)}. Check the address, and that \`kubetide serve\` runs there.`,
        EXIT.noServer,
      );
    });

    const reply = envelope.safeParse(parseJson(text)).data;
    if (status === 401) {
      const reason =
        reply?.errors?.[0]?.message.replaceAll(key, '[redacted]') ?? 'Give a key of that server.';
      throw new CommandError(`${url} refused the key in ${keyOrigin}. ${reason}`, EXIT.noServer);
    }
    if (status >= 300 && status < 400) {
      throw new CommandError(
        `${url} answered with a redirect, which is not followed. Give the final address in --url.`,
        EXIT.noServer,
      );
    }
    if (!reply?.data && !reply?.errors) {
      throw new CommandError(
        `${url} did not answer as kubetide does (HTTP ${status}). Check the address.`,
        EXIT.noServer,
      );
    }
    return reply;
  }
}
