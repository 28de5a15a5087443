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
  // The Prometheus API has these instead of `errors`.
  error: z.string().optional(),
  errorType: z.string().optional(),
  warnings: z.array(z.string()).default([]),
});

function describeNetworkError({ code, message }: NodeJS.ErrnoException, timeout: AbortSignal): string {
  if (timeout.aborted) return `no answer within ${TIMEOUT_SECONDS} s`;
  return code === 'ECONNREFUSED' ? 'the connection was refused' : message || String(code);
}

/** A client for a kubetide server's APIs. It throws every error as a CommandError. */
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
    const reply = await retryWhenBusy(() => this.send('graphql', 'application/json', body));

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
    return this.parse(data, reply.data);
  }

  /** Runs an instant query. */
  async promql<Data>(form: Record<string, string>, schema: z.ZodType<Data>) {
    const body = new URLSearchParams(form).toString();
    const { data, error, errorType, warnings } = await this.send(
      'api/v1/query',
      'application/x-www-form-urlencoded',
      body,
    );
    if (error) throw new CommandError(error, errorType === 'bad_data' ? EXIT.usage : EXIT.failed);
    return { data: this.parse(schema, data), warnings };
  }

  forbidden(reason: string): CommandError {
    return new CommandError(`The key in ${this.#server.keyOrigin} may not do this. ${reason}`, EXIT.noServer);
  }

  private parse<Data>(schema: z.ZodType<Data>, data: unknown): Data {
    const parsed = schema.safeParse(data);
    if (!parsed.success)
      throw new CommandError(`The reply from ${this.url} is not as expected. ${SAME_VERSION}`);
    return parsed.data;
  }

  private async send(path: string, contentType: string, body: string): Promise<z.output<typeof envelope>> {
    const { url, key, keyOrigin, certificate } = this.#server;
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    const { status, text } = await post(new URL(`${url}/${path}`), {
      headers: { authorization: `Bearer ${key}`, 'content-type': contentType },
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
        (reply?.errors?.[0]?.message ?? reply?.error)?.replaceAll(key, '[redacted]') ??
        'Give a key of that server.';
      throw new CommandError(`${url} refused the key in ${keyOrigin}. ${reason}`, EXIT.noServer);
    }
    if (status >= 300 && status < 400) {
      throw new CommandError(
        `${url} answered with a redirect, which is not followed. Give the final address in --url.`,
        EXIT.noServer,
      );
    }
    if (!reply?.data && !reply?.errors && !(reply?.error && reply.errorType)) {
      throw new CommandError(
        `${url} did not answer as kubetide does (HTTP ${status}). Check the address.`,
        EXIT.noServer,
      );
    }
    return reply;
  }
}
