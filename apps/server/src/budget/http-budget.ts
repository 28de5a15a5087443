import type { RequestHandler } from 'express';
import { callerOf } from '#features/auth';
import { currentWork, replyText, type RequestBudget } from '#platform/api';
import { withinRequest } from '#platform/common';
import { passSnapshot } from '#platform/database';
import { sendError } from '../http-errors.filter.js';

/**
 * Middleware that runs the rest of each request within the budget, and sends the error if the budget stops the request.
 */
export function withinBudget(budget: RequestBudget): RequestHandler {
  return async (request, response, next) => {
    // The client may have disconnected while its key was checked.
    if (request.socket.destroyed) return;
    const caller = callerOf(response);
    const work = budget.open(caller);
    passSnapshot(caller, work);
    response.once('close', () => work.end({ clientLeft: !response.writableEnded }));
    work.signal.addEventListener('abort', () => {
      if (!work.refusal) return;
      // The handler may have its own way to abort a response that has begun, so it gets to run first.
      if (response.headersSent) queueMicrotask(() => response.destroy());
      else sendError(response, work.refusal);
    });
    try {
      await work.admit();
    } catch (error) {
      if (!work.signal.aborted) throw error;
    }
    if (!work.signal.aborted) withinRequest(work, next);
  };
}

/** Apollo's `stringifyResult`. */
export async function stringifyResult(result: object): Promise<string> {
  const work = currentWork();
  return `${work ? await replyText(work, result) : JSON.stringify(result)}\n`;
}
