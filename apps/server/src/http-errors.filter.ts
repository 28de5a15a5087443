import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Response } from 'express';
import { ApiError, sendErrorReply, type ApiErrorCode } from '#platform/api';
import { currentRequest } from '#platform/common';
import type { Log } from '#platform/config';
import { explainError } from './explain-error.js';

const STATUSES: Partial<Record<ApiErrorCode, number>> = {
  BAD_USER_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  FORBIDDEN: 403,
  SERVER_BUSY: 429,
  REQUEST_TIMEOUT: 503,
  DATABASE_UNAVAILABLE: 503,
};

export function sendError(response: Response, error: ApiError): void {
  const { code, retryAfterSeconds } = error.extensions;
  if (typeof retryAfterSeconds === 'number') response.set('Retry-After', String(retryAfterSeconds));
  sendErrorReply(response, STATUSES[code as ApiErrorCode] ?? 500, error.message, { errors: [error] });
}

/** Sends the response for errors outside GraphQL. GraphQL's errors go to its error formatter. */
@Catch()
export class HttpErrorsFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    if (host.getType() !== 'http') throw error;
    const response = host.switchToHttp().getResponse<Response>();
    // A stopped request has already been answered, or its client has disconnected.
    if (currentRequest()?.signal.aborted) return;
    if (error instanceof HttpException) {
      sendErrorReply(response, error.getStatus(), error.message, error.getResponse());
      return;
    }
    const explained = error instanceof ApiError ? error : explainError(error);
    if (explained) {
      sendError(response, explained);
      return;
    }
    this.log.error({ err: error }, 'A request failed');
    const message = "Internal error. The server's log has the cause.";
    sendErrorReply(response, 500, message, { message });
  }
}
