import { Catch, HttpException, type ArgumentsHost, type ExceptionFilter } from '@nestjs/common';
import type { Response } from 'express';
import { ApiError, type ApiErrorCode } from '#api';
import type { Log } from '#config';
import { explainError } from './explain-error.js';

const STATUSES: Partial<Record<ApiErrorCode, number>> = {
  BAD_USER_INPUT: 400,
  LIMIT_EXCEEDED: 400,
  FORBIDDEN: 403,
  DATABASE_UNAVAILABLE: 503,
};

/** Answers failures outside GraphQL, whose own failures go to its error formatter. */
@Catch()
export class HttpErrorsFilter implements ExceptionFilter {
  constructor(private readonly log: Log) {}

  catch(error: unknown, host: ArgumentsHost): void {
    if (host.getType() !== 'http') throw error;
    const response = host.switchToHttp().getResponse<Response>();
    if (error instanceof HttpException) {
      response.status(error.getStatus()).json(error.getResponse());
      return;
    }
    const explained = error instanceof ApiError ? error : explainError(error);
    if (explained) {
      response
        .status(STATUSES[explained.extensions.code as ApiErrorCode] ?? 500)
        .json({ errors: [explained] });
      return;
    }
    this.log.error({ err: error }, 'A request failed');
    response.status(500).json({ message: "Internal error. The server's log has the cause." });
  }
}
